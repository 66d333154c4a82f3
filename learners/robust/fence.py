"""Directions in which groups of rows stand apart, and how far along each a row may lie."""

from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array, Mask
from learners.parts.design import Design
from learners.robust.whitening import second_moment

PRINCIPAL, PROBES, CROWDS = 8, 24, 3
# In deviations. Crowds are picked from many directions, so chance gives them longer tails.
PRINCIPAL_CUT, CROWD_CUT = 3.0, 4.0
# Where rows are too few to whiten, the principal directions are the only defence.
LONE_CUT = 2.6
# A crowd whose mean doubt is below this was cheap to fit, as a natural subgroup is.
STRAINED = 0.12
# How many deviations out a long row can be seen to lie, however few the dimensions.
HORIZON = 7
STEEPNESS = 12


@attrs.frozen(eq=False)
class Fence:
    directions: Array
    limits: Array
    """A row for each direction, and a column for each class."""

    @classmethod
    def around(
        cls, directions: Array, margins: Array, stretch: Array, kept: Array, cut: float
    ) -> Self:
        """`cut` deviations out, by the rows that are still kept."""
        distances = _distances(margins, stretch, directions.shape[1])
        usual = cut * _deviation(distances.compress(kept >= kept.max() / 2, axis=1))
        # On discrete rows most distances can be alike. Poison is not a quarter of the rows.
        usual = _at_least(usual, 1.5, distances, 0.75)
        # A small class may lie apart from the rest, and must not be fenced out whole.
        classes = (distances.compress(members, axis=1) for members in (stretch < 0, stretch > 0))
        limits = [_at_least(usual, 2, S, 0.25) if S.size else usual for S in classes]
        return cls(directions, np.column_stack(limits))

    def excess(self, margins: Array, stretch: Array) -> Array:
        """Each row's distance along each direction, as a multiple of its limit."""
        distances = _distances(margins, stretch, self.directions.shape[1])
        distances /= self.limits.take(stretch > 0, axis=1)
        return distances

    def __getitem__(self, directions: Mask) -> "Fence":
        return Fence(self.directions[directions], self.limits[directions])

    def __add__(self, other: "Fence") -> "Fence":
        return Fence(
            np.vstack([self.directions, other.directions]), np.vstack([self.limits, other.limits])
        )


def affordable(excess: Array, kept: Array, allowance: float) -> Mask:
    """The directions that can be fenced, in turn, with less than this share of the rows outside."""
    outside, closed = kept < 0.5, np.zeros(len(excess), dtype=bool)
    for index, beyond in enumerate(excess > 1):
        if np.mean(outside | beyond) < allowance:
            outside |= beyond
            closed[index] = True
    return closed


def inside(excess: Array) -> Array:
    """From 1, for a row well inside, through 1/2 on the fence, to 0."""
    return np.asarray(1 / (1 + np.minimum(excess.max(axis=0, initial=0), 1e3) ** STEEPNESS))


def principal_directions(design: Design, pulls: Array, rng: np.random.Generator) -> Array:
    """The top eigenvectors of Σ pull·zzᵀ, roughly, by subspace iteration."""
    V = rng.standard_normal((min(PRINCIPAL, design.dim), design.dim))
    for _ in range(3):
        V = np.linalg.qr(design.combine(design.along(V) * pulls).T).Q.T
    S = design.along(V)
    return np.asarray(np.linalg.eigh((S * pulls) @ S.T)[1].T[::-1] @ V)


def crowd_directions(
    design: Design, weights: Array, doubts: Array, rng: np.random.Generator
) -> Array:
    """Directions in which many rows that pull on the fit lie far out.

    Principal directions miss a crowd where clean rows vary little. In whitened coordinates any of
    its members points at it, and a step toward more kurtosis sharpens the aim.
    """
    pulls, inverse = weights * doubts, np.linalg.inv(second_moment(design, weights, ridge=1e-3))
    V = design.block(rng.choice(len(pulls), PROBES, p=pulls / pulls.sum())) @ inverse
    S = design.along(V)
    S = np.clip(S / np.sqrt(S**2 @ weights / weights.sum())[:, None], -CROWD_CUT, CROWD_CUT)
    V = design.combine(S * S * S * pulls) @ inverse
    distances = np.abs(design.along(V))
    beyond = distances > CROWD_CUT * _deviation(distances)[:, None]
    force, mass = (beyond @ np.column_stack([pulls, weights])).T
    strained = np.flatnonzero(force > STRAINED * mass)
    return np.asarray(V[strained[np.argsort(-force[strained])[:CROWDS]]])


def _distances(margins: Array, stretch: Array, dim: int) -> Array:
    """At the median length no row is more than √dim deviations out, so some length is put back."""
    shrinkage = np.clip(np.abs(stretch), min(dim**0.5 / HORIZON, 1), 1)
    return np.asarray(np.abs(margins) / shrinkage)


def _deviation(distances: Array) -> Array:
    """Along each direction, from a quantile. It is never 0, so that it can be divided by."""
    return _quantile(distances, 0.6) / 0.84 + 1e-9 * float(distances.max(initial=0)) + 1e-100


def _at_least(limits: Array, factor: float, distances: Array, share: float) -> Array:
    """The limits, raised to `factor` times a quantile. A count shows the few that need it."""
    within = np.count_nonzero(distances <= limits[:, None] / factor, axis=1)
    low, raised = within <= share * distances.shape[1], limits.copy()
    raised[low] = factor * _quantile(distances[low], share)
    return raised


def _quantile(values: Array, share: float) -> Array:
    rank = int(share * values.shape[1])
    return np.partition(values, rank)[:, rank]
