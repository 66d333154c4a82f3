import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.matrices import Array, Mask, column_moments, row_blocks
from learners.filters.sieve import Filter, Sieve
from learners.parts.design import Design, Scaling

# Far rows can hide others behind the scale that they set, so the filter looks again.
MOST_ROUNDS = 10
# In standardised columns, a shorter distance may be rounding error.
RESOLUTION = 1e-6
MOST_SHRINKAGE = 0.4


@attrs.frozen
class NormFilter(Filter):
    """Remove the rows that are `far` times the median distance from the centre, or more."""

    far: float = attrs.field(default=4.0, validator=Number(above=1))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        if sieve.sample.through_origin:
            lengths = sieve.design.lengths
            sieve.remove(sieve.above(lengths, self.far * sieve.median(lengths) or np.inf))
            return
        common = (sieve.sample.X != 0).sum(axis=0) > len(sieve.sample) / 2
        for _ in range(MOST_ROUNDS):
            distances = _distances_from_core(sieve, common)
            typical = max(sieve.median(distances), RESOLUTION)
            if sieve.remove(sieve.above(distances, self.far * typical)).size == 0:
                return


@attrs.frozen
class RadiusFilter(Filter):
    """Remove the rows that are longer than a radius; off the origin, in standardised columns."""

    radius: float

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        sieve.remove(sieve.above(sieve.design.lengths, self.radius))


def _distances_from_core(sieve: Sieve, common: Mask) -> Array:
    """Far rows drag each column's mean and deviation, but not those of the nearer rows."""
    design, trusted = sieve.design, sieve.masses > 0
    reach = np.quantile(design.lengths[trusted], max(0.5, 0.95 - 1.5 * sieve.sample.eta))
    core = trusted & (design.lengths <= reach)
    mean, deviation = column_moments(design.rows, core.astype(float))
    # A feature that is mostly 0 varies little in the core, with or without poison.
    deviation = np.where(common, np.maximum(deviation, MOST_SHRINKAGE), 1)
    scaling, blocks = Scaling(mean, deviation, 1), row_blocks(design.rows)
    return np.concatenate([Design.standardised(block, scaling).lengths for _, block in blocks])
