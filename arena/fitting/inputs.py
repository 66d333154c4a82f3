"""From new rows, in whatever form, to the matrix that a model was trained on."""

import os
import re
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import scipy

from arena.core.encoding import CATEGORY, Column, Encoding
from arena.core.errors import BadInput, TableWarning, listing
from arena.core.matrices import Array, Mask, Matrix, as_matrix, dense, entries
from arena.scenarios.files.formats import read_sheet
from arena.scenarios.files.sheet import Hints, Layout, Sheet
from arena.scenarios.kinds import find_columns
from arena.scenarios.rows import as_table
from arena.scenarios.spellings import respelled


@attrs.frozen
class Inputs:
    """The columns of the training table. One that was a plain matrix has no `encoding`.

    `durations` names the columns whose numbers are seconds.
    """

    encoding: Encoding | None
    layout: Layout
    durations: tuple[str, ...] = ()

    def matrix(self, rows: Any, hints: Hints) -> Matrix:
        from arena.scenarios.files.vectors import spread_like

        if isinstance(rows, str | os.PathLike):
            sheet = self._read(place := Path(rows), hints)
        else:
            place, sheet = Path("the table"), self._in_memory(as_table(rows))
        if hasattr(sheet.cells, "columns"):
            names = self.encoding and [column.name for column in self.encoding.columns]
            sheet = spread_like(sheet, place, names or range(self.layout.width))
        if self.encoding is None:
            return self._plain(sheet.cells, place)
        decimal = hints.decimal or sheet.decimal or self.layout.decimal
        frame = self._frame(attrs.evolve(sheet, decimal=decimal), place)
        X = self.encoding.apply(frame)
        _check_columns(self.encoding, X, frame.notna().to_numpy(bool), place)
        return X

    def _read(self, path: Path, hints: Hints) -> Sheet:
        names = [column.name for column in self._used() if self.layout.named]
        # A name that is known to stand in the header helps to find it, and its sheet.
        hint = next((name for name in names if not name.isdigit()), None)
        sheet = read_sheet(path, attrs.evolve(hints, label=hint, features=names))
        if scipy.sparse.issparse(sheet.cells):
            return self._in_memory(self._from_libsvm(sheet.cells))
        if sheet.labels is not None:
            return self._in_memory(sheet.cells)
        _refuse_footer(sheet, path)
        for note in sheet.notes:
            # What was skipped gets no answer, and a row of dashes may have been meant as data.
            warnings.warn(f"{path}: {note}", TableWarning, stacklevel=4)
        return sheet

    def _in_memory(self, rows: Any) -> Sheet:
        import pandas as pd

        if len(rows.shape) != 2:
            raise BadInput(f"Give a table with rows and columns; got shape {rows.shape}.")
        lines = pd.RangeIndex(rows.shape[0])
        if not isinstance(rows, pd.DataFrame):
            if self.encoding is not None or rows.dtype.kind not in "biuf":
                rows = pd.DataFrame(dense(rows))
            return Sheet(rows, lines, named=False)
        return Sheet(rows.set_axis(lines), lines, named=self._are_names(rows.columns.tolist()))

    def _are_names(self, columns: list[Any]) -> bool:
        """Numbers such as 2019 may be names, but pandas also numbers columns that have none."""
        if not all(isinstance(column, int) for column in columns):
            return True
        wanted, found = {column.name for column in self._used()}, set(map(str, columns))
        return wanted <= found or (columns != list(range(len(columns))) and bool(wanted & found))

    def _used(self) -> list[Column]:
        return [column for column, _, _ in self.encoding.layout()] if self.encoding else []

    def _from_libsvm(self, X: Any) -> Any:
        """Such a file does not say how wide it is, and a feature that is new has no weight."""
        X = X[:, self.layout.first_index :]
        X.resize(X.shape[0], self.layout.width - (self.layout.label is not None))
        return X

    def _plain(self, rows: Any, place: Path) -> Matrix:
        from arena.scenarios.columns import as_numbers, replaced

        if rows.shape[1] != self.layout.width:
            raise BadInput(f"The model takes {self.layout.width:,} columns; got {rows.shape[1]:,}.")
        if hasattr(rows, "columns"):
            rows = rows.set_axis(range(rows.shape[1]), axis=1)
            others = (j for j, dtype in enumerate(rows.dtypes) if dtype.kind not in "biuf")
            rows = replaced(rows, {j: as_numbers(rows[j], False, None, place) for j in others})
        try:
            X = as_matrix(rows)
        except (TypeError, ValueError) as error:
            raise BadInput(f"The model takes only numbers: {error}.") from error
        if not np.isfinite(entries(X)).all():
            raise BadInput("The model takes no missing or infinite values.")
        return X

    def _frame(self, sheet: Sheet, place: Path) -> Any:
        """The columns that the model reads, with numbers and spellings as in the training rows."""
        from arena.scenarios.columns import as_numbers, replaced

        used, found = self._used(), sheet.cells.columns.tolist()
        names = [column.name for column in used]
        if sheet.named and self.layout.named:
            positions = find_columns(names, found, f"column in {place}", positions=False)
        else:
            positions = self._by_position(len(found), sheet.empty_at_end)
        sheet = sheet.selected(positions, names)
        frame = sheet.as_written(j for j, c in enumerate(used) if c.kind == CATEGORY).cells
        changed, durations = {}, set(self.durations)
        for column, dtype in zip(used, frame.dtypes, strict=True):
            name = column.name
            if column.kind == CATEGORY:
                changed[name] = _as_categories(frame[name], column, place)
            elif name in durations or dtype.kind not in "biuf":
                changed[name] = as_numbers(frame[name], name in durations, sheet.decimal, place)
        return replaced(frame, changed)

    def _by_position(self, count: int, empty_at_end: int) -> list[int]:
        """The features alone, or laid out as in the training file, with its label or without."""
        assert self.encoding is not None
        names, used = [column.name for column in self.encoding.columns], self._used()
        whole = self.layout.spread(names)
        unlabelled = [name for place, name in enumerate(whole) if place != self.layout.label]
        by_width = {}
        for order in [column.name for column in used], whole, unlabelled, names:
            places = {name: position for position, name in enumerate(order)}
            by_width[len(order)] = [places[column.name] for column in used]
        if count not in by_width:
            raise BadInput(
                f"The model takes {len(names):,} columns ({listing(names)}); got {count:,}."
            )
        for width in range(count + 1, count + empty_at_end + 1):
            if by_width.get(width, by_width[count]) != by_width[count]:
                raise BadInput(
                    f"Every line ends in a separator, so the rows may have {count} columns, or "
                    f"{width} with the last empty. Add a header, or remove those separators."
                )
        return by_width[count]


def _check_columns(encoding: Encoding, X: Array, present: Mask, place: Path) -> None:
    """Refuse infinite values, and warn of columns that tell the model nothing in any row."""
    faults: dict[str, list[str]] = defaultdict(list)
    for j, (column, places, _) in enumerate(encoding.layout() if len(X) else ()):
        values = X[present[:, j], places]
        if np.isinf(values).any():
            raise BadInput(f"Column {column.name!r} of {place} has an infinite value.")
        if not len(values):
            faults["are empty"].append(column.name)
        elif column.kind == CATEGORY and not values.any():
            faults["hold only unseen categories"].append(column.name)
    for fault, names in faults.items():
        message = f"These columns of {place} {fault}: {listing(names)}."
        warnings.warn(message, TableWarning, stacklevel=4)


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


def _as_categories(cells: Any, column: Column, place: Path) -> Any:
    from arena.scenarios.files.cells import as_text

    known = [category for category in column.categories if category is not None]
    text = cells.astype("str") if cells.dtype.kind in "biu" else cells
    if text.dtype == "str" and set(text.array.dropna().unique().tolist()).issubset(known):
        return text
    return respelled(as_text(cells, known), known, place)
