"""Where poison may lie."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.matrices import (
    Array,
    Indices,
    Mask,
    Matrix,
    as_matrix,
    column_range,
    dense,
    entries,
    sealed,
    with_columns,
    with_entries,
)
from arena.scenarios.ranges import Ranges
from arena.scenarios.structure import Gap, Lock, OneHot


def _bounds(values: Any) -> Array:
    return sealed(np.array(values, dtype=np.float64))


def _flags(values: Any) -> Mask:
    return sealed(np.array(values, dtype=bool))


def _groups(groups: Any) -> tuple[Indices, ...]:
    return tuple(sealed(np.array(group, dtype=np.intp)) for group in groups)


@attrs.frozen(kw_only=True)
class Domain:
    """The finite rows within `radius` of the origin and between `low` and `high`.

    `whole` demands whole numbers. It, `locked` and the two bounds take one value, or one for each
    column. Each of `groups` lists the one-hot columns of a category. The `locked` columns together
    hold a row of `anchors`, which a table fills in with its training rows' values. Bounds and the
    radius measure the other columns alone. `gaps` holds a column, its flag and its fill for each
    number that may be missing.
    """

    radius: float | None = attrs.field(default=None, validator=Number(above=0, optional=True))
    low: Array = attrs.field(default=-np.inf, converter=_bounds, eq=np.ndarray.tobytes)
    high: Array = attrs.field(default=np.inf, converter=_bounds, eq=np.ndarray.tobytes)
    whole: Mask = attrs.field(default=False, converter=_flags, eq=np.ndarray.tobytes)
    groups: tuple[Indices, ...] = attrs.field(
        default=(), converter=_groups, eq=lambda groups: tuple(map(tuple, groups))
    )
    locked: Mask = attrs.field(default=False, converter=_flags, eq=np.ndarray.tobytes)
    anchors: Array = attrs.field(default=(), converter=_bounds, eq=np.ndarray.tobytes, repr=False)
    gaps: tuple[tuple[int, int, float], ...] = ()

    def __attrs_post_init__(self) -> None:
        shapes = {part.shape for part in (self.low, self.high, self.whole, self.locked)} - {()}
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise BadInput("low, high, whole and locked take one value, or one for each column.")
        members = [int(column) for group in self.groups for column in group.ravel()]
        lists = all(group.ndim == 1 and group.size for group in self.groups)
        if not lists or len(set(members)) < len(members) or min(members, default=0) < 0:
            raise BadInput("groups must be lists of column numbers, with no column in two.")
        if not np.all((self._limits[0] <= self._limits[1]) | self.locked):
            raise BadInput("The domain is empty: in some column no value lies from low to high.")

    @classmethod
    def observed(cls, X: Matrix) -> "Domain":
        """Each column's range in X, whole where the column is whole."""
        low, high = column_range(X)
        fractions = with_entries(X, entries(X) != np.rint(entries(X))).sum(axis=0)
        return cls(low=low, high=high, whole=fractions == 0)

    @property
    def bounded(self) -> bool:
        return self.radius is not None or bool(np.isfinite(self._limits).all())

    def within(self, radius: float | None, box: float | None) -> "Domain":
        """The part of this domain that is also within a norm and a bound on each coordinate."""
        if radius is None and box is None:
            return self
        side = np.inf if box is None else box
        radii = [r for r in (radius, self.radius) if r is not None]
        low, high = np.maximum(self.low, -side), np.minimum(self.high, side)
        return attrs.evolve(self, radius=min(radii, default=None), low=low, high=high)

    def check_width(self, dim: int) -> None:
        """Refuse a domain that holds no row of `dim` columns."""
        self._rules(dim)

    def contains(self, X: Any) -> Any:
        """Whether a row is inside; for a matrix, a mask of the rows that are."""
        if np.ndim(X) == 1:
            return bool(self.contains(np.reshape(X, (1, -1)))[0])
        return ~np.any(list(self.breaches(X).values()), axis=0)

    def breaches(self, X: Any) -> dict[str, Mask]:
        """For each rule of the domain, a mask of the rows that break it."""
        X = as_matrix(X)
        ranges, ties, tied, gaps = self._rules(X.shape[1])
        rows = ranges.breaches(with_columns(X, tied, np.zeros((X.shape[0], len(tied)))))
        for tie in (*ties, *gaps):
            rows[tie.rule] = rows.get(tie.rule, False) | tie.broken(X)
        return rows

    def project(self, X: Any, rng: np.random.Generator | None = None) -> Matrix:
        """Bring a row or a matrix inside. Rows inside stay as they are.

        Numbers are rounded, clipped, then shrunk; a category takes its largest value; locked
        columns take a real row's. With `rng`, rounding is at random and keeps each value's mean.
        """
        if np.ndim(X) == 1:
            return self.project(np.reshape(X, (1, -1)), rng)[0]
        X = as_matrix(X)
        ranges, ties, tied, gaps = self._rules(X.shape[1])
        inside = ranges.project(X, rng)
        if ties:
            inside = with_columns(inside, tied, np.hstack([tie.mended(X, rng) for tie in ties]))
        if gaps:
            flags = np.array([gap.columns[1] for gap in gaps])
            broken = np.column_stack([gap.broken(inside) for gap in gaps])
            inside = with_columns(inside, flags, np.where(broken, 0.0, dense(inside[:, flags])))
        return as_matrix(inside)

    @cached_property
    def _limits(self) -> tuple[Array, Array]:
        low = np.where(self.whole, np.ceil(self.low), self.low)
        return low, np.where(self.whole, np.floor(self.high), self.high)

    @cached_property
    def _rules_by_width(self) -> dict[int, tuple[Ranges, list[OneHot | Lock], Indices, list[Gap]]]:
        return {}

    def _rules(self, dim: int) -> tuple[Ranges, list[OneHot | Lock], Indices, list[Gap]]:
        """Worked out once, since optimising attacks project in their inner loops."""
        if dim not in self._rules_by_width:
            width = np.broadcast(self.low, self.high, self.whole, self.locked).shape
            if width not in ((), (dim,)):
                raise BadInput(f"The domain has {width[0]} columns, but the rows have {dim}.")
            if any(group.max() >= dim for group in self.groups):
                raise BadInput(f"The domain has a group beyond the rows' {dim} columns.")
            locked = np.broadcast_to(self.locked, dim)
            ties = self._ties(locked)
            tied = np.concatenate([np.arange(0), *(tie.columns for tie in ties)])
            free = ~np.isin(np.arange(dim), tied) if ties else True
            low, high = (np.where(free, limit, 0.0) for limit in self._limits)
            ranges = Ranges(low, high, self.whole & free, self.radius or np.inf)
            ranges.check(dim)
            gaps = [Gap(np.array(pair), fill) for *pair, fill in self.gaps if not locked[pair[0]]]
            self._rules_by_width[dim] = ranges, ties, tied, gaps
        return self._rules_by_width[dim]

    def _ties(self, locked: Mask) -> list[OneHot | Lock]:
        if any(locked[group].any() != locked[group].all() for group in self.groups):
            raise BadInput("Lock all of a group's columns, or none of them.")
        free = [group for group in self.groups if not locked[group[0]]]
        groups = [OneHot(free)] if free else []
        if not locked.any():
            return [*groups]
        if self.anchors.shape[1:] != (locked.sum(),):
            raise BadInput("anchors must hold rows of values for the locked columns.")
        return [*groups, Lock(np.flatnonzero(locked), self.anchors)]
