import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, Geometry, labels
from adversaries.parts.memory import remember
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number, boolean
from arena.core.matrices import Array, unit


@attrs.frozen
class VarianceInflation(Adversary):
    """Many heads: inflate the variance along several directions at once.

    Each of `directions` heads lies `reach` along the boundary in a direction of its own and `depth`
    behind it, with `spread` in the other directions, all in standard deviations. If `mirrored`,
    each head has an opposite, and together they pull neither way.
    """

    noise_models = POINT_NOISE_MODELS

    directions: int = parameter(3, low=1, high=50, validator=Number(1, 10_000, whole=True))
    reach: float = parameter(8.0, low=0.3, high=100.0)
    depth: float = parameter(6.0, low=0.003, high=100.0)
    spread: float = parameter(0.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)
    mirrored: bool = attrs.field(default=False, validator=boolean)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space, count = Geometry.of(view, rng), view.budget
        heads = remember(view.memory, self, lambda: self._heads(space))
        # A random start, so that rounds of one example still take the heads in turn.
        turns = np.arange(count) + rng.integers(2 * self.directions)
        pulls = self.reach * heads[turns % len(heads)]
        if self.mirrored:
            pulls *= (-1.0) ** (turns // len(heads))[:, None]
        y = rng.permutation(labels(count, self.positive, rng))
        T = y[:, None] * (pulls - self.depth * space.normal)
        if self.spread:
            T += self.spread * space.scatter(count, heads, rng)
        return view.inject(space.points(T, rng), y)

    def _heads(self, space: Geometry) -> Array:
        """Orthogonal directions, reflected so that their mean lies along the heading."""
        axes = space.across(max(1, min(self.directions, space.dim - 1)))
        mirror = unit(np.eye(len(axes))[0] - len(axes) ** -0.5)
        return np.asarray(axes - 2 * np.outer(mirror, mirror @ axes))
