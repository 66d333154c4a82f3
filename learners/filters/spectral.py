"""While some direction has too much variance, remove the rows that are far along it."""

from collections.abc import Iterator

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.matrices import Array
from learners.filters.sieve import Filter, Sieve
from learners.parts.spectrum import clean_edge, top_direction, top_eigenvector

# The tail must outweigh the sphere's by this factor to be worth cutting beyond what is needed.
TAIL_EXCESS = 1.6
# Each round takes at least this share of the allowance, which bounds the number of rounds.
LEAST_CUT = 0.02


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
    """The same, calibrated: scale the rows to length 1, and stop at `slack` times the largest
    eigenvalue that as many uniform points on the sphere would give."""

    slack: float = attrs.field(default=1.0, validator=Number(at_least=1))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        n, least = sieve.sample.dim, LEAST_CUT * sieve.allowance / sieve.masses.sum()
        for squares in top_cosines(sieve):
            shares = sieve.shares
            if shares @ squares <= self.slack * clean_edge(n, 1 / float(shares @ shares)) / n:
                return
            ranked = sieve.above(squares, 0)
            squares, shares = squares[ranked], shares[ranked]
            if sieve.remove(ranked[: _tail_length(squares, shares, n, least)]).size == 0:
                return


def top_cosines(sieve: Sieve) -> Iterator[Array]:
    """Each row's squared cosine with the top direction of the trusted rows, scaled to length 1.

    It goes on while the sieve has an allowance. Remove rows between one answer and the next.
    """
    design, weights, gram = None, np.zeros(0), np.zeros(0)
    while sieve.allowance > 0:
        earlier, unchanged = weights, sieve.design is design
        design = sieve.design
        weights = sieve.masses * design.inverse_lengths**2
        if design.narrow:
            # Rows of length 1 can be taken out of the sum with no loss of precision.
            gram = gram - design.gram(earlier - weights) if unchanged else design.gram(weights)
        direction = top_eigenvector(gram) if design.narrow else top_direction(design, weights)
        yield (design.dot(direction) * design.inverse_lengths) ** 2


def _tail_length(squares: Array, shares: Array, n: int, least: float) -> int:
    """How many rows to cut, given their squared projections from the largest down.

    Enough to bring the variance back to the sphere's, and on to where the tail most outweighs the
    sphere's: a cut that stops short of a cluster removes only the clean rows beyond it.
    """
    from scipy.special import betaincc

    tail, excess = np.cumsum(shares), np.cumsum(shares * (squares - 1 / n))
    needed = np.argmax((excess >= excess[-1]) & (tail >= least))
    # The sphere's tail is costly, and smooth enough to look up at a hundred ranks.
    ranks = np.arange(0, len(squares), len(squares) // 128 + 1)
    looked_up = betaincc(0.5, (n - 1) / 2, np.minimum(squares[ranks], 1))
    sphere_tail = np.interp(-squares, -squares[ranks], looked_up)
    return int(max(needed, np.argmax(tail - TAIL_EXCESS * sphere_tail))) + 1
