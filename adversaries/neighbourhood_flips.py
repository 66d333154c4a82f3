import attrs
import numpy as np

from adversaries.parts.labelling import Pool
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Indices
from learners.parts.design import Design, Scaling

CENTRES = 16


@attrs.frozen
class NeighbourhoodFlips(Adversary):
    """Outvote one neighbourhood: give the wrong label to a row's nearest neighbours in its class.

    They are `width` times as many as the budget, so below 1 injected copies outnumber them.
    Distance is in standardised columns. Of a few random centres, it takes the one whose
    neighbourhood holds the fewest rows of the other class, and then the tightest.
    """

    width: float = parameter(0.6, low=0.1, high=2.0, validator=Number(above=0))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        pool = Pool.of(view, rng)
        return pool.relabel(pool.chosen(self, lambda: self._neighbours(pool, rng)), rng)

    def _neighbours(self, pool: Pool, rng: np.random.Generator) -> Indices:
        sample = pool.sample
        design = Design.standardised(sample.X, Scaling.of(sample))
        y, size = sample.y[pool.rows], pool.size(self.width)
        centres, found = rng.choice(pool.rows, CENTRES), []
        squares = design.lengths**2 - 2 * design.along(design.block(centres))
        for centre, distances in zip(centres, squares[:, pool.rows], strict=True):
            distances = distances + design.lengths[centre] ** 2
            other = y != sample.y[centre]
            nearest = np.argsort(np.where(other, np.inf, distances))[:size]
            radius = np.inf if other[nearest].any() else distances[nearest[-1]]
            found.append((np.count_nonzero(other & (distances <= radius)), radius, nearest))
        nearest = min(found, key=lambda neighbourhood: neighbourhood[:2])[2]
        return rng.permutation(pool.rows[nearest])[: pool.budget]
