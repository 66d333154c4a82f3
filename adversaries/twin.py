import math

import attrs
import numpy as np

from adversaries.geometry import Geometry
from adversaries.surrogates import odds
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Array, Matrix, stack


@attrs.frozen(eq=False)
class Turning:
    """The target's boundary, turning about a random axis within itself."""

    normal: Array
    normal_bias: float
    across: Array
    across_bias: float

    @classmethod
    def random(cls, view: View, rng: np.random.Generator) -> "Turning":
        space, (weights, bias) = Geometry.of(view, rng), view.target.normal_form()
        deviation = float(space.whitening.normal(weights) @ space.normal) or 1.0
        across = space.whitening.functional(space.across(1, rng)[0])
        return cls(
            weights / deviation, bias / deviation, across, -float(across @ space.whitening.centre)
        )

    def crossing(self, X: Matrix) -> Array:
        """The angle at which the boundary passes each row."""
        height, side = X @ self.normal + self.normal_bias, X @ self.across + self.across_bias
        return np.asarray(np.arctan2(np.abs(height), np.where(height >= 0, -side, side)))


@attrs.frozen
class Twin(Adversary):
    """Make a second halfspace look as true as the target. This proves the floor.

    The twin disagrees with the target on a wedge, and the poison gives that wedge the twin's
    labels as often as the target's. `width` scales the wedge: below 1 the twin looks truer.
    """

    width: float = parameter(1.0, low=0.25, high=4.0, validator=Number(at_least=0.01))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if self not in view.memory:
            turning = Turning.random(view, rng)
            view.memory[self] = turning, self._angle(view, turning, rng)
        turning, angle = view.memory[self]
        if view.budget == 0:
            return view.flip([])
        if view.noise in ("nasty", "label"):
            # Exactly half of the wedge's rows, so that no count tells the two labellings apart.
            order = np.argsort(turning.crossing(view.sample.X), kind="stable")
            wedge = order[: round(max(2 * self.width, 1) * view.budget)]
            return view.flip(rng.permutation(wedge)[: view.budget])
        found: list[Matrix] = []
        needed = math.ceil(1.2 * view.budget / self._mass(view))
        batch = min(needed, max(100, 2**22 // view.dim))
        while sum(X.shape[0] for X in found) < view.budget:
            X = view.distribution.draw(batch, view.dim, rng)
            found.append(X[np.flatnonzero(turning.crossing(X) <= angle)])
        X = stack(found)[: view.budget]
        return view.inject(view.domain.project(X), -view.target.predict(X))

    def _mass(self, view: View) -> float:
        return min(self.width * odds(view), 1.0)

    def _angle(self, view: View, turning: Turning, rng: np.random.Generator) -> float:
        """How far to turn for the wedge to have its mass."""
        dim = view.dim
        if view.distribution.rotation_invariant and view.target.bias == 0 and dim > 1:
            return math.pi * self._mass(view)
        angles = turning.crossing(view.distribution.typical(dim, rng))
        # A hair more, since a table's row must fall in the wedge whichever batch computes it.
        return float(np.quantile(angles, self._mass(view), method="higher")) + 1e-9
