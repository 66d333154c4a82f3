"""Coordinates in which every scenario looks alike, so that an attack is written once."""

import math
from typing import Self

import attrs
import numpy as np
from scipy import sparse

from arena import Domain, View
from arena.core.checks import Number
from arena.core.matrices import Array, Indices, Mask, Matrix, column_moments, dense, unit

# Attacks move only this many columns, those that weigh most in the target. That bounds the cost
# of whitening, and keeps the poison of a sparse table sparse.
MOST_DENSE_COLUMNS = 1024
MOST_SPARSE_COLUMNS = 256

POINT_NOISE_MODELS = ("malicious", "nasty", "append")
"""Those under which an adversary may choose points."""
SHARE = Number(at_least=0, at_most=1)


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
        packed = sparse.csr_array(values)
        parts = packed.data, self.columns[packed.indices], packed.indptr
        return sparse.csr_array(parts, shape=(len(T), len(self.centre)))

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


@attrs.frozen(eq=False)
class Geometry:
    """Whitened coordinates, in standard deviations of D, whose origin is on the target's boundary.

    In them the target is sign(normal·t), and the mean of D is at −pivot.
    """

    whitening: Whitening | Rescaling
    normal: Array
    pivot: Array
    domain: Domain

    @classmethod
    def of(cls, view: View, rng: np.random.Generator) -> "Geometry":
        """Worked out once a game."""
        if cls not in view.memory:
            dim, (weights, bias) = view.dim, view.target.normal_form()
            whitening: Whitening | Rescaling
            if (sigma := view.distribution.deviation(dim)) is None:
                whitening = Whitening.estimate(view.distribution.typical(dim, rng), weights)
            else:
                whitening = Rescaling(np.zeros(dim), sigma)
            gradient = whitening.normal(weights)
            if gradient.any():
                normal = unit(gradient)
                pivot = -(weights @ whitening.centre + bias) / (gradient @ normal) * normal
            else:
                # A constant target has no boundary, so any direction serves.
                normal, pivot = unit(np.ones_like(gradient)), gradient
            view.memory[cls] = cls(whitening, normal, pivot, view.domain)
        geometry: Geometry = view.memory[cls]
        return geometry

    @property
    def dim(self) -> int:
        return len(self.normal)

    def across(self, count: int, rng: np.random.Generator) -> Array:
        """Random unit directions along the boundary, orthogonal as far as there is room.

        In one dimension there is none, and they are 0.
        """
        if self.dim == 1:
            return np.zeros((count, 1))
        guesses = rng.standard_normal((self.dim, min(count, self.dim - 1)))
        basis, triangle = np.linalg.qr(np.column_stack([self.normal, guesses]))
        # QR fixes each column's sign by a rule, which would make the directions guessable.
        directions: Array = (basis * np.sign(np.diag(triangle))).T[1:]
        return directions[np.arange(count) % len(directions)]

    def scatter(self, count: int, fixed: Array, rng: np.random.Generator) -> Array:
        """Noise like that of clean data, in every direction but the normal and the `fixed` ones."""
        noise = rng.standard_normal((count, self.dim))
        frame = np.vstack([self.normal, fixed[: self.dim - 1]])
        return np.asarray(noise - noise @ frame.T @ frame)

    def points(self, T: Array, rng: np.random.Generator | None = None) -> Matrix:
        """The rows of the domain nearest to these coordinates. `rng` rounds at random."""
        return self.domain.project(self.whitening.colour(T + self.pivot), rng)

    def coordinates(self, X: Matrix) -> Array:
        return self.whitening.whiten(X) - self.pivot


def first_share(count: int, share: float, rng: np.random.Generator) -> Mask:
    """A mask of the first share of the rows, rounded at random so that it holds over rounds."""
    return np.arange(count) < math.floor(share * count + rng.random())


def labels(count: int, positive: float, rng: np.random.Generator) -> Array:
    return np.where(first_share(count, positive, rng), 1.0, -1.0)
