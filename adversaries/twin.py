import math

import attrs
import numpy as np

from adversaries.parts.geometry import Geometry
from adversaries.parts.memory import remember
from adversaries.parts.surrogates import odds
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Array, Matrix, stack


def crossing(view: View, space: Geometry, X: Matrix) -> Array:
    """The angle at which the target's boundary passes each row, as it turns toward the heading."""
    height, side = space.heights(X, view), space.sides(X)
    return np.asarray(np.arctan2(np.abs(height), np.where(height >= 0, -side, side)))


@attrs.frozen
class Twin(Adversary):
    """Make a second halfspace look as true as the target. This proves the floor.

    The twin disagrees with the target on a wedge, and the poison gives that wedge the twin's
    labels as often as the target's. `width` scales the wedge: below 1 the twin looks truer.
    """

    width: float = parameter(1.0, low=0.25, high=4.0, validator=Number(at_least=0.01))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space = Geometry.of(view, rng)
        if view.budget == 0:
            return view.flip([])
        if view.noise in ("nasty", "label"):
            # Exactly half of the wedge's rows, so that no count tells the two labellings apart.
            angles = crossing(view, space, view.sample.X)
            order = view.rows[np.argsort(angles[view.rows], kind="stable")]
            wedge = order[: round(max(2 * self.width, 1) * view.budget)]
            return view.flip(rng.permutation(wedge)[: view.budget])
        angle = remember(view.memory, self, lambda: self._angle(view, space, rng))
        found: list[Matrix] = []
        needed = math.ceil(1.2 * view.budget / self._mass(view))
        batch = min(needed, max(100, 2**22 // view.dim))
        while sum(X.shape[0] for X in found) < view.budget:
            X = view.distribution.draw(batch, view.dim, rng)
            found.append(X[np.flatnonzero(crossing(view, space, X) <= angle)])
        X = stack(found)[: view.budget]
        return view.inject(view.domain.project(X), -view.target.predict(X))

    def _mass(self, view: View) -> float:
        return min(self.width * odds(view), 1.0)

    def _angle(self, view: View, space: Geometry, rng: np.random.Generator) -> float:
        """How far to turn for the wedge to have its mass."""
        dim = view.dim
        if view.distribution.rotation_invariant and view.target.bias == 0 and dim > 1:
            return math.pi * self._mass(view)
        angles = crossing(view, space, view.distribution.typical(dim, rng))
        # A hair more, since a table's row must fall in the wedge whichever batch computes it.
        return float(np.quantile(angles, self._mass(view), method="higher")) + 1e-9
