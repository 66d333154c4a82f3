import math
from itertools import combinations_with_replacement

import attrs
import numpy as np

from arena import Inapplicable, Learner, Sample, parameter
from arena.core.checks import Number
from arena.core.matrices import Array, Mask, Matrix, row_norms
from learners.filters import NormFilter, sifted
from learners.parts.design import Design, Scaling
from learners.parts.losses import SmoothAbsolute
from learners.parts.mean import best_threshold
from learners.parts.solver import Problem

MOST_MONOMIALS = 2000
MOST_ENTRIES = 2e8
BLOCK = 4096


@attrs.frozen(eq=False)
class Monomials:
    """The monomials up to a degree, of rows that are scaled to entries of about 1."""

    scaling: Scaling | None
    unit: float
    degree: int

    def __call__(self, X: Matrix) -> Array:
        design = Design.raw(X) if self.scaling is None else Design.standardised(X, self.scaling)
        # Outside the data a polynomial explodes, so far rows are drawn in.
        T = design.block(np.arange(X.shape[0]))
        T /= np.maximum(row_norms(T) / (4 * math.sqrt(design.dim)), self.unit)[:, None]
        terms = [T]
        for power in range(2, self.degree + 1):
            factors = np.array(list(combinations_with_replacement(range(design.dim), power)))
            terms.append(math.prod((T[:, column] for column in factors.T), start=np.ones((1, 1))))
        return np.hstack([np.ones((len(T), 1)), *terms])


@attrs.frozen(eq=False)
class PolynomialThreshold:
    monomials: Monomials
    coefficients: Array
    threshold: float
    distrusted: Mask

    def predict(self, X: Matrix) -> Array:
        blocks = (X[start : start + BLOCK] for start in range(0, X.shape[0], BLOCK))
        values = np.concatenate(
            [[], *(self.monomials(rows) @ self.coefficients for rows in blocks)]
        )
        return np.where(values >= self.threshold, 1.0, -1.0)


@attrs.frozen
class KKMSL1(Learner):
    """Kalai, Klivans, Mansour and Servedio: L1 polynomial regression, then the best threshold.

    Its answer is not a halfspace. With no `degree`, it takes 3 if there are few enough monomials
    for the sample, and otherwise 1. It is inapplicable past 2,000 monomials.
    """

    degree: int | None = parameter(
        None, low=1, high=5, validator=Number(1, 100, whole=True, optional=True)
    )

    def fit(self, sample: Sample, rng: np.random.Generator) -> PolynomialThreshold:
        degree = self._degree(int(np.count_nonzero(sample.masses)), sample.dim)
        sieve = sifted(sample, (NormFilter(),), rng)
        unit = sieve.median(sieve.design.lengths) / math.sqrt(sample.dim)
        monomials, kept = (
            Monomials(sieve.design.scaling, max(unit, 1e-100), degree),
            sample[sieve.kept],
        )
        lifted = Sample(monomials(kept.X), kept.y, kept.weights, through_origin=True)
        problem = Problem.of(lifted, Design(lifted.X), lifted.masses)
        coefficients = problem.solve(*(SmoothAbsolute(width) for width in (1.0, 0.1, 0.01)))
        threshold = best_threshold(lifted.X @ coefficients, lifted.y, lifted.masses)
        return PolynomialThreshold(monomials, coefficients, threshold, ~sieve.kept)

    def _degree(self, m: int, n: int) -> int:
        degree = self.degree or (3 if math.comb(n + 3, 3) <= min(300, m / 30) else 1)
        count = math.comb(n + degree, degree)
        if count > MOST_MONOMIALS or count * m > MOST_ENTRIES:
            raise Inapplicable(
                f"kkms-l1 is limited to {MOST_MONOMIALS:,} monomials, and {MOST_ENTRIES:.0e} in "
                f"all; degree {degree} in {n:,} dimensions has {count:,}, on {m:,} rows."
            )
        return degree
