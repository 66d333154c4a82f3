"""Where poison may lie."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.matrices import (
    Array,
    Mask,
    Matrix,
    as_matrix,
    by_column,
    by_row,
    column_range,
    entries,
    row_norms,
    sealed,
    with_entries,
)

# A vector that was scaled to the radius can exceed it in its last bits.
_ROUNDING = 1 + 1e-9


def _bounds(values: Any) -> Array:
    return sealed(np.array(values, dtype=np.float64))


def _flags(values: Any) -> Mask:
    return sealed(np.array(values, dtype=bool))


@attrs.frozen(kw_only=True)
class Domain:
    """The finite rows within `radius` of the origin and between `low` and `high`.

    `whole` demands whole numbers. It and the two bounds take one value, or one for each column.
    """

    radius: float | None = attrs.field(default=None, validator=Number(above=0, optional=True))
    low: Array = attrs.field(default=-np.inf, converter=_bounds, eq=np.ndarray.tobytes)
    high: Array = attrs.field(default=np.inf, converter=_bounds, eq=np.ndarray.tobytes)
    whole: Mask = attrs.field(default=False, converter=_flags, eq=np.ndarray.tobytes)

    def __attrs_post_init__(self) -> None:
        shapes = {part.shape for part in (self.low, self.high, self.whole)} - {()}
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise BadInput("low, high and whole each take one value, or one for each column.")
        low, high = self._limits()
        if not (low <= high).all():
            raise BadInput("The domain is empty: in some column no value lies from low to high.")

    @classmethod
    def observed(cls, X: Matrix) -> "Domain":
        """Each column's range in X, whole where the column is whole."""
        low, high = column_range(X)
        fractions = with_entries(X, entries(X) != np.rint(entries(X))).sum(axis=0)
        return cls(low=low, high=high, whole=fractions == 0)

    @property
    def bounded(self) -> bool:
        return self.radius is not None or bool(np.isfinite(self._limits()).all())

    def within(self, radius: float | None, box: float | None) -> "Domain":
        """The part of this domain that is also within a norm and a bound on each coordinate."""
        if radius is None and box is None:
            return self
        side = np.inf if box is None else box
        radii = [r for r in (radius, self.radius) if r is not None]
        low, high = np.maximum(self.low, -side), np.minimum(self.high, side)
        return Domain(radius=min(radii, default=None), low=low, high=high, whole=self.whole)

    def check_width(self, dim: int) -> None:
        """Refuse a domain that holds no row of `dim` columns."""
        width = np.broadcast(self.low, self.high, self.whole).shape
        if width not in ((), (dim,)):
            raise BadInput(f"The domain has {width[0]} columns, but the rows have {dim}.")
        if self.radius is not None and row_norms(self._shortest(dim)[None])[0] > self.radius:
            raise BadInput(
                f"The domain is empty: no row within the columns' ranges has a norm of at most "
                f"{self.radius:g}."
            )

    def contains(self, X: Any) -> Any:
        """Whether a row is inside; for a matrix, a mask of the rows that are."""
        if np.ndim(X) == 1:
            return bool(self.contains(np.reshape(X, (1, -1)))[0])
        return ~np.any(list(self.breaches(X).values()), axis=0)

    def breaches(self, X: Any) -> dict[str, Mask]:
        """For each rule of the domain, a mask of the rows that break it."""
        X = self._spelled_out(X)
        values = entries(X)
        low, high, whole = (by_column(X, part) for part in (self.low, self.high, self.whole))
        faults = {
            "a value is NaN or infinite": ~np.isfinite(values),
            "a value is outside its column's range": (values < low) | (values > high),
            "a value is not a whole number": whole & (values != np.rint(values)),
        }
        rows = {rule: with_entries(X, fault).sum(axis=1) > 0 for rule, fault in faults.items()}
        if self.radius is not None:
            rows[f"the norm is above {self.radius:g}"] = row_norms(X) > self.radius * _ROUNDING
        return rows

    def project(self, X: Any, rng: np.random.Generator | None = None) -> Matrix:
        """Bring a row or a matrix inside: round, clip, then shrink. Rows inside stay as they are.

        With `rng`, rounding is at random and keeps each value's mean.
        """
        if np.ndim(X) == 1:
            return self.project(np.reshape(X, (1, -1)), rng)[0]
        X = self._spelled_out(X)
        values, whole = entries(X), by_column(X, self.whole)
        if whole.any():
            dither = 0 if rng is None else rng.uniform(-0.499, 0.499, values.shape)
            values = np.where(whole, np.rint(values + dither), values)
        values = np.clip(values, *(by_column(X, limit) for limit in self._limits()))
        if self.radius is not None:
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
        return as_matrix(with_entries(X, values + 0.0))

    def _limits(self) -> tuple[Array, Array]:
        low = np.where(self.whole, np.ceil(self.low), self.low)
        return low, np.where(self.whole, np.floor(self.high), self.high)

    def _shortest(self, dim: int) -> Array:
        return np.clip(np.zeros(dim), *self._limits())

    def _spelled_out(self, X: Any) -> Matrix:
        """X, with stored entries in every column whose range leaves out 0."""
        X = as_matrix(X)
        self.check_width(X.shape[1])
        if isinstance(X, np.ndarray):
            return X
        m, columns, given = X.shape[0], np.flatnonzero(self._shortest(X.shape[1])), X.tocoo()
        rows = np.append(given.row, np.repeat(np.arange(m), len(columns)))
        places = rows, np.append(given.col, np.tile(columns, m))
        return sparse.csr_array(
            (np.append(given.data, np.zeros(m * len(columns))), places), X.shape
        )
