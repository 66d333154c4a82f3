"""A_mu of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import math

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.checks import OneOf
from arena.core.matrices import Array, Indices
from learners.parts.design import Design
from learners.parts.filters import Sieve, clean_edge, norm_filter, spectral_filter
from learners.parts.mean import mean_halfspace


@attrs.frozen
class KLSUniform(Learner):
    """A_mu: remove outliers along directions of high variance, then average.

    By default its thresholds are calibrated to what clean data gives. Those of the paper,
    `constants="paper"`, serve its proof, and leave plain averaging unless n > 10 log m.
    """

    constants: str = attrs.field(default="calibrated", validator=OneOf("calibrated", "paper"))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return _literal(sample) if self.constants == "paper" else _calibrated(sample)


def _literal(sample: Sample) -> Halfspace:
    design, sieve = Design.of(sample), Sieve(sample, share=1, reserve=0)
    m, n = len(sample), sample.dim
    # The paper's examples have length 1. Here the median length is the unit.
    limit = 10 * math.log(m) / n * float(np.median(design.distances())) ** 2

    def suspects(eigenvalue: float, squares: Array) -> Indices:
        return sieve.above(squares, limit if eigenvalue >= m * limit > 0 else np.inf)

    spectral_filter(design, sample.masses / sample.masses.mean(), sieve, suspects)
    return mean_halfspace(sample, design, sample.masses * sieve.kept, ~sieve.kept)


def _calibrated(sample: Sample) -> Halfspace:
    sieve = Sieve(sample, share=min(0.05 + 3 * sample.eta, 0.75), reserve=0.25)
    design, n = norm_filter(sample, sieve), sample.dim
    # Dividing by the length puts each row on the sphere, where A_mu expects it.
    lengths = design.distances()
    inverse = np.divide(1, lengths, where=lengths > 1e-100, out=np.zeros_like(lengths))

    def suspects(eigenvalue: float, squares: Array) -> Indices:
        masses = sample.masses * sieve.kept
        effective = masses.sum() ** 2 / (masses @ masses)
        if eigenvalue <= clean_edge(n, effective) * masses.sum() / n:
            return np.arange(0)
        squares = squares * inverse**2
        ranked = sieve.above(squares, 0)
        return ranked[: _tail_length(squares[ranked], masses[ranked] / masses.sum(), n)]

    spectral_filter(design, sample.masses * inverse**2, sieve, suspects)
    return mean_halfspace(sample, design, sample.masses * inverse * sieve.kept, ~sieve.kept)


def _tail_length(squares: Array, shares: Array, n: int) -> int:
    """How many of the rows to cut, given their squared projections from the largest down.

    Enough to bring the variance back to the sphere's, and on to where the tail most outweighs the
    sphere's: a cut that stops short of a cluster removes only the clean rows beyond it.
    """
    from scipy.special import betaincc

    needed = np.argmax(np.cumsum(shares * (squares - 1 / n)) >= shares @ (squares - 1 / n)) + 1
    sphere_tail = betaincc(0.5, (n - 1) / 2, np.minimum(squares, 1))
    return int(max(needed, np.argmax(np.cumsum(shares) - TAIL * sphere_tail) + 1))


TAIL = 1.2
