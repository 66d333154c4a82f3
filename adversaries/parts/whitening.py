"""Maps between a distribution's rows and coordinates of mean 0 and covariance I."""

from typing import Self

import attrs
import numpy as np
import scipy

from arena.core.matrices import Array, Indices, Matrix, column_moments, dense

# Attacks move only this many columns, those that weigh most in the target. That bounds the cost
# of whitening, and keeps the poison of a sparse table sparse.
MOST_DENSE_COLUMNS = 1024
MOST_SPARSE_COLUMNS = 256


@attrs.frozen(eq=False)
class Whitening:
    """x = centre + t·root on some columns, where t has mean 0 and covariance I under D."""

    centre: Array
    columns: Indices
    root: Array
    inverse: Array
    is_sparse: bool

    @classmethod
    def estimate(cls, X: Matrix, weights: Array) -> Self:
        is_sparse = not isinstance(X, np.ndarray)
        mean, deviation = column_moments(X)
        varying = np.flatnonzero(deviation > 1e-280)
        influence = np.argsort(-np.abs(weights * deviation)[varying], kind="stable")
        most = MOST_SPARSE_COLUMNS if is_sparse else MOST_DENSE_COLUMNS
        columns = np.sort(varying[influence[:most]])
        centre = np.zeros_like(mean) if is_sparse else mean.copy()
        centre[columns] = mean[columns]
        if columns.size == 0:
            return cls(centre, np.arange(1), np.ones((1, 1)), np.ones((1, 1)), is_sparse)
        scale = deviation[columns]
        standard = dense(X[:, columns]) / scale - mean[columns] / scale
        variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
        spanned = variances > 1e-9 * variances[-1]
        lengths, axes = np.sqrt(variances[spanned]), axes[:, spanned]
        return cls(
            centre, columns, (axes * lengths).T * scale, axes / lengths / scale[:, None], is_sparse
        )

    def colour(self, T: Array) -> Matrix:
        values = self.centre[self.columns] + T @ self.root
        if not self.is_sparse:
            X = np.tile(self.centre, (len(T), 1))
            X[:, self.columns] = values
            return X
        packed = scipy.sparse.csr_array(values)
        parts = packed.data, self.columns[packed.indices], packed.indptr
        return scipy.sparse.csr_array(parts, shape=(len(T), len(self.centre)))

    def whiten(self, X: Matrix) -> Array:
        return (dense(X[:, self.columns]) - self.centre[self.columns]) @ self.inverse

    def normal(self, weights: Array) -> Array:
        """The weights on t that say the same as these on x, but for a constant."""
        return self.root @ weights[self.columns]

    def functional(self, direction: Array) -> Array:
        """The weights on x that measure t along a direction, but for a constant."""
        weights = np.zeros_like(self.centre)
        weights[self.columns] = self.inverse @ direction
        return weights


@attrs.frozen(eq=False)
class Rescaling:
    """Whitening for a distribution that is known to have mean 0 and covariance σ²I."""

    centre: Array
    sigma: float

    def colour(self, T: Array) -> Array:
        return T * self.sigma

    def whiten(self, X: Matrix) -> Array:
        return dense(X) / self.sigma

    def normal(self, weights: Array) -> Array:
        return weights * self.sigma

    def functional(self, direction: Array) -> Array:
        return direction / self.sigma
