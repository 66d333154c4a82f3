"""A centre and a unit for each column, which a minority of the rows cannot set."""

from typing import Self

import attrs
import numpy as np
import scipy

from arena.core.matrices import (
    Array,
    Matrix,
    as_matrix,
    by_column,
    column_range,
    entries,
    row_norms,
    with_entries,
)

# Units are estimated from this many rows.
DENSE_ROWS, SPARSE_ROWS = 1500, 20_000
# A deviation counts for at most CLIP times that within which BULK of the rows lie.
BULK, CLIP = 0.7, 20
# A column whose deviations differ by this factor has two scales.
GULF = 1e4
# Rows this many times as far out as the median one have no say in the units.
FAR = 4
TINY, HUGE = 1e-280, float(np.finfo(float).max)


@attrs.frozen(eq=False)
class Columns:
    """The centre is the median, which leaves a sparse column sparse.

    The unit is the root mean square of the deviations that are not 0. Unlike the median deviation
    it exists for a one-hot column, and unlike the standard one it does not blow a rare feature up.
    """

    centre: Array
    factor: Array
    """One over the unit, or 0 for a constant column."""

    @classmethod
    def of(cls, X: Matrix, rows: Array, centred: bool) -> Self:
        """From the first of these rows, which come in random order."""
        enough = DENSE_ROWS if isinstance(X, np.ndarray) else SPARSE_ROWS
        some = as_matrix(X[np.sort(rows[:enough])])
        centre = _quantile(some, 0.5) if centred else np.zeros(X.shape[1])
        deviations = abs(cls(centre, np.ones_like(centre)).apply(some))
        bulk = np.minimum(_bulk(deviations), HUGE / CLIP)
        limits = by_column(deviations, np.where(bulk > 0, CLIP * bulk, HUGE))
        np.minimum(entries(deviations), limits, out=entries(deviations))
        unit = _root_mean_square(deviations)
        lengths = row_norms(cls(0 * centre, _inverse(unit)).apply(deviations))
        if (far := lengths > FAR * np.median(lengths)).any():
            nearer = _root_mean_square(deviations[np.flatnonzero(~far)])
            unit = np.where(nearer > 0, nearer, unit)
        # A feature may be too rare to show in those rows.
        if len(rows) > enough and not unit.all():
            low, high = column_range(X)
            unit = np.where(unit > 0, unit, high / 2 - low / 2)
        return cls(centre, _inverse(unit))

    def apply(self, X: Matrix) -> Matrix:
        """A centred and scaled copy. A value that overflows comes out as infinite or NaN."""
        return self.apply_in_place(X.astype(float))

    def apply_in_place(self, X: Matrix) -> Matrix:
        with np.errstate(over="ignore", invalid="ignore"):
            if self.centre.any():
                X -= _in_every_row(X, self.centre)
            np.multiply(entries(X), by_column(X, self.factor), out=entries(X))
        return X


def _in_every_row(X: Matrix, row: Array) -> Matrix:
    if isinstance(X, np.ndarray):
        return row
    return scipy.sparse.csr_array(np.ones((X.shape[0], 1))) @ scipy.sparse.csr_array(row[None])


def _bulk(deviations: Matrix) -> Array:
    """A deviation that is ordinary in each column, or 0 if any might be.

    Poison can supply most of a rare feature's values. If those then come in two scales, nothing
    tells which is real, and the one nearer 1 is taken.
    """
    bulk, largest = _quantile(deviations, BULK), column_range(deviations)[1]
    doubtful = np.flatnonzero((bulk == 0) & (largest > GULF**0.5))
    if doubtful.size == 0:
        return bulk
    rare = scipy.sparse.csc_array(deviations[:, doubtful])
    counts = np.diff(rare.indptr)
    ordered = rare.data[np.lexsort([rare.data, np.repeat(doubtful, counts)])]
    small, large = ordered[rare.indptr[:-1] + counts // 5], largest[doubtful]
    bulk[doubtful] = np.where((small < large / GULF) & (small > 1 / large), small, 0)
    return bulk


def _quantile(X: Matrix, share: float) -> Array:
    rank = int(share * X.shape[0])
    if isinstance(X, np.ndarray):
        return np.partition(X.T.copy(), rank)[:, rank].copy()
    found = np.zeros(X.shape[1])
    common = np.flatnonzero((X != 0).sum(axis=0) >= min(rank + 1, X.shape[0] - rank))
    found[common] = _quantile(X[:, common].toarray(), share)
    return found


def _root_mean_square(deviations: Matrix) -> Array:
    largest = np.maximum(column_range(deviations)[1], TINY)
    squares = with_entries(deviations, (entries(deviations) / by_column(deviations, largest)) ** 2)
    counts = np.maximum((deviations != 0).sum(axis=0), 1)
    return np.asarray(largest * np.sqrt(squares.sum(axis=0) / counts))


def _inverse(unit: Array) -> Array:
    return np.divide(1, unit, where=unit > TINY, out=np.zeros_like(unit))
