"""Filters that remove suspicious rows, within an allowance."""

import math
from collections.abc import Callable

import numpy as np

from arena import Sample
from arena.core.matrices import Array, Indices, Mask, as_matrix, unit
from learners.parts.design import Design, Scaling

FAR = 4.0
"""A row is far at this many times the median distance."""


class Sieve:
    """The rows that are still trusted.

    An unbounded filter deletes everything in low dimension and erases a small class, so at most
    `share` of the rows can go, and never a class's last `reserve` of its own.
    """

    def __init__(self, sample: Sample, share: float, reserve: float) -> None:
        self.kept: Mask = np.ones(len(sample), dtype=bool)
        self._positive = sample.y > 0
        sizes = np.bincount(self._positive, minlength=2)
        self._spare = sizes - np.maximum(np.ceil(reserve * sizes), np.minimum(sizes, 1))
        self.allowance = int(share * len(sample))

    def remove(self, suspects: Indices) -> Indices:
        """Remove as many as is allowed, from the first on, and say which."""
        positive = self._positive[suspects]
        rank = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
        removed: Indices = suspects[rank <= self._spare[positive * 1]][: self.allowance]
        self.kept[removed] = False
        self.allowance -= len(removed)
        self._spare -= np.bincount(self._positive[removed], minlength=2)
        return removed

    def above(self, scores: Array, limit: float) -> Indices:
        """The trusted rows that score at least this, highest first."""
        rows = np.flatnonzero(self.kept & (scores >= limit))
        return rows[np.argsort(-scores[rows], kind="stable")]


def norm_filter(sample: Sample, sieve: Sieve) -> Design:
    """Remove far rows, and give coordinates that they have not distorted."""
    design = Design.of(sample)
    # Far rows can hide others behind the scale that they set, so look again after each removal.
    for _ in range(10):
        distances = design.distances()
        if not sample.through_origin:
            # The nearer half has a mean that far rows have not dragged.
            core = sieve.kept & (distances <= np.median(distances[sieve.kept]))
            distances = design.distances(design.combine(core / core.sum()))
        typical = max(np.median(distances[sieve.kept]), 0 if sample.through_origin else 1e-6)
        removed = sieve.remove(sieve.above(distances, FAR * typical or np.inf))
        if sample.through_origin or removed.size == 0:
            break
        # Removed rows may be too long for the new scale, and nothing needs them again.
        X = sample.X * sieve.kept[:, None]
        design = Design.standardised(as_matrix(X), Scaling.of(sample[sieve.kept]))
    return design


def spectral_filter(
    design: Design, weights: Array, sieve: Sieve, suspects: Callable[[float, Array], Indices]
) -> None:
    """While some direction has too much variance, remove the rows that are far along it.

    `suspects` gets the top eigenvalue of Σ weightᵢzᵢzᵢᵀ over the trusted rows, and each row's
    squared projection on its eigenvector. The filter ends when no more rows are removed.
    """
    while sieve.allowance > 0:
        direction = top_direction(design, weights * sieve.kept)
        squares = design.dot(direction) ** 2
        eigenvalue = float((weights * sieve.kept) @ squares)
        if sieve.remove(suspects(eigenvalue, squares)).size == 0:
            return


def top_direction(design: Design, weights: Array) -> Array:
    """The top eigenvector of Σ weightᵢzᵢzᵢᵀ."""
    if design.narrow:
        return np.asarray(np.linalg.eigh(design.gram(weights))[1][:, -1])
    from scipy.sparse.linalg import LinearOperator, eigsh

    def product(v: Array) -> Array:
        return design.combine(weights * design.dot(v))

    start = unit(product(np.random.default_rng(0).standard_normal(design.dim)))
    if not start.any():
        return start
    operator = LinearOperator((design.dim,) * 2, product, dtype=float)
    return np.asarray(eigsh(operator, k=1, which="LA", v0=start, tol=1e-2)[1][:, 0])


def clean_edge(dim: int, m: float) -> float:
    """The top eigenvalue that m isotropic rows give, in units of their variance.

    This is the Marchenko-Pastur edge, plus three times the scale of its fluctuations.
    """
    root = math.sqrt(m) + math.sqrt(dim)
    return float((root**2 + 3 * root * (m**-0.5 + dim**-0.5) ** (1 / 3)) / m)
