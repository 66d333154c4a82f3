"""Excel's xlsx."""

import re
import zipfile
from pathlib import Path
from typing import Any

import attrs
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from arena.core.errors import BadInput, listing, unknown
from arena.scenarios.files import formulas, limits
from arena.scenarios.files.cells import Unreadable
from arena.scenarios.files.grid import sheet_of
from arena.scenarios.files.header import MOST_TITLE_ROWS, find_header
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.unpacking import File
from arena.scenarios.kinds import folded

# A cell that has only a style closes its own tag, and takes no memory.
_CELL = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d+)["'](?![^<>]*/>)""")


def read(file: File, hints: Hints) -> Sheet:
    path = file.path
    _check_size(file)
    with (
        file.plain.open("rb") as opened,
        CalamineWorkbook.from_filelike(opened) as book,
    ):
        name = _chosen(book, hints, path)
        rows, head = _rows(book.get_sheet_by_name(name, load_merged_cells=True))
        several = len(book.sheet_names) > 1
    for letters, line in formulas.uncomputed(file.plain, name):
        row, column = line - 1, _column_number(letters) - 1
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = Unreadable(
                f"Cell {letters.decode()}{line} of {path} has a formula that was never computed. "
                "Recalculate and save the workbook in a spreadsheet program, or leave the column "
                "out with --drop."
            )
    header = find_header(head, hints, path)
    lines = range(header.end + 1, len(rows) + 1)
    grid = pd.DataFrame(rows[header.end :], index=lines, columns=range(len(rows[0])))
    sheet = sheet_of(grid, header, hints.decimal, path)
    return attrs.evolve(sheet, notes=(f"Took the sheet {name!r}.",) * several + sheet.notes)


def _rows(sheet: Any) -> tuple[Any, list[list[str]]]:
    """The rows, in each of which a cell that is merged down counts, and the first ones as text.

    Those have it in its last row alone, where the names of a tall header stand.
    """
    rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    head = [_as_text(row) for row in rows[:300]]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for index in range(top + 1, min(bottom + 1, len(rows))):
            if left == right < len(rows[index]):
                rows[index][left] = rows[top][left]
                if index < len(head):
                    head[index][left], head[index - 1][left] = head[index - 1][left], ""
    return rows, head


def _as_text(row: list[Any]) -> list[str]:
    texts = ("" if cell is None else str(cell).strip() for cell in row)
    return [re.sub(r"^(-?\d+)\.0$", r"\1", text) for text in texts]


def _chosen(book: Any, hints: Hints, path: Path) -> str:
    """The one sheet that holds a table, or else the one that names the label."""
    if hints.sheet is not None:
        for name in book.sheet_names:
            if folded(name) == folded(hints.sheet):
                return str(name)
        raise unknown(f"sheet in {path} named", hints.sheet, book.sheet_names)
    wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == wanted]
    if len(names) > 1:
        tops = {
            n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(nrows=MOST_TITLE_ROWS)
            for n in names
        }
        names = [n for n in names if len(tops[n]) > 4 and len(tops[n][0]) > 1] or names
        label = folded(hints.label)
        names = [n for n in names if any(label in map(folded, row) for row in tops[n])] or names
    if len(names) != 1:
        raise BadInput(f"Pick one of the sheets of {path} with --sheet: {listing(names)}.")
    return str(names[0])


def _check_size(file: File) -> None:
    """The reader sets memory aside for every cell up to the farthest value."""
    path = file.path
    with zipfile.ZipFile(file.plain) as archive:
        limits.check_unpacked(path, archive, limits.MOST_WORKBOOK_BYTES)
        for part in archive.infolist():
            height = width = 0
            with archive.open(part) as opened:
                tail = b""
                while chunk := opened.read(2**22):
                    if cells := _CELL.findall(tail + chunk):
                        letters, rows = map(set, zip(*cells, strict=True))
                        height = max(height, *map(int, rows))
                        width = max(width, *map(_column_number, letters))
                    tail = chunk[-32:]
            limits.check_limit(path, height * width, limits.MOST_WORKBOOK_CELLS, "cells in a sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
