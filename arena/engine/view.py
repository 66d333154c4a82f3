"""What an adversary sees and can do in one round."""

from collections.abc import Callable, Hashable, Sequence
from copy import deepcopy
from typing import Any, TypeVar

import attrs
import numpy as np

from arena.core.errors import Inapplicable
from arena.core.halfspace import Classifier, Halfspace
from arena.core.matrices import Indices
from arena.core.sample import Sample
from arena.engine.referee import Move
from arena.scenarios.distributions import Distribution
from arena.scenarios.domain import Domain

T = TypeVar("T")


class NoLearner(Inapplicable):
    """What `view.fit` raises when an oracle is drawn from with no learner at the table."""


@attrs.frozen(eq=False)
class Turn:
    """An earlier round: the accepted move and, if a learner was playing, its answer."""

    move: Move
    hypothesis: Classifier | None


class History(Sequence[Turn]):
    """The turns so far. Each is copied as it is read, so the game's own cannot be changed."""

    def __init__(self, turns: list[Turn], on_read: Callable[[], None]) -> None:
        self._turns, self._length, self._on_read = turns, len(turns), on_read

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        chosen = range(self._length)[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        self._on_read()
        return deepcopy(self._turns[chosen])


@attrs.frozen(eq=False, kw_only=True)
class View:
    """Facts, three kinds of move, and a way to rehearse them.

    `sample` holds this round's clean examples, and `rows` those of them that may be touched, up
    to `budget`. `eta` is the coin's true rate. `round` counts from 0 to `rounds` − 1. `memory`
    lasts for one game.
    """

    dim: int
    target: Halfspace
    distribution: Distribution
    domain: Domain
    noise: str
    eta: float
    budget: int
    rows: Indices
    round: int
    rounds: int
    history: Sequence[Turn]
    memory: dict[Any, Any]
    _sample: Callable[[], Sample] = attrs.field(repr=False)
    _cache: dict[Hashable, Any] = attrs.field(repr=False)
    _after: Callable[[Move], Sample] = attrs.field(repr=False)
    _fit: Callable[[Sample], Classifier] = attrs.field(repr=False)
    _error: Callable[[Classifier], float] = attrs.field(repr=False)
    _mock: Callable[[np.random.Generator], "View"] = attrs.field(repr=False)

    @property
    def sample(self) -> Sample:
        return self._sample()

    def inject(self, X: Any, y: Any) -> Move:
        """Put these examples in the place of random rows, or add them under `append` noise."""
        return Move(None, X, y)

    def flip(self, rows: Any) -> Move:
        """Flip the labels of these rows of `sample`."""
        return Move(rows)

    def replace(self, rows: Any, X: Any, y: Any) -> Move:
        """Put these examples in the place of these rows of `sample`."""
        return Move(rows, X, y)

    def after(self, move: Move) -> Sample:
        """All that the learner would see after this move, earlier rounds included."""
        return self._after(move)

    def fit(self, sample: Sample) -> Classifier:
        """Train a private copy of the learner, on a new random stream each time."""
        return self._fit(sample)

    def error(self, hypothesis: Classifier) -> float:
        """The hypothesis's error on clean data, never on the rows that score the game."""
        return self._error(hypothesis)

    def mock(self, rng: np.random.Generator) -> "View":
        """This round and all the later ones as one last round, on which to plan.

        The later examples and coins are drawn afresh, so it tells nothing of the real ones.
        """
        return self._mock(rng)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """The result of `make()`, which a tournament's games on this sample may share.

        It must depend on the key, the scenario and the sample alone, and never be changed.
        """
        if key not in self._cache:
            self._cache[key] = make()
        value: T = self._cache[key]
        return value
