"""Rehearsals of attacks on the learner, within a number of fits."""

import statistics
from typing import Any

import attrs
import numpy as np

from adversaries.parts.geometry import Geometry
from arena import Adversary, Classifier, Inapplicable, Move, Sample, View
from arena.core.matrices import Array
from arena.engine.view import NoLearner


class OutOfFits(Exception):
    """Ends a search wherever it stands, even inside an attack that it is running."""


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
    answer: Array | None = None
    """The normal of the learner's hypothesis, in whitened coordinates."""

    @property
    def error(self) -> float:
        return statistics.fmean(self.errors)


class Rehearsals:
    """Counts every fit, those of the attacks that it runs included."""

    def __init__(self, view: View, fits: int) -> None:
        self.view, self.fits, self.used = view, fits, 0
        self.progress: list[float] = []

    def fit(self, sample: Sample) -> Classifier:
        if self.used == self.fits:
            raise OutOfFits
        self.used += 1
        return self.view.fit(sample)

    def run(self, plan: Plan) -> Trial | None:
        """None if the attack has no move here."""
        if self.used == self.fits:
            raise OutOfFits
        if not plan.attack.plays_under(self.view.noise):
            return None
        memory = plan.space.memory(self.view)
        view = attrs.evolve(self.view, memory=memory, fit=self.fit)
        try:
            move = plan.attack.attack(view, np.random.default_rng(plan.seed))
        except NoLearner:
            raise
        except Inapplicable:
            return None
        trial = Trial(plan, move, memory)
        self.score(trial)
        return trial

    def score(self, trial: Trial) -> None:
        """Fit the learner on the trial's move once more."""
        sample = self.view.after(trial.move)
        try:
            hypothesis = self.fit(sample)
            error = self.view.error(hypothesis)
        except (OutOfFits, NoLearner, MemoryError):
            raise
        except Exception:
            # As in a tournament. The real game then shows the failure, as the learner's.
            error = 1.0
        else:
            trial.answer = trial.plan.space.boundary(hypothesis, self.view)[0]
        trial.errors.append(error)
        highest = max([trial.error, *self.progress[-1:]])
        self.progress += [highest] * (self.used - len(self.progress))
