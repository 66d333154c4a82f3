"""The rows in standard units, worked out where they are needed so that X is never copied whole."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np
import scipy

from arena.core.matrices import Array, Indices, Matrix, dense, row_blocks, row_norms
from learners.parts.solver import LONGEST, WIDEST_HESSIAN
from learners.robust.units import Units

# Lengths and scores are cut off here, so that their squares are finite.
LARGEST = 1e100
# A row may be this many times as long as the median one before it loses weight.
USUAL_LENGTH = 1.5
# From this many times on, its distance counts against it.
REMOTE = 5
# A row is stretched as if it were at least this share of that length.
SHORTEST = 0.01
# Whitening stretches no direction by more than one over the root of this.
LEAST_VARIANCE = 0.2


@attrs.frozen(eq=False)
class Features:
    """z is a row in `units`, and then a constant, which is 0 if there is no intercept.

    Weights for z are *standard*; weights for a row as it was given, and a 1, are *raw*.
    """

    X: Matrix
    units: Units
    constant: float
    subsample: Indices
    """The rows that typical values are taken from."""
    lengths: Array

    @classmethod
    def of(cls, X: Matrix, units: Units, intercept: bool, subsample: Indices) -> Self:
        norms = np.concatenate([row_norms(units.apply(block)) for _, block in row_blocks(X)])
        lengths = np.hypot(np.minimum(np.nan_to_num(norms, nan=np.inf), LARGEST), intercept)
        return cls(X, units, float(intercept), subsample, lengths)

    @property
    def dim(self) -> int:
        return int(self.X.shape[1]) + 1

    @cached_property
    def distances(self) -> Array:
        """Each row's length, as a multiple of the median one that is neither 0 nor absurd."""
        lengths = self.lengths[self.subsample]
        lengths = lengths[(lengths > LARGEST**-0.5) & (lengths < LARGEST**0.5)]
        return np.asarray(self.lengths / (np.median(lengths) if len(lengths) else 1))

    @cached_property
    def unusable(self) -> Indices:
        """The rows that are too long for a fit's arithmetic."""
        return np.flatnonzero(self.distances > LONGEST)

    @cached_property
    def stretch(self) -> Array:
        """What brings each row to the median length, or 0 for one that is unusable."""
        return np.where(self.distances > LONGEST, 0, 1 / np.maximum(self.distances, SHORTEST))

    @cached_property
    def nearness(self) -> Array:
        """Weights under which a far row has no more leverage than a usual one."""
        weights = np.maximum(self.distances / USUAL_LENGTH, 1) ** -2
        weights[self.unusable] = 0
        return np.asarray(weights)

    @cached_property
    def remoteness(self) -> Array:
        """1, or more for a row that is so far out that this alone is evidence against it."""
        return np.asarray(np.maximum(np.minimum(self.distances, LONGEST) / REMOTE, 1) ** 2)

    def raw(self, W: Array) -> Array:
        weights = W[:, :-1] * self.units.factor
        return np.column_stack([weights, W[:, -1] * self.constant - weights @ self.units.centre])

    def standard(self, W: Array) -> Array:
        weights, factor = W[:, :-1], self.units.factor
        scaled = np.divide(weights, factor, where=factor > 0, out=np.zeros_like(weights))
        return np.column_stack([scaled, W[:, -1] + weights @ self.units.centre])

    def combine(self, C: Array) -> Array:
        """Σ cᵢzᵢ for each row c of C."""
        # At this size, no sum of finite values overflows.
        size = 4 * np.abs(C).sum() + 1e-100
        C = C / size
        sums = sum(C[:, rows] @ block for rows, block in row_blocks(self.X))
        totals = C.sum(axis=1, keepdims=True)
        centred = (sums - totals * self.units.centre) * self.units.factor
        return np.asarray(size * np.hstack([centred, totals * self.constant]))

    def block(self, rows: Indices) -> Matrix:
        """A copy of these rows of z."""
        Z, constants = self.units.apply(self.X[rows]), np.full((len(rows), 1), self.constant)
        if isinstance(Z, np.ndarray):
            return np.hstack([Z, constants])
        return scipy.sparse.hstack([Z, scipy.sparse.csr_array(constants)], format="csr")

    def gram(self, rows: Indices, weights: Array) -> Array:
        """Σ weight·zzᵀ over these rows."""
        Z = dense(self.block(rows[weights > 0]))
        Z *= np.sqrt(weights[weights > 0])[:, None]
        return Z.T @ Z

    @property
    def narrow(self) -> bool:
        """Whether a square matrix of its width is cheap to invert."""
        return self.dim <= WIDEST_HESSIAN

    def whitening(self, trust: Array) -> Array:
        """A matrix that gives the trusted rows of z about the same variance in all directions."""
        weights = (self.nearness * trust)[self.subsample]
        moment = self.gram(self.subsample, weights / (weights.sum() + 1e-100))
        ridge = max(LEAST_VARIANCE, 1e-12 * float(np.trace(moment)))
        return np.asarray(np.linalg.inv(np.linalg.cholesky(moment + ridge * np.eye(self.dim))).T)


def scores(X: Matrix, W: Array) -> Array:
    """A row of scores for each row of the raw weights W. One that overflows is not finite."""
    found = np.empty((len(W), X.shape[0]))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, block in row_blocks(X):
            found[:, rows] = W[:, :-1] @ block.T
        found += W[:, -1:]
    return found
