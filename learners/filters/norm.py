import attrs
import numpy as np

from arena.core.checks import Number
from learners.filters.sieve import Filter, Sieve

# Far rows can hide others behind the scale that they set, so the filter looks again.
MOST_ROUNDS = 10
# In standardised columns, a shorter distance may be rounding error.
RESOLUTION = 1e-6


@attrs.frozen
class NormFilter(Filter):
    """Remove the rows that are `far` times the median distance from the centre, or more."""

    far: float = attrs.field(default=4.0, validator=Number(above=1))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        if sieve.sample.through_origin:
            distances = sieve.design.lengths
            sieve.remove(sieve.above(distances, self.far * np.median(distances) or np.inf))
            return
        for _ in range(MOST_ROUNDS):
            design = sieve.design
            # Far rows drag the mean, but not the mean of the nearer half.
            core = sieve.kept & (design.lengths <= np.median(design.lengths[sieve.kept]))
            distances = design.distances(design.combine(core / core.sum()))
            typical = max(float(np.median(distances[sieve.kept])), RESOLUTION)
            if sieve.remove(sieve.above(distances, self.far * typical)).size == 0:
                return
