"""From a user's columns to a matrix of floats, and back."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import attrs
import numpy as np

from arena.core.matrices import Array, Indices

NUMBER, CATEGORY = "number", "category"


@attrs.frozen
class Column:
    """A `number`, a `category`, or another kind, such as `identifier`, that the matrix leaves out.

    A missing number becomes `fill`. If the column is `flagged`, a column of 0 and 1 says where.
    Among the `categories`, None stands for a missing value.
    """

    name: Any
    kind: str
    categories: tuple[Any, ...] = attrs.field(default=(), converter=tuple)
    fill: float = 0.0
    flagged: bool = False

    @classmethod
    def fit(cls, values: Any, kind: str) -> Self:
        if kind == CATEGORY:
            # In order of appearance, so that renaming a category changes no result.
            distinct = values.drop_duplicates().astype(object)
            found = distinct.where(distinct.notna(), None).tolist()
            return cls(values.name, kind, tuple(dict.fromkeys(found)))
        if kind != NUMBER:
            return cls(values.name, kind)
        numbers = as_floats(values)
        known = numbers[~np.isnan(numbers)]
        # A value that occurs, so that a whole column stays whole.
        median = float(np.quantile(known, 0.5, method="lower")) if known.size else 0.0
        return cls(values.name, kind, fill=median, flagged=known.size < numbers.size)

    @property
    def width(self) -> int:
        return 1 if self.kind == NUMBER else len(self.categories)

    def codes(self, values: Any) -> Indices:
        """Each value's place among the categories, or −1."""
        codes, distinct = values.factorize()
        places = {category: place for place, category in enumerate(self.categories)}
        return np.take([places.get(value, -1) for value in [*distinct, None]], np.asarray(codes))


@attrs.frozen
class Encoding:
    """Plain data: `Encoding.from_dict` undoes `attrs.asdict`, by way of JSON if need be.

    The matrix has the columns in their order, each category one-hot, and then the flags.
    """

    columns: tuple[Column, ...]

    @classmethod
    def fit(cls, frame: Any, kinds: Mapping[Any, str]) -> Self:
        return cls(tuple(Column.fit(frame[name], kind) for name, kind in kinds.items()))

    @classmethod
    def from_dict(cls, written: Mapping[str, Any]) -> Self:
        return cls(tuple(Column(**column) for column in written["columns"]))

    @property
    def dim(self) -> int:
        return sum(column.width + column.flagged for column in self.columns)

    def layout(self) -> Iterator[tuple[Column, slice, int | None]]:
        """Each column that the matrix holds, with its places there and that of its flag."""
        start, flag = 0, sum(column.width for column in self.columns)
        for column in self.columns:
            if column.width:
                yield column, slice(start, start + column.width), flag if column.flagged else None
            start, flag = start + column.width, flag + column.flagged

    def apply(self, frame: Any) -> Array:
        """The matrix for these rows. A category that is new is 0 in all of its group."""
        X = np.zeros((len(frame), self.dim), order="F")
        for column, places, flag in self.layout():
            if column.kind == CATEGORY:
                X[:, places] = column.codes(frame[column.name])[:, None] == np.arange(column.width)
                continue
            numbers = as_floats(frame[column.name])
            X[:, places.start] = np.where(np.isnan(numbers), column.fill, numbers)
            if flag is not None:
                X[:, flag] = np.isnan(numbers)
        return np.ascontiguousarray(X)

    def undo(self, X: Array) -> dict[Any, Any]:
        """The values of each column that the matrix holds."""
        values = {}
        for column, places, flag in self.layout():
            if column.kind == CATEGORY:
                categories = np.fromiter(
                    (np.nan if c is None else c for c in column.categories), "O"
                )
                values[column.name] = categories[X[:, places].argmax(axis=1)]
            else:
                missing = flag is not None and X[:, flag] > 0.5
                values[column.name] = np.where(missing, np.nan, X[:, places.start])
        return values


def as_floats(values: Any) -> Array:
    numbers: Array = values.to_numpy(dtype=np.float64, na_value=np.nan)
    return numbers
