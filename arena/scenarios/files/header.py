"""Where a grid's table starts, and whether its first row names the columns."""

from collections import Counter
from pathlib import Path
from statistics import median_high

import attrs
import numpy as np

from arena.core.errors import BadInput
from arena.scenarios.files import numbers
from arena.scenarios.files.sheet import Hints
from arena.scenarios.kinds import folded

MOST_TITLE_ROWS = 50
_TRUTHS = {"true": "1", "false": "0"}
Row = list[str]


@attrs.frozen
class Header:
    """`title` counts the rows above the table. With no header, the names are positions."""

    title: int
    names: Row
    present: bool

    @property
    def end(self) -> int:
        return self.title + self.present


def find_header(rows: list[Row], hints: Hints, path: Path) -> Header:
    """`rows` are the first ones of the file, as text."""
    used = [index for index, row in enumerate(rows) if _filled(row) > 1]
    if not any(map(any, rows)):
        raise BadInput(f"{path} is empty.")
    if not used:
        raise BadInput(f"{path} needs a label column and at least one more.")
    body = Body([rows[index] for index in used[len(used) // 2 :]], rows)
    # A header fills its columns, as data need not, and the rows of a title do not.
    top = [i for i in used[:MOST_TITLE_ROWS] if 2 * _filled(rows[i]) > body.filled] or used
    start = top[0]
    for index in top[1:]:
        if _filled(rows[index]) > _filled(rows[start]) and body.looks_like_names(rows[index]):
            start = index
    below = [rows[index] for index in used if index > start and rows[index] != rows[start]]
    names = [""] * _lacks_a_cell(rows[start], below) + rows[start]
    present = hints.header
    if present is None:
        present = not below or _is_header(names, Body(below, rows), hints.label)
    if present is None:
        raise BadInput(
            f"Cannot tell whether row {start + 1} of {path} names the columns or holds data. "
            "Say which, with --header or --no-header."
        )
    if present:
        return Header(start, names, True)
    start = next((i for i in used if i < start and body.could_hold(rows[i])), start)
    return Header(start, [str(position) for position in range(body.width)], False)


class Body:
    """What some rows of data show about each column."""

    def __init__(self, rows: list[Row], everything: list[Row]) -> None:
        texts = list({cell for row in everything for cell in row})
        values = numbers.readings([_TRUTHS.get(text.lower(), text) for text in texts])
        self.number = dict(zip(texts, values["."].fillna(values[","]), strict=True))
        self.filled = median_high(map(_filled, rows))
        self.width = median_high(map(len, rows))
        self.columns = [
            Counter(row[j] for row in rows if j < len(row) and row[j] not in numbers.MISSING)
            for j in range(self.width)
        ]
        self.values = [
            [self.number[cell] for cell in column.elements() if self.is_number(cell)]
            for column in self.columns
        ]

    def is_number(self, cell: str) -> bool:
        return not np.isnan(self.number.get(cell, np.nan))

    def evidence(self, row: Row) -> Counter[str]:
        """How each cell of the row stands to its column."""
        found: Counter[str] = Counter()
        for cell, column, values in zip(row, self.columns, self.values, strict=False):
            if cell in numbers.MISSING or not column:
                continue
            if 2 * len(values) <= column.total():
                repetitive = 2 * len(column) <= column.total()
                found["known word" if cell in column else "new word" if repetitive else "text"] += 1
            elif not self.is_number(cell):
                found["word among numbers"] += 1
            else:
                found[
                    "usual" if min(values) <= self.number[cell] <= max(values) else "unusual"
                ] += 1
        return found

    def looks_like_names(self, row: Row) -> bool:
        found = self.evidence(row)
        return 2 * (found["word among numbers"] + found["new word"]) >= found.total() > 0 and not (
            found["known word"] + found["usual"]
        )

    def could_hold(self, row: Row) -> bool:
        found = self.evidence(row)
        return len(row) >= self.width and found["known word"] + found["usual"] > 0


def _is_header(row: Row, body: Body, label: str | int | None) -> bool | None:
    for cell, column in zip(row, body.columns, strict=False):
        is_label = label is not None and folded(cell) == folded(label)
        if is_label and cell not in column and not body.is_number(cell):
            return True
    found = body.evidence(row)
    words, known = found["word among numbers"], found["known word"]
    names, data = words + found["new word"], known + found["usual"]
    # Columns named 0, 1, 2, ... are what pandas writes for an array.
    counted = [cell for cell in row if body.is_number(cell)]
    if not known and any(counted == _counting(first, len(counted)) for first in (0, 1)):
        if len(counted) > 4 or (names and counted):
            return True
        if len(counted) > 1:
            return True if any(x % 1 for values in body.values for x in values) else None
    if not names:
        return False if data + found["unusual"] else None
    if not data or (words > data) or (not counted and names > 2 * data):
        return True
    return False if not words and known >= names else None


def _counting(first: int, count: int) -> Row:
    return [str(first + step) for step in range(count)]


def _lacks_a_cell(row: Row, below: list[Row]) -> bool:
    """R gives row names no header cell, so that every row is one field longer."""
    longer = all(len(other) == len(row) + 1 for other in below)
    distinct = len({other[0] for other in below}) == len(below)
    return longer and distinct and any(other[-1] for other in below)


def _filled(row: Row) -> int:
    return sum(map(bool, row))
