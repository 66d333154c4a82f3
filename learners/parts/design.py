"""The coordinates in which a learner works, and the sample's rows in them."""

import math
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
import scipy

from arena import Halfspace, Sample
from arena.core.matrices import (
    Array,
    Indices,
    Matrix,
    by_column,
    by_row,
    column_moments,
    dense,
    entries,
    row_norms,
    with_entries,
)

# Longer rows are shortened, so that sums of their squares stay finite.
LONGEST_ROW = 1e100
# Up to this width a Gram matrix costs less than iterating with products.
NARROW = 256


@attrs.frozen(eq=False)
class Scaling:
    """Each column's mean and standard deviation, over examples of total weight `mass`."""

    mean: Array
    deviation: Array
    mass: float

    @classmethod
    def of(cls, sample: Sample) -> Self:
        return cls(*column_moments(sample.X, sample.weights), float(sample.masses.sum()))

    def merged(self, other: "Scaling") -> "Scaling":
        mass = self.mass + other.mass
        a, b = self.mass / mass, other.mass / mass
        within = np.hypot(math.sqrt(a) * self.deviation, math.sqrt(b) * other.deviation)
        between = math.sqrt(a * b) * self.mean - math.sqrt(a * b) * other.mean
        mean = np.where(self.mean == other.mean, self.mean, a * self.mean + b * other.mean)
        return Scaling(mean, np.hypot(within, between), mass)

    @property
    def factor(self) -> Array:
        """What standardises each column. It is 0 for a constant one."""
        varies = self.deviation > 1e-280
        return np.divide(1, self.deviation, where=varies, out=np.zeros_like(self.deviation))


@attrs.frozen(eq=False)
class Design:
    """The matrix Z = rows − shift. Centring sparse rows is put off so that they stay sparse."""

    rows: Matrix
    shift: Array | None = None
    scaling: Scaling | None = None
    intercept: bool = False
    """Whether the last column is the constant 1."""

    @classmethod
    def of(cls, sample: Sample) -> "Design":
        """As given if the target passes through the origin; otherwise standardised."""
        if sample.through_origin:
            return cls.raw(sample.X)
        return cls.standardised(sample.X, Scaling.of(sample))

    @classmethod
    def raw(cls, X: Matrix) -> "Design":
        return cls(X).shortened(LONGEST_ROW)

    @classmethod
    def standardised(cls, X: Matrix, scaling: Scaling, overwrite: bool = False) -> "Design":
        factor = scaling.factor
        values = np.multiply(entries(X), by_column(X, factor), entries(X) if overwrite else None)
        shift = scaling.mean * factor
        if not isinstance(X, np.ndarray):
            return cls(with_entries(X, values), shift, scaling)
        values -= shift
        return cls(values, None, scaling)

    def with_intercept(self) -> "Design":
        ones = np.ones((self.rows.shape[0], 1))
        if isinstance(self.rows, np.ndarray):
            rows = np.hstack([self.rows, ones])
        else:
            rows = scipy.sparse.hstack([self.rows, scipy.sparse.csr_array(ones)], format="csr")
        shift = None if self.shift is None else np.append(self.shift, 0)
        return Design(rows, shift, self.scaling, intercept=True)

    def shortened(self, length: float) -> "Design":
        """Rows longer than this, scaled down to it."""
        if self.lengths.max(initial=0) <= length:
            return self
        factors = length / np.maximum(self.lengths, length)
        values = entries(self.rows) * by_row(self.rows, factors)
        return attrs.evolve(self, rows=with_entries(self.rows, values))

    def halfspace(self, weights: Array, bias: float = 0.0, distrusted: Any = None) -> Halfspace:
        """sign(weights·z + bias), in the sample's own coordinates."""
        if self.intercept:
            weights, bias = weights[:-1], bias + weights[-1]
        if self.scaling is not None:
            weights = weights * self.scaling.factor
            bias -= float(weights @ self.scaling.mean)
        return Halfspace(weights, bias, distrusted=distrusted)

    def weights_of(self, halfspace: Halfspace) -> Array:
        """The reverse of `halfspace`, up to a positive factor."""
        h = halfspace.rescaled()
        if self.scaling is None:
            return h.weights
        return np.append(h.weights * self.scaling.deviation, h.bias + h.weights @ self.scaling.mean)

    def __getitem__(self, rows: Any) -> "Design":
        return Design(self.rows[rows], self.shift, self.scaling, self.intercept)

    @property
    def dim(self) -> int:
        return int(self.rows.shape[1])

    @property
    def narrow(self) -> bool:
        return self.dim <= NARROW

    def dot(self, w: Array) -> Array:
        """Zw"""
        return self.rows @ w if self.shift is None else self.rows @ w - self.shift @ w

    def along(self, V: Array) -> Array:
        """VZᵀ: a row of margins for each row of V."""
        S: Array = V @ self.rows.T
        return S if self.shift is None else S - (V @ self.shift)[:, None]

    def combine(self, c: Array) -> Array:
        """Zᵀc"""
        total = c @ self.rows if isinstance(self.rows, np.ndarray) else (self._columns @ c.T).T
        return total if self.shift is None else total - c.sum() * self.shift

    def block(self, rows: Indices) -> Array:
        """A dense copy of some rows of Z."""
        block = dense(self.rows[rows])
        if self.shift is not None:
            block -= self.shift
        return block

    def gram(self, c: Array) -> Array:
        """Σ cᵢzᵢzᵢᵀ for c ≥ 0, in blocks that fit in the cache."""
        total, active = np.zeros((self.dim, self.dim)), np.flatnonzero(c)
        size = max(1024, 2**16 // self.dim)
        for start in range(0, len(active), size):
            rows = active[start : start + size]
            block = self.block(rows)
            block *= np.sqrt(c[rows])[:, None]
            total += block.T @ block
        return total

    @cached_property
    def _columns(self) -> Any:
        """Transposing a sparse matrix copies nothing, but can take longer than a product."""
        return self.rows.T

    @cached_property
    def lengths(self) -> Array:
        if self.shift is None:
            return row_norms(self.rows)
        squares = row_norms(self.rows) ** 2 - 2 * (self.rows @ self.shift) + self.shift @ self.shift
        return np.asarray(np.sqrt(np.maximum(squares, 0)))

    @cached_property
    def inverse_lengths(self) -> Array:
        """What puts each row on the unit sphere. It is 0 for a row with no direction."""
        return np.divide(1, self.lengths, where=self.lengths > 1e-100, out=0 * self.lengths)
