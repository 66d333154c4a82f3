import math

import attrs
import numpy as np

from adversaries.geometry import POINT_NOISE_MODELS, SHARE, Geometry, first_share, labels
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number

# About as far out as a cluster can sit before a spectral filter sees it.
QUIET_REACH = 1.8


@attrs.frozen
class VarianceInflation(Adversary):
    """Inflate the variance along several directions, as the attack or as decoys.

    Each of `directions` heads lies `reach` along the boundary in a direction of its own and `depth`
    behind it, with `spread` in the other directions, all in standard deviations.

    With `decoys` above 0 the heads get only that share of the budget, and are made symmetric: they
    use up a filter's rounds and move no mean. The rest hides in one quiet cluster.
    """

    noise_models = POINT_NOISE_MODELS

    directions: int = parameter(3, low=1, high=50, validator=Number(1, 10_000, whole=True))
    reach: float = parameter(8.0, low=0.0, high=30.0)
    depth: float = parameter(6.0, low=0.0, high=30.0)
    spread: float = parameter(0.0, low=0.0, high=1.0)
    decoys: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space, count = Geometry.of(view, rng), view.budget
        if self not in view.memory:
            view.memory[self] = space.across(self.directions + 1, rng)
        quiet, heads = view.memory[self][0], view.memory[self][1:]
        # A random start, so that rounds of one example still take the heads in turn.
        turns = np.arange(count) + rng.integers(2 * self.directions)
        pulls = self.reach * heads[turns % self.directions]
        if self.decoys == 0:
            pulls -= self.depth * space.normal
        else:
            pulls *= (-1.0) ** (turns // self.directions)[:, None]
            hidden = ~first_share(count, self.decoys, rng)
            pulls[hidden] = QUIET_REACH * quiet - math.pi * view.eta * space.normal
        y = rng.permutation(labels(count, self.positive, rng))
        T = y[:, None] * pulls
        if self.spread:
            T += self.spread * space.scatter(count, view.memory[self], rng)
        return view.inject(space.points(T, rng), y)
