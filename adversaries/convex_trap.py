"""After Long and Servedio (2010)."""

import math

import attrs
import numpy as np

from adversaries.parts.geometry import SHARE, Geometry
from adversaries.parts.labelling import Pool
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Indices


@attrs.frozen
class ConvexTrap(Adversary):
    """Wrong labels far from the boundary, which outweigh the rows near it under a convex loss.

    The rows are those farthest out in one direction, which leans `lean` degrees from the target's
    normal toward the boundary, so that all of them turn the learner the same way. `positive` is the
    share that ends up labelled +1. Where poison is injected, each row is used `copies` times.
    """

    lean: float = parameter(55.0, low=0.0, high=150.0)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)
    copies: float = parameter(1.0, low=1.0, high=300.0, validator=Number(at_least=1))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        pool, space = Pool.of(view, rng), Geometry.of(view, rng)
        return pool.relabel(pool.chosen(self, lambda: self._farthest(pool, space)), rng)

    def _farthest(self, pool: Pool, space: Geometry) -> Indices:
        (height, lever), angle = pool.plane(space), math.radians(self.lean)
        count = pool.budget if pool.in_place else math.ceil(pool.budget / self.copies)
        scores = math.cos(angle) * height + math.sin(angle) * lever
        return pool.best(scores, count, self.positive)
