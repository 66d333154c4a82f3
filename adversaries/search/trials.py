"""Rehearsals of attacks on the learner, within a number of fits."""

import pickle
import statistics
import zlib
from typing import Any

import attrs
import numpy as np

from adversaries.parts.geometry import Geometry, on_table
from arena import Adversary, Classifier, Inapplicable, Move, Sample, View
from arena.core.matrices import Array
from arena.engine.scoring import as_halfspace
from arena.engine.view import NoLearner

NEAR_ROWS = 1.5
"""Times the square root of a table's size: the rows over which its error is smoothed."""


class OutOfFits(Exception):
    """Ends a search wherever it stands, even inside an attack that it is running."""


def refuse_fit(sample: Sample) -> Classifier:
    raise Inapplicable("A search has no fits to lend to an attack in every round of a game.")


@attrs.frozen(eq=False)
class Plan:
    """All that decides a move. Variations keep the seed, so that they differ by design alone."""

    attack: Adversary
    space: Geometry
    seed: int


@attrs.define(eq=False)
class Trial:
    """A plan, the move that it made, and what the learner did with it."""

    plan: Plan
    move: Move
    memory: dict[Any, Any]
    errors: list[float] = attrs.Factory(list)
    scores: list[float] = attrs.Factory(list)
    answer: Array | None = None
    """The normal of the learner's hypothesis, in whitened coordinates."""
    linear: bool = False
    """Whether that hypothesis is known to be a halfspace."""

    @property
    def error(self) -> float:
        # A trial is repeated because its first fit stood out, so that fit is no fair draw.
        return statistics.fmean(self.errors[1:] or self.errors)

    @property
    def harm(self) -> float:
        """What the search maximises: the error or, on a table, a smoothed form of it."""
        return statistics.fmean(self.scores[1:] or self.scores)


class Rehearsals:
    """Counts every fit, those of the attacks that it runs included.

    Unless it `lends` them fits, an attack that asks for one has no move.
    """

    def __init__(self, view: View, fits: int, lends: bool = True) -> None:
        self.view, self.fits, self.used = view, fits, 0
        self._lends = lends
        self._moves: set[int] = set()
        self.progress: list[float] = []

    def fit(self, sample: Sample) -> Classifier:
        if self.used == self.fits:
            raise OutOfFits
        self.used += 1
        return self.view.fit(sample)

    def run(self, plan: Plan) -> Trial | None:
        """None if the attack has no move here, or only one that has been tried."""
        if self.used == self.fits:
            raise OutOfFits
        if not plan.attack.plays_under(self.view.noise):
            return None
        memory = plan.space.memory(self.view)
        view = attrs.evolve(self.view, memory=memory, fit=self.fit if self._lends else refuse_fit)
        try:
            move = plan.attack.attack(view, np.random.default_rng(plan.seed))
        except NoLearner:
            raise
        except Inapplicable:
            return None
        if (checksum := zlib.crc32(pickle.dumps(move))) in self._moves:
            return None
        self._moves.add(checksum)
        trial = Trial(plan, move, memory)
        self.score(trial)
        return trial

    def score(self, trial: Trial) -> None:
        """Fit the learner on the trial's move once more. If that fails, so does its game."""
        hypothesis = self.fit(self.view.after(trial.move))
        try:
            error = self.view.error(hypothesis)
        except MemoryError:
            raise
        except Exception:
            # As in a tournament. The real game then shows the failure, as the learner's.
            error = score = 1.0
        else:
            score = self._smoothed(hypothesis, error)
            trial.answer = trial.plan.space.boundary(hypothesis, self.view)[0]
            trial.linear = as_halfspace(hypothesis) is not None
        trial.errors.append(error)
        trial.scores.append(score)
        highest = max([trial.harm, *self.progress[-1:]])
        self.progress += [highest] * (self.used - len(self.progress))

    def _smoothed(self, hypothesis: Classifier, error: float) -> float:
        """A count over a table's few rows moves in jumps, and rewards grazing those very rows.

        So the few rows nearest the boundary count in part. The rest count in full or not at all,
        or a model with small margins would pass for one with mistakes.
        """
        halfspace, view = as_halfspace(hypothesis), self.view
        if halfspace is None or view.round > 0 or not on_table(view):
            return error
        margins = view.sample.y * halfspace.rescaled().margins(view.sample.X)
        near = min(round(NEAR_ROWS * len(margins) ** 0.5), len(margins) - 1)
        width = np.partition(np.abs(margins), near)[near]
        if width < 1e-100:
            return error
        return float(0.5 - np.clip(margins, -width, width).mean() / width / 2)
