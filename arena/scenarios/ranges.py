"""The rules of a domain for plain numbers: ranges, whole numbers and a norm."""

import attrs
import numpy as np
import scipy

from arena.core.errors import BadInput
from arena.core.matrices import (
    Array,
    Mask,
    Matrix,
    by_column,
    by_row,
    entries,
    row_norms,
    with_entries,
)

# A vector that was scaled to the radius can exceed it in its last bits.
_ROUNDING = 1 + 1e-9


@attrs.frozen(eq=False)
class Ranges:
    """`low` and `high` are themselves whole where the column is. `radius` may be infinite."""

    low: Array
    high: Array
    whole: Mask
    radius: float

    def check(self, dim: int) -> None:
        if self.radius < np.inf and row_norms(self._shortest(dim)[None])[0] > self.radius:
            raise BadInput(
                "The domain is empty: no row within the columns' ranges has a norm of at most "
                f"{self.radius:g}."
            )

    def breaches(self, X: Matrix) -> dict[str, Mask]:
        X = self._spelled_out(X)
        values = entries(X)
        low, high, whole = (by_column(X, part) for part in (self.low, self.high, self.whole))
        faults = {
            "a value is NaN or infinite": ~np.isfinite(values),
            "a value is outside its column's range": (values < low) | (values > high),
            "a value is not a whole number": whole & (values != np.rint(values)),
        }
        rows = {rule: with_entries(X, fault).sum(axis=1) > 0 for rule, fault in faults.items()}
        if self.radius < np.inf:
            rows[f"the norm is above {self.radius:g}"] = row_norms(X) > self.radius * _ROUNDING
        return rows

    def project(self, X: Matrix, rng: np.random.Generator | None) -> Matrix:
        """Round, clip, then shrink."""
        X = self._spelled_out(X)
        values, whole = entries(X), by_column(X, self.whole)
        if whole.any():
            dither = 0 if rng is None else rng.uniform(-0.499, 0.499, values.shape)
            values = np.where(whole, np.rint(values + dither), values)
        values = np.clip(values, by_column(X, self.low), by_column(X, self.high))
        if self.radius < np.inf:
            norms = row_norms(with_entries(X, values))
            # Both ends of the way to the shortest row are in range, so all of it is.
            shortest = self._shortest(X.shape[1])
            least, long = row_norms(shortest[None])[0], norms > self.radius * _ROUNDING
            kept = np.divide(
                self.radius - least, norms - least, where=long, out=np.ones_like(norms)
            )
            start = by_column(X, shortest)
            step = (values - start) * by_row(X, kept)
            shrunk = start + np.where(whole, np.trunc(step), step)
            values = np.where(by_row(X, kept) < 1, shrunk, values)
        # Adding 0 turns −0.0, which would mark a row as rounded, into 0.0.
        return with_entries(X, values + 0.0)

    def _shortest(self, dim: int) -> Array:
        return np.clip(np.zeros(dim), self.low, self.high)

    def _spelled_out(self, X: Matrix) -> Matrix:
        """X, with stored entries in every column whose range leaves out 0."""
        if isinstance(X, np.ndarray):
            return X
        m, columns, given = X.shape[0], np.flatnonzero(self._shortest(X.shape[1])), X.tocoo()
        rows = np.append(given.row, np.repeat(np.arange(m), len(columns)))
        places = rows, np.append(given.col, np.tile(columns, m))
        return scipy.sparse.csr_array(
            (np.append(given.data, np.zeros(m * len(columns))), places), X.shape
        )
