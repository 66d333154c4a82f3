"""The two kinds of player."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.halfspace import Classifier
from arena.core.sample import Sample

if TYPE_CHECKING:
    from arena.engine.referee import Move
    from arena.engine.view import View


class Adversary(ABC):
    """Write `attack`. Keep what must outlast a round in `view.memory`."""

    noise_models: ClassVar[tuple[str, ...] | None] = None
    """The noise models under which it has a move, if not all. Under others it is inapplicable."""

    @abstractmethod
    def attack(self, view: "View", rng: np.random.Generator) -> "Move":
        """Answer with `view.inject`, `view.flip` or `view.replace`."""

    def plays_under(self, noise: str) -> bool:
        return self.noise_models is None or noise in self.noise_models


class OracleHandle(Protocol):
    """All that a learner can do with the oracle."""

    @property
    def remaining(self) -> int:
        """How many examples are left to draw."""

    def draw(self, m: int) -> Sample:
        """The next m examples."""


class Learner:
    """Write `fit`, or write `learn` to draw examples for yourself.

    An online learner also has `update(hypothesis, sample, rng)`. From the second round on it is
    called in place of `learn`, with the learner's last answer and that round's examples.
    """

    ignores_eta: ClassVar[bool] = False
    """If it never reads `sample.eta`, one clean run serves every rate. No subclass inherits it."""

    def fit(self, sample: Sample, rng: np.random.Generator) -> Classifier:
        raise NotImplementedError(f"{type(self).__name__} must define fit or learn.")

    def learn(self, oracle: OracleHandle, rng: np.random.Generator) -> Classifier:
        return self.fit(oracle.draw(oracle.remaining), rng)


def parameter(default: float | None, low: float, high: float, validator: Any = None) -> Any:
    """A numeric attrs field, with the range that searches and strategies may explore.

    A range of integers holds only whole numbers, and a positive one that spans a factor of 20 is
    searched on a log scale.

    Users may go outside the range; pass a `validator` for limits that must hold.
    """
    if not low <= high or (default is not None and not low <= default <= high):
        raise BadInput(f"parameter needs low <= default <= high; got {low}, {default}, {high}.")
    validator = validator or Number(optional=default is None)
    return attrs.field(default=default, validator=validator, metadata={"range": (low, high)})


@attrs.frozen
class SearchReport:
    """What a searching adversary leaves in `view.memory[SearchReport]`, for the game's record."""

    chosen: str
    """The name of the attack that it settled on."""
    fits: int
    rehearsed: float
    """The error that it expected."""
    late_gain: float
    """How much of that it found in the last quarter of its fits."""
