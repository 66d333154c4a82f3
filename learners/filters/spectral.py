"""While some direction has too much variance, remove the rows that are far along it."""

import math

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.filters.sieve import Filter, Sieve
from learners.parts.spectrum import clean_edge, top_direction

# The tail must outweigh the sphere's by this factor to be worth cutting beyond what is needed.
TAIL_EXCESS = 1.6
# Each round takes at least this share of the allowance, which bounds the number of rounds.
LEAST_CUT = 0.01


@attrs.frozen
class ThresholdFilter(Filter):
    """The paper's rule: while the top eigenvalue of Σxxᵀ/m reaches `limit`, delete the rows whose
    squared projection on its eigenvector does."""

    limit: float

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        # Later rounds keep the first one's coordinates, in which the limit was set.
        design, total = sieve.design, sieve.sample.masses.sum()
        while True:
            squares = design.dot(top_direction(design, sieve.masses)) ** 2
            calm = sieve.masses @ squares < self.limit * total or self.limit == 0
            if calm or sieve.remove(sieve.above(squares, self.limit)).size == 0:
                return


@attrs.frozen
class SpectralFilter(Filter):
    """The same, calibrated: scale the rows to length 1, and stop at the largest eigenvalue that
    as many uniform points on the sphere would give."""

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        n, least = sieve.sample.dim, math.ceil(LEAST_CUT * sieve.allowance)
        while sieve.allowance > 0:
            design, shares = sieve.design, sieve.masses / sieve.masses.sum()
            direction = top_direction(design, shares * design.inverse_lengths**2)
            squares = (design.dot(direction) * design.inverse_lengths) ** 2
            if shares @ squares <= clean_edge(n, 1 / (shares @ shares)) / n:
                return
            ranked = sieve.above(squares, 0)
            count = max(least, _tail_length(squares[ranked], shares[ranked], n))
            if sieve.remove(ranked[:count]).size == 0:
                return


def _tail_length(squares: Array, shares: Array, n: int) -> int:
    """How many rows to cut, given their squared projections from the largest down.

    Enough to bring the variance back to the sphere's, and on to where the tail most outweighs the
    sphere's: a cut that stops short of a cluster removes only the clean rows beyond it.
    """
    from scipy.special import betaincc

    excess = np.cumsum(shares * (squares - 1 / n))
    needed = np.argmax(excess >= excess[-1])
    # The sphere's tail is costly, and smooth enough to look up at a few hundred ranks.
    ranks = np.arange(0, len(squares), len(squares) // 512 + 1)
    looked_up = betaincc(0.5, (n - 1) / 2, np.minimum(squares[ranks], 1))
    sphere_tail = np.interp(-squares, -squares[ranks], looked_up)
    return int(max(needed, np.argmax(np.cumsum(shares) - TAIL_EXCESS * sphere_tail))) + 1
