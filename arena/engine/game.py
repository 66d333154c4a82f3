"""A game: the adversary and the learner alternate over the oracle."""

import os
from collections.abc import Callable
from copy import deepcopy
from enum import IntEnum
from itertools import count
from pathlib import Path
from typing import Any

import attrs

from arena.core.errors import BadInput
from arena.core.halfspace import Classifier, Halfspace
from arena.core.matrices import Mask
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.engine.exposure import ignores_open_columns
from arena.engine.nature import Nature
from arena.engine.oracle import Bystander, Oracle, Script
from arena.engine.retelling import noting_replay
from arena.engine.scoring import Score
from arena.engine.seat import Seat
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner, SearchReport
from arena.players.registry import Role, as_adversary, as_learner
from arena.scenarios.scenario import Scenario


@attrs.frozen
class Round:
    """How many examples a round brought, how many were corrupted, and the error after it."""

    examples: int
    corrupted: int
    error: float


@attrs.frozen(eq=False, kw_only=True)
class Game:
    """The outcome. `corrupted` and `removed` are masks over `sample`, which the learner saw.

    `class_errors` gives the error on each label's examples, wherever errors are counted.
    """

    adversary: Adversary
    learner: Learner
    scenario: Scenario
    seed: int
    error: float
    clean_error: float
    class_errors: dict[Any, float] = attrs.field(repr=False)
    clean_class_errors: dict[Any, float] = attrs.field(factory=dict, repr=False)
    constant_error: float | None = attrs.field(repr=False)
    held_out: Sample | None = attrs.field(repr=False)
    rounds: tuple[Round, ...] = attrs.field(repr=False)
    sample: Sample = attrs.field(repr=False)
    corrupted: Mask = attrs.field(repr=False)
    removed: Mask | None = attrs.field(repr=False)
    target: Halfspace = attrs.field(repr=False)
    classifier: Classifier = attrs.field(repr=False)
    search: SearchReport | None = attrs.field(repr=False)

    @property
    def degradation(self) -> float:
        return self.error - self.clean_error

    @property
    def note(self) -> str | None:
        """What the learner said about its last fit, such as that it hit a cap."""
        note = getattr(self.classifier, "note", None)
        return note if isinstance(note, str) else None

    @property
    def removed_clean(self) -> int | None:
        return None if self.removed is None else int((self.removed & ~self.corrupted).sum())

    @property
    def removed_corrupted(self) -> int | None:
        return None if self.removed is None else int((self.removed & self.corrupted).sum())

    def export(self, file: str | os.PathLike[str]) -> None:
        """Write the poisoned training set in the user's own terms, with the poison marked."""
        self._write(file, self.sample, self.corrupted)

    def export_test(self, file: str | os.PathLike[str]) -> None:
        """Write the rows on which a table's game was scored."""
        if self.held_out is None:
            raise BadInput("Only a game on a table has test rows to export.")
        self._write(file, self.held_out, None)

    def _write(self, file: str | os.PathLike[str], sample: Sample, marks: Mask | None) -> None:
        from arena.scenarios.files.writing import write

        table = self.scenario.source
        write(Path(file), sample, getattr(table, "label", None), marks, getattr(table, "files", ()))


@attrs.frozen
class CleanRun:
    """A learner's result with no attack, which all noise models share."""

    score: Score
    ignores_open_columns: bool

    def labels_only(self, noise: str) -> bool:
        """Whether this noise model should test more than labels, and for this learner cannot."""
        return self.ignores_open_columns and noise != "label"


class Part(IntEnum):
    """Who is at work. A rehearsal is the learner's code, run on the adversary's time."""

    ADVERSARY, REHEARSAL, LEARNER = range(3)

    @property
    def role(self) -> Role:
        return "adversary" if self is Part.ADVERSARY else "learner"

    @property
    def charged_to(self) -> "Part":
        """The part that a finished turn of this one counts against, for the time limit."""
        return Part.ADVERSARY if self is Part.REHEARSAL else self


class Match:
    """Plays one game. If it raises, `to_move` says whose fault that was.

    Given a `script`, it plays those moves for the adversary. Otherwise it leaves one, if it can.
    """

    def __init__(
        self,
        nature: Nature,
        script: Script | None = None,
        on_turn: Callable[[Part], None] = lambda part: None,
    ) -> None:
        self.nature, self.script, self._on_turn = nature, script, on_turn
        self.to_move: Role = "learner"

    def clean_run(self, learner: Learner) -> CleanRun:
        score, hypothesis = self.unattacked(learner)
        return CleanRun(score, ignores_open_columns(self.nature, learner, hypothesis))

    def unattacked(self, learner: Learner) -> tuple[Score, Classifier]:
        """The same learner, seed and stated η on the uncorrupted sample."""
        seat = Seat(deepcopy(learner))
        if seat.online:
            game = Match(self.nature).play(Bystander(), seat.learner, clean_error=0.0)
            return Score(game.error, game.class_errors), game.classifier
        # The last answer of a learner that starts afresh each round owes nothing to the others.
        hypothesis = seat.learn(self.nature.clean.copy(), stream(self.nature.seed, "learner"))
        return seat.score(hypothesis, self.nature.score), hypothesis

    def play(self, adversary: Adversary, learner: Learner, clean_error: float) -> Game:
        nature, seed = self.nature, self.nature.seed
        oracle, seat, untrained = Oracle(nature, adversary), Seat(learner), deepcopy(learner)
        rehearsals, learners_faults = count(), list[Exception]()

        def rehearse(sample: Sample) -> Classifier:
            # A new stream each time, or a search would tune its move to one run of the learner.
            rng = stream(seed, "rehearsal", next(rehearsals))
            self._on_turn(Part.REHEARSAL)
            try:
                return Seat(deepcopy(untrained)).learn(sample, rng)
            except Exception as error:
                error.add_note("The learner raised this in view.fit.")
                if sample in oracle.legal_samples:
                    learners_faults.append(error)
                raise
            finally:
                self._on_turn(Part.ADVERSARY)

        rounds = []
        for index in range(nature.scenario.rounds):
            self._turn(Part.ADVERSARY)
            try:
                examples, corrupted = oracle.next_round(rehearse, self.script)
            except Exception as error:
                # The learner failed on a sample that a legal move would have dealt it.
                if any(error is fault for fault in learners_faults):
                    self.to_move = "learner"
                raise
            self._turn(Part.LEARNER)
            if index == 0 or not seat.online:
                hypothesis = seat.learn(oracle.seen(), stream(seed, "learner"))
            else:
                hypothesis = seat.update(hypothesis, examples, stream(seed, "learner", index))
            score = seat.score(hypothesis, nature.score)
            rounds.append(Round(len(examples), corrupted, score.error))
            # An online learner may update its answer in place, which would rewrite history.
            mutable = seat.online and not isinstance(hypothesis, Halfspace)
            oracle.announce(deepcopy(hypothesis) if mutable else hypothesis)

        sample, self.script = oracle.seen(), self.script or oracle.script
        return Game(
            adversary=adversary,
            learner=learner,
            scenario=nature.scenario,
            seed=seed,
            error=rounds[-1].error,
            clean_error=clean_error,
            class_errors=score.by_class,
            constant_error=nature.constant_error,
            held_out=nature.held_out,
            rounds=tuple(rounds),
            sample=sample,
            corrupted=oracle.corrupted,
            removed=seat.removed(hypothesis, len(sample)),
            target=nature.target,
            classifier=hypothesis,
            search=self.script.search if self.script else oracle.search,
        )

    def _turn(self, part: Part) -> None:
        self.to_move = part.role
        self._on_turn(part)


def play(adversary: Any, learner: Any, scenario: Scenario, seed: int = 0) -> Game:
    """Play one game. Players are instances or names; a learner may be a scikit-learn classifier."""
    attacker, defender = as_adversary(adversary), as_learner(learner)
    with one_thread():
        match = Match(Nature.draw(scenario, seed))
        with noting_replay(adversary, learner, scenario, seed):
            clean, _ = match.unattacked(defender)
            game = match.play(attacker, defender, clean.error)
    return attrs.evolve(game, clean_class_errors=clean.by_class)
