"""From the cells below a header to a sheet, for text files and workbooks alike."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from arena.core.errors import BadInput, TableWarning, listing
from arena.core.text import counted
from arena.scenarios.files.cells import as_text
from arena.scenarios.files.header import Header
from arena.scenarios.files.sheet import Sheet


def sheet_of(grid: Any, header: Header, decimal: str | None, path: Path) -> Sheet:
    """The grid's columns are numbered from 0, and its index holds line numbers."""
    blank = _rows_where(grid, lambda cells: cells.isna() & (not header.keeps_empty))
    repeats = _rows_where(grid.iloc[:, : len(header.names)], _repeating(header))
    if blank.size or repeats.size:
        grid = grid.iloc[np.delete(np.arange(len(grid)), np.append(blank, repeats))]
    if grid.empty:
        raise BadInput(f"{path} has a header but no rows.")
    notes = [f"Skipped {counted(header.title, 'row')} above the table."] * bool(header.title)
    notes += [f"Skipped {counted(header.trim, 'row')} below the header."] * bool(header.trim)
    written = as_text(pd.Series(header.names, dtype="str"))
    names = {j: name for j, name in enumerate(written.fillna(pd.Series(header.names))) if name}
    nameless = grid[grid.columns.difference(list(names))].dropna(axis=1, how="all")
    for position in nameless:
        cells = grid[position].dropna()
        fractions = cells.dtype.kind == "f" and (cells % 1 != 0).any()
        if position > min(names) or fractions:
            raise BadInput(
                f"Line {cells.index[0]} of {path} has a value in column {position}, counting from "
                f"0, which {'has no name in the header' if header.present else 'other rows lack'}."
            )
    notes += ["Skipped the row names."] * (not nameless.empty)
    width = len(names)
    if not header.present:
        # Separators at the ends of the lines make no columns.
        while grid[max(names)].isna().all():
            del names[max(names)]
    cells = grid[list(names)].set_axis(list(names.values()), axis=1)
    sheet = Sheet(cells, grid.index, named=header.present, decimal=decimal, notes=tuple(notes))
    return attrs.evolve(sheet, empty_at_end=width - len(names))


def without_blank_lines(sheet: Sheet, lines: Iterable[str], separator: str) -> Sheet:
    """A line with not even a separator is no row, unless a row has one cell and more follow."""
    spaces = " \t\n".replace(separator.strip(" "), "")
    blank = sheet.lines.isin([n for n, line in enumerate(lines, 1) if not line.strip(spaces)])
    inner = blank & (sheet.lines < sheet.lines[~blank].max())
    if sheet.cells.shape[1] == 1:
        blank &= ~inner
    elif inner.any():
        note = f"These lines are blank, and get no answer: {listing(sheet.lines[inner])}."
        warnings.warn(note, TableWarning, stacklevel=7)
    return attrs.evolve(sheet, cells=sheet.cells[~blank], lines=sheet.lines[~blank])


def _repeating(header: Header) -> Any:
    """Files that were joined end to end repeat their header."""

    def test(cells: Any) -> Any:
        name = header.names[cells.name]
        if not name or cells.dtype.kind in "biuf":
            return np.full(len(cells), header.present and not name)
        return header.present & (cells.astype("str").str.strip() == name)

    return test


def _rows_where(grid: Any, test: Any) -> Any:
    """The rows whose every cell passes. The first column rules out nearly all."""
    rows = np.arange(len(grid))
    for position in grid.columns:
        if rows.size:
            rows = rows[np.asarray(test(grid[position].iloc[rows]), dtype=bool)]
    return rows
