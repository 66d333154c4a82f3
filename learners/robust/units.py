"""A centre and a unit for each column.

A column can hold values on two scales, and nothing in it tells which of them is real. So it gets a
unit for each reading, and the fits that follow are left to decide.
"""

from collections.abc import Iterator
from typing import Self

import attrs
import numpy as np
import scipy

from arena.core.matrices import (
    Array,
    Indices,
    Matrix,
    as_matrix,
    by_column,
    by_row,
    column_moments,
    column_range,
    entries,
    with_entries,
)

# The shares of a column's values that each reading takes for real, from the smallest up.
READINGS = (0.9, 0.4)
# It leaves out the values that are this many times as large as those.
GAP = 16
# A reading is worth a fit if it makes some unit this many times smaller.
DISTINCT = 8
TINY = 1e-280


@attrs.frozen(eq=False)
class Units:
    centre: Array
    factor: Array
    """One over the unit, or 0 for a constant column."""

    @classmethod
    def readings(cls, X: Matrix, rows: Indices, mass: float, centred: bool) -> Iterator[Self]:
        """From these rows: the standard deviations, and then those without the largest values."""
        some = as_matrix(X[rows])
        centre = _medians(some) if centred else np.zeros(X.shape[1])
        # Halved, since the difference of two floats can overflow.
        halves = cls(centre / 2, np.ones_like(centre)).apply(some / 2)
        rare = min(X.shape[1] / mass, 1)
        unit = _unit(halves, rare, centred)
        # A feature may be too rare to show in those rows.
        if len(rows) < X.shape[0] and not unit.all():
            low, high = column_range(X)
            unit = np.where(unit > 0, unit, (high / 4 - low / 4) * rare**0.5)
        yield cls(centre, _inverse(unit) / 2)
        for limit in _limits(halves):
            real = np.abs(entries(halves)) <= by_column(halves, limit)
            if real.all():
                continue
            smaller = _unit(with_entries(halves, entries(halves) * real), rare, centred)
            if ((smaller > 0) & (smaller < unit / DISTINCT)).any():
                unit = np.where(smaller > 0, smaller, unit)
                yield cls(centre, _inverse(unit) / 2)

    def apply(self, X: Matrix) -> Matrix:
        """A centred and scaled copy. A value that overflows comes out as infinite or NaN."""
        with np.errstate(over="ignore", invalid="ignore"):
            if isinstance(X, np.ndarray):
                Z = X - self.centre
            else:
                ones = scipy.sparse.csr_array(np.ones((X.shape[0], 1)))
                Z = X - ones @ scipy.sparse.csr_array(self.centre[None])
            np.multiply(entries(Z), by_column(Z, self.factor), out=entries(Z))
        return Z


def _medians(X: Matrix) -> Array:
    """Centring on them leaves a sparse column sparse."""
    if isinstance(X, np.ndarray):
        return np.partition(X.T.copy(), len(X) // 2)[:, len(X) // 2].copy()
    found = np.zeros(X.shape[1])
    common = np.flatnonzero(2 * (X != 0).sum(axis=0) >= X.shape[0])
    found[common] = _medians(X[:, common].toarray())
    return found


def _unit(deviations: Matrix, rare: float, centred: bool) -> Array:
    """The standard deviation, as if each feature were in at least the share `rare` of the rows.

    Otherwise the rare features of a wide table are blown up, and overfitted.
    """
    share = (deviations != 0).sum(axis=0) / deviations.shape[0]
    mean, deviation = column_moments(deviations)
    # Uncentred, a column's mean is part of its size, and a constant one can serve as an intercept.
    size = deviation if centred else np.hypot(mean, deviation)
    return np.asarray(size * np.sqrt(np.maximum(rare / (share + TINY), 1)))


def _limits(deviations: Matrix) -> Iterator[Array]:
    """For each reading, GAP times a quantile of each column's non-zero sizes, to a power of two.

    A row's vote is split among its cells, so a few full rows cannot outvote every rare feature.
    """
    values, n = entries(deviations), deviations.shape[1]
    if not values.any():
        return
    filled = (deviations != 0).sum(axis=1)
    votes = by_row(deviations, 1 / np.maximum(filled, max(np.median(filled), 1))) * (values != 0)
    exponents = np.frexp(values)[1]
    least = exponents.min()
    seen = np.bincount((exponents - least).ravel()) > 0
    present = np.flatnonzero(seen) + least
    places = ((np.cumsum(seen) - 1) * n)[exponents - least] + by_column(deviations, np.arange(n))
    below = np.bincount(places.ravel(), votes.ravel(), len(present) * n).reshape(-1, n).cumsum(0)
    for share in READINGS:
        quantile = present[(below >= share * below[-1]).argmax(axis=0)]
        yield np.ldexp(float(GAP), np.minimum(quantile, 1000))


def _inverse(unit: Array) -> Array:
    return np.divide(1, unit, where=unit > TINY, out=np.zeros_like(unit))
