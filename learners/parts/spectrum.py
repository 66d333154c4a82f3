"""The direction of most variance, and how much of it clean data has."""

import math

import numpy as np

from arena.core.matrices import Array, unit
from learners.parts.design import Design


def top_direction(design: Design, weights: Array, mean: Array | None = None) -> Array:
    """The top eigenvector of Σ weightᵢzᵢzᵢᵀ − mean·meanᵀ."""
    mean = np.zeros(design.dim) if mean is None else mean
    if design.narrow:
        return top_eigenvector(design.gram(weights) - np.outer(mean, mean))
    from scipy.sparse.linalg import LinearOperator, eigsh

    def product(v: Array) -> Array:
        return design.combine(weights * design.dot(v)) - (mean @ v) * mean

    image = product(unit(np.random.default_rng(0).standard_normal(design.dim)))
    size = np.abs(image).max()
    if size < 1e-280:
        return unit(image)
    # Adding the identity keeps the eigenvectors, and spares ARPACK a product that rounds to 0.
    operator = LinearOperator((design.dim,) * 2, lambda v: product(v) / size + v, dtype=float)
    return np.asarray(eigsh(operator, k=1, which="LA", v0=unit(image), tol=1e-2)[1][:, 0])


def top_eigenvector(matrix: Array) -> Array:
    return np.asarray(np.linalg.eigh(matrix)[1][:, -1])


def clean_edge(dim: int, m: float) -> float:
    """The top eigenvalue that m isotropic rows give, in units of their variance.

    This is the Marchenko-Pastur edge, plus the scale of its fluctuations.
    """
    root = math.sqrt(m) + math.sqrt(dim)
    return float((root**2 + root * (m**-0.5 + dim**-0.5) ** (1 / 3)) / m)
