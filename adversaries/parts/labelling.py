"""What the attacks on labels share: the rows to choose from, and the move that they make."""

from collections.abc import Callable

import attrs
import numpy as np

from adversaries.parts.geometry import Geometry
from adversaries.parts.memory import mock_game, remember, whole_game
from arena import Move, Sample, View
from arena.core.matrices import Array, Indices


@attrs.frozen(eq=False)
class Pool:
    """Rows that can be given the wrong label.

    Under nasty and label noise they are flipped where they stand. Under the other models the
    adversary cannot choose rows, and injects flipped copies.
    """

    view: View
    sample: Sample
    rows: Indices
    budget: int
    """How many of these rows the budget covers. For copies, that is over the whole game."""
    in_place: bool

    @classmethod
    def of(cls, view: View, rng: np.random.Generator) -> "Pool":
        if view.noise in ("nasty", "label"):
            return cls(view, view.sample, view.rows, view.budget, True)
        whole = view if view.rounds == 1 else mock_game(view, rng)
        return cls(view, whole.sample, np.arange(len(whole.sample)), max(whole.budget, 1), False)

    def plane(self, space: Geometry) -> tuple[Array, Array]:
        """For each row, y·x along the target's normal and against the heading."""
        X, y = self.sample.X, self.sample.y
        return (y * space.heights(X, self.view))[self.rows], (-y * space.sides(X))[self.rows]

    def leverage(self, space: Geometry, blunt: float) -> Array:
        """How much each row resists a turn toward the heading: the sooner it is met, the more."""
        height, lever = self.plane(space)
        # A row that the target already gets wrong resists nothing.
        return np.where(height >= 0, lever / (np.abs(height) + blunt), -np.inf)

    def best(self, scores: Array, count: int, positive: float | None = None) -> Indices:
        """The rows that score highest; if given, `positive` of them are to be labelled +1."""
        ranked = self.rows[np.argsort(-scores, kind="stable")]
        if positive is None:
            return ranked[:count]
        negative = self.sample.y[ranked] < 0
        place = np.where(negative, np.cumsum(negative), np.cumsum(~negative)) - 0.5
        # Each class queues at its own pace, so that one that runs out is made up by the other.
        pace = np.maximum(np.where(negative, positive, 1 - positive), 1e-9)
        return ranked[np.argsort(place / pace, kind="stable")[:count]]

    def members(self, label: float) -> Indices:
        """The rows that have this label."""
        return np.asarray(self.rows[self.sample.y[self.rows] == label])

    def size(self, width: float) -> int:
        """The rows in `width` budgets. Copies can repeat a row, but flips in place cannot."""
        return max(round(width * self.budget), self.budget if self.in_place else 1)

    def chosen(self, attack: object, choose: Callable[[], Indices]) -> Indices:
        """An attack's choice of rows. Rounds that copy from one mock all share it."""
        if self.in_place or self.view.rounds == 1:
            return choose()
        return remember(self.view.memory, (Pool, attack), choose)

    def relabel(self, rows: Indices, rng: np.random.Generator) -> Move:
        view = self.view
        if self.in_place:
            return view.flip(rows)
        copies = np.resize(rng.permutation(rows), view.budget)
        return view.inject(view.domain.project(self.sample.X[copies]), -self.sample.y[copies])


def small_label(view: View, rng: np.random.Generator) -> float:
    """The label of the class with fewer rows."""
    return 1.0 if whole_game(view, rng).sample.y.sum() <= 0 else -1.0
