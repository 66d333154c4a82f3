"""Finding a CSV file's header, and with it the separator."""

import csv
import re
from itertools import islice
from pathlib import Path

import attrs

from arena.core.errors import BadInput, listing, unknown

ENCODING = "utf-8-sig"
SEPARATORS = ",;\t|"
MOST_ROWS = 20


@attrs.frozen
class Header:
    row: int
    """Counted from 1."""
    separator: str
    names: list[str]
    label: str


def find_header(path: Path, label: str | None) -> Header:
    """The row that names the label is the header. Any rows above it are a title."""
    readings = {separator: _first_rows(path, separator) for separator in SEPARATORS}
    found = [
        Header(index + 1, separator, cells, name)
        for separator, rows in readings.items()
        for index, cells in enumerate(rows)
        if (name := _matching(cells, label)) and _is_header(rows, index, name)
    ]
    if found:
        return max(found, key=lambda header: len(header.names))

    if not any(map(any, readings[","])):
        raise BadInput(f"{path} is empty.")
    firsts = [
        (index + 1, cells)
        for rows in readings.values()
        for index, cells in enumerate(rows)
        if _filled(cells) > 1
    ]
    if not firsts:
        raise BadInput(f"{path} needs a label column and at least one more, separated by commas.")
    row, cells = min(firsts, key=lambda first: (first[0], -len(first[1])))
    if sum(map(_is_number, cells)) >= max(len(cells) - 1, 2) and not _counts_up(cells):
        raise BadInput(f"{path} needs a header line of column names; line {row} holds data.")
    if label is None:
        raise BadInput(f"Name the label column with --label. The columns: {listing(cells)}.")
    raise unknown(f"label column in {path} named", label, cells)


def _first_rows(path: Path, separator: str) -> list[list[str]]:
    with path.open(encoding=ENCODING, newline="") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        try:
            return [[cell.strip() for cell in cells] for cells in islice(reader, MOST_ROWS)]
        except csv.Error:
            # With the wrong separator, a long line is one field that passes the reader's limit.
            return []


def _matching(cells: list[str], label: str | None) -> str | None:
    if label is None or label in cells:
        return label
    return next((cell for cell in cells if cell.lower() == label.strip().lower()), None)


def _is_header(rows: list[list[str]], index: int, label: str) -> bool:
    """A class's name can stand in a row of data too, and a column's name in a title."""
    cells, column = rows[index], rows[index].index(label)
    fullest = _filled(cells) > max([1, *map(_filled, rows[:index])])
    recurs = any(row != cells and row[column : column + 1] == [label] for row in rows[index + 1 :])
    return fullest and (_counts_up(cells) or not (recurs or _is_number(label)))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell) is not None


def _counts_up(cells: list[str]) -> bool:
    """Columns named 0, 1, 2, ... are what pandas writes for an array."""
    numbers = [cell for cell in cells if _is_number(cell)]
    return len(numbers) > 2 and numbers == [str(i) for i in range(len(numbers))]
