"""Directions in which groups of rows stand apart, and how far along each a row may lie."""

from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.parts.design import Design
from learners.robust.whitening import second_moment

PRINCIPAL, PROBES, CROWDS = 8, 32, 3
# In deviations. Crowds are picked from many directions, so chance gives them longer tails.
PRINCIPAL_CUT, CROWD_CUT = 3.0, 4.0
# A crowd whose mean doubt is below this was cheap to fit, as a natural subgroup is.
STRAINED = 0.12
# How many deviations out a long row can be seen to lie, however few the dimensions.
HORIZON = 7


@attrs.frozen(eq=False)
class Fence:
    directions: Array
    limits: Array
    """A row for each class, and a column for each direction."""

    @classmethod
    def around(
        cls, design: Design, stretch: Array, kept: Array, directions: Array, cut: float
    ) -> Self:
        distances = _distances(design.dot(directions), stretch, design.dim)
        limits = np.tile(cut * _deviation(distances[kept >= kept.max() / 2]), (2, 1))
        # A small class may lie apart from the rest, and must not be fenced out whole.
        for label in np.unique(stretch > 0):
            quartile = _quantile(distances[(stretch > 0) == label], 0.25)
            limits[int(label)] = np.maximum(limits[int(label)], 2 * quartile)
        return cls(directions, limits)

    def excess(self, margins: Array, stretch: Array) -> Array:
        """Each row's distance along each direction, as a multiple of its limit."""
        distances = _distances(margins, stretch, len(self.directions))
        return np.asarray(distances / self.limits[(stretch > 0) * 1])

    def __add__(self, other: "Fence") -> "Fence":
        return Fence(
            np.hstack([self.directions, other.directions]), np.hstack([self.limits, other.limits])
        )


def inside(excess: Array) -> Array:
    """From 1, for a row well inside, through 1/2 on the fence, to 0."""
    return np.asarray(1 / (1 + np.minimum(excess.max(axis=1, initial=0), 1e3) ** 12))


def principal_directions(design: Design, pulls: Array, rng: np.random.Generator) -> Array:
    """The top eigenvectors of Σ pull·zzᵀ, roughly, by subspace iteration."""
    V = rng.standard_normal((design.dim, min(PRINCIPAL, design.dim)))
    for _ in range(3):
        V = np.linalg.qr(design.combine(design.dot(V).T * pulls).T).Q
    S = design.dot(V)
    return np.asarray(V @ np.linalg.eigh((S.T * pulls) @ S)[1][:, ::-1])


def crowd_directions(
    design: Design, weights: Array, doubts: Array, rng: np.random.Generator
) -> Array:
    """Directions in which many rows that pull on the fit lie far out.

    Principal directions miss a crowd where clean rows vary little. In whitened coordinates any of
    its members points at it, and a step toward more kurtosis sharpens the aim.
    """
    pulls, inverse = weights * doubts, np.linalg.inv(second_moment(design, weights, ridge=1e-3))
    V = inverse @ design.block(rng.choice(len(pulls), PROBES, p=pulls / pulls.sum())).T
    S = design.dot(V)
    S = np.clip(S / np.sqrt(weights @ S**2 / weights.sum()), -CROWD_CUT, CROWD_CUT)
    V = inverse @ design.combine((S * S * S).T * pulls).T
    distances = np.abs(design.dot(V))
    beyond = distances > CROWD_CUT * _deviation(distances)
    force = pulls @ beyond
    strained = np.flatnonzero(force > STRAINED * (weights @ beyond))
    return np.asarray(V[:, strained[np.argsort(-force[strained])[:CROWDS]]])


def _distances(margins: Array, stretch: Array, dim: int) -> Array:
    """At the median length no row is more than √dim deviations out, so some length is put back."""
    shrinkage = np.clip(np.abs(stretch), min(dim**0.5 / HORIZON, 1), 1)
    return np.asarray(np.abs(margins) / shrinkage[:, None])


def _deviation(distances: Array) -> Array:
    """Of each column, from a quantile. It is never 0, so that it can be divided by."""
    return _quantile(distances, 0.6) / 0.84 + 1e-9 * float(distances.max(initial=0)) + 1e-100


def _quantile(values: Array, share: float) -> Array:
    rank = int(share * len(values))
    return np.partition(values.T.copy(), rank)[:, rank]
