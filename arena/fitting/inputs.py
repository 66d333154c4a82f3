"""From new rows, in whatever form, to the matrix that a model was trained on."""

import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from arena.core.encoding import CATEGORY, Column, Encoding, as_floats
from arena.core.errors import BadInput, listing
from arena.core.matrices import Matrix, as_matrix, dense, entries
from arena.scenarios.files.formats import read_sheet
from arena.scenarios.files.sheet import Hints, Layout
from arena.scenarios.kinds import find_column


@attrs.frozen
class Inputs:
    """The columns of the training table. One that was a plain matrix has no `encoding`."""

    encoding: Encoding | None
    layout: Layout

    def matrix(self, rows: Any, hints: Hints) -> Matrix:
        place, decimal = Path("the table"), None
        named = not all(isinstance(name, int) for name in getattr(rows, "columns", ()))
        if isinstance(rows, str | os.PathLike):
            used = self._used()
            # A name that is known to stand in the header helps to find it.
            hint = (
                used[0].name if used and self.layout.named and not used[0].name.isdigit() else None
            )
            sheet = read_sheet(place := Path(rows), attrs.evolve(hints, label=hint))
            rows, decimal = sheet.cells, sheet.decimal or self.layout.decimal
            named = sheet.labels is None and sheet.named
            if sheet.labels is None:
                rows = rows.set_axis(sheet.lines)
            elif sparse.issparse(rows):
                rows = self._from_libsvm(rows)
        elif hasattr(rows, "to_pandas"):
            rows = rows.to_pandas()
        elif not hasattr(rows, "shape"):
            rows = np.array(rows, dtype=object)
        if len(rows.shape) != 2:
            raise BadInput(f"Give a table with rows and columns; got shape {rows.shape}.")
        if self.encoding is None:
            return self._plain(rows)
        return self.encoding.apply(self._frame(rows, named, decimal, place))

    def _used(self) -> list[Column]:
        return [column for column, _, _ in self.encoding.layout()] if self.encoding else []

    def _from_libsvm(self, X: Any) -> Any:
        """Such a file does not say how wide it is, and a feature that is new has no weight."""
        X = X[:, self.layout.first_index :]
        X.resize(X.shape[0], self.layout.width - (self.layout.label is not None))
        return X

    def _plain(self, rows: Any) -> Matrix:
        if rows.shape[1] != self.layout.width:
            raise BadInput(f"The model takes {self.layout.width:,} columns; got {rows.shape[1]:,}.")
        try:
            X = as_matrix(rows)
        except (TypeError, ValueError) as error:
            raise BadInput(f"The model takes only numbers: {error}.") from error
        if not np.isfinite(entries(X)).all():
            raise BadInput("The model takes no missing or infinite values.")
        return X

    def _frame(self, rows: Any, named: bool, decimal: str | None, place: Path) -> Any:
        import pandas as pd

        if not isinstance(rows, pd.DataFrame):
            rows = pd.DataFrame(dense(rows) if sparse.issparse(rows) else rows)
        if named and self.layout.named:
            names = list(rows.columns)
            found = {c.name: _position(c.name, names, place) for c in self._used()}
        else:
            found = self._by_position(rows.shape[1])
        values = {
            c.name: _typed(c, rows.iloc[:, found[c.name]].rename(c.name), decimal, place).array
            for c in self._used()
        }
        return pd.DataFrame(values, copy=False)

    def _by_position(self, count: int) -> dict[Any, int]:
        """The features alone, or laid out as in the training file, with its label or without."""
        assert self.encoding is not None
        names = [column.name for column in self.encoding.columns]
        whole = self.layout.spread(names)
        unlabelled = [name for place, name in enumerate(whole) if place != self.layout.label]
        for order in names, unlabelled, whole, [column.name for column in self._used()]:
            if len(order) == count:
                return {name: position for position, name in enumerate(order)}
        raise BadInput(f"The model takes {len(names):,} columns ({listing(names)}); got {count:,}.")


def _position(name: str, names: list[Any], place: Path) -> int:
    if names.count(name) > 1:
        raise BadInput(f"There is more than one column named {name!r} in {place}.")
    return find_column(name, names, f"column in {place}", positions=False)


def _typed(column: Column, cells: Any, decimal: str | None, place: Path) -> Any:
    from arena.scenarios.files.cells import as_categories, typed

    if column.kind == CATEGORY:
        return as_categories(cells, column.categories)
    values = typed(cells, decimal, place)
    try:
        if np.isinf(as_floats(values)).any():
            raise ValueError("one is infinite")
    except (TypeError, ValueError) as error:
        raise BadInput(f"Column {column.name!r} of {place} must hold numbers: {error}.") from error
    return values
