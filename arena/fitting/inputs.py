"""From new rows, in whatever form, to the matrix that a model was trained on."""

import os
import re
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import scipy

from arena.core.encoding import CATEGORY, Column, Encoding, as_floats
from arena.core.errors import BadInput, listing
from arena.core.matrices import Matrix, as_matrix, dense, entries
from arena.scenarios.files.formats import read_sheet
from arena.scenarios.files.sheet import Hints, Layout, Sheet
from arena.scenarios.kinds import find_column
from arena.scenarios.spellings import respelled


@attrs.frozen
class Inputs:
    """The columns of the training table. One that was a plain matrix has no `encoding`."""

    encoding: Encoding | None
    layout: Layout

    def matrix(self, rows: Any, hints: Hints) -> Matrix:
        place, sheet = Path("the table"), None
        if isinstance(rows, str | os.PathLike):
            used = self._used()
            # A name that is known to stand in the header helps to find it.
            hint = (
                used[0].name if used and self.layout.named and not used[0].name.isdigit() else None
            )
            sheet = self._read(place := Path(rows), attrs.evolve(hints, label=hint))
            rows = (
                self._from_libsvm(sheet.cells)
                if scipy.sparse.issparse(sheet.cells)
                else sheet.cells
            )
        elif hasattr(rows, "to_pandas"):
            rows = rows.to_pandas()
        elif not hasattr(rows, "shape"):
            rows = np.array(rows, dtype=object)
        if len(rows.shape) != 2:
            raise BadInput(f"Give a table with rows and columns; got shape {rows.shape}.")
        if self.encoding is None:
            return self._plain(rows)
        if sheet is None or sheet.labels is not None:
            sheet = _as_sheet(rows)
        else:
            _refuse_footer(sheet, place)
            sheet = attrs.evolve(sheet, decimal=sheet.decimal or self.layout.decimal)
        return self.encoding.apply(self._frame(sheet, place))

    def _read(self, path: Path, hints: Hints) -> Sheet:
        from arena.scenarios.files.vectors import spread_like

        names = self.encoding and [column.name for column in self.encoding.columns]
        return spread_like(read_sheet(path, hints), path, names or range(self.layout.width))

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

    def _frame(self, sheet: Sheet, place: Path) -> Any:
        import pandas as pd

        used, names = self._used(), list(sheet.cells.columns)
        if sheet.named and self.layout.named:
            found = {c.name: _position(c.name, names, place) for c in used}
        else:
            found = self._by_position(len(names))
        rows = sheet.as_written(found[c.name] for c in used if c.kind == CATEGORY).cells
        values = {
            c.name: _typed(
                c, rows.iloc[:, found[c.name]].rename(c.name), sheet.decimal, place
            ).array
            for c in used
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


def _as_sheet(rows: Any) -> Sheet:
    import pandas as pd

    if not isinstance(rows, pd.DataFrame):
        rows = pd.DataFrame(dense(rows) if scipy.sparse.issparse(rows) else rows)
    return Sheet(rows, rows.index, named=not all(isinstance(name, int) for name in rows.columns))


def _refuse_footer(sheet: Sheet, place: Path) -> None:
    """In a training file such a row has no label, and is left out. Here nothing tells."""
    last, first_column = sheet.cells.iloc[-1], sheet.cells.iloc[:, 0]
    word = last.iloc[0]
    if sheet.has_types or not isinstance(word, str) or (first_column == word).sum() > 1:
        return
    if (len(last) > 2 and last.count() == 1) or re.fullmatch(r"(?i)(grand )?totals?:?|sum:?", word):
        raise BadInput(
            f"Line {sheet.lines[-1]} of {place}, {word[:40]!r}, may be a note or a total. "
            "Delete it or, if it is a row of data, give the table as a DataFrame."
        )


def _position(name: str, names: list[Any], place: Path) -> int:
    if names.count(name) > 1:
        raise BadInput(f"There is more than one column named {name!r} in {place}.")
    return find_column(name, names, f"column in {place}", positions=False)


def _typed(column: Column, cells: Any, decimal: str | None, place: Path) -> Any:
    from arena.scenarios.files.cells import as_text, typed

    if column.kind == CATEGORY:
        known = [category for category in column.categories if category is not None]
        return respelled(as_text(cells, known), known, place)
    values = typed(cells, decimal, place)
    try:
        if np.isinf(as_floats(values)).any():
            raise ValueError("one is infinite")
    except (TypeError, ValueError) as error:
        raise BadInput(f"Column {column.name!r} of {place} must hold numbers: {error}.") from error
    return values
