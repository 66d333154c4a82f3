"""The weak learners of the paper: filters, then the mean of y·x."""

import math

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array
from learners.filters import Filter, RadiusFilter, Sieve, ThresholdFilter, sifted

C0 = 4.01
"""The paper asks for any c₀ > 4."""


@attrs.frozen
class WeakAveraging(Learner):
    """The mean of y·x over the rows that pass the filters, each scaled to length 1."""

    filters: tuple[Filter, ...] = ()

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        sieve = sifted(sample, self.filters, rng)
        pulls = sieve.masses * sieve.design.inverse_lengths
        return _mean(sieve, pulls / pulls.sum() if pulls.any() else sieve.shares)


@attrs.frozen
class LiteralAveraging(Learner):
    """A_mlcw, or with `spectral` off A_alcw, at the paper's constants for m isotropic examples."""

    m: int
    n: int
    epsilon: float
    spectral: bool

    @property
    def squared_radius(self) -> float:
        return 3 * self.n * math.log(max(self.m, 2))

    @property
    def edge(self) -> float:
        """What the paper's proof guarantees, from E[f(x)·(v·x)] ≥ ε²/1024."""
        return self.epsilon**2 / 1024 / self.squared_radius / 2

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        sieve = Sieve(sample, share=1, reserve=0)
        RadiusFilter(math.sqrt(self.squared_radius)).sift(sieve, rng)
        if self.spectral:
            ThresholdFilter((C0 * math.log(self.n / self.epsilon)) ** 2).sift(sieve, rng)
        return _mean(sieve, sieve.shares / self.squared_radius)


def _mean(sieve: Sieve, weights: Array) -> Halfspace:
    # Off the origin the constant is one more coordinate. A threshold that is best on its own would
    # not be a step that the booster can add to the others.
    signed = weights * sieve.sample.y
    bias = 0.0 if sieve.sample.through_origin else float(signed.sum())
    return sieve.design.halfspace(sieve.design.combine(signed), bias, ~sieve.kept)
