"""The direction of most variance, and how much of it clean data has."""

import math

import numpy as np

from arena.core.matrices import Array, unit
from learners.parts.design import Design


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

    This is the Marchenko-Pastur edge, plus the scale of its fluctuations.
    """
    root = math.sqrt(m) + math.sqrt(dim)
    return float((root**2 + root * (m**-0.5 + dim**-0.5) ** (1 / 3)) / m)
