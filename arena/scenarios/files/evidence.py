"""What a file's first rows show about its columns, and how another row stands to them."""

from collections import Counter
from statistics import median_high

import attrs

from arena.scenarios.files import numbers

Row = list[str]
_TRUTHS = {"true": "1", "false": "0"}


def filled(row: Row) -> int:
    return sum(map(bool, row))


def _as_number(text: str) -> str:
    """A vector counts as a number, but as one that lies outside any other column's range."""
    return "1e300" if numbers.VECTOR.fullmatch(text) else _TRUTHS.get(text.lower(), text)


class Cells:
    """The value of each cell that is a number, and the words that recur in their columns."""

    def __init__(self, rows: list[Row]) -> None:
        texts = list({cell for row in rows for cell in row})
        readings = numbers.readings(list(map(_as_number, texts)))
        values = readings["."].fillna(readings[","]).set_axis(texts).dropna()
        self.number: dict[str, float] = dict(values.items())
        self.gaps = set(filter(numbers.GAP.fullmatch, texts))
        # A header may be repeated whole, so equal rows count once.
        distinct = set(map(tuple, rows))
        words = Counter(at for row in distinct for at in enumerate(row) if at[1] not in self.number)
        self.recurring = {at for at, count in words.items() if count > 1}


@attrs.frozen
class Evidence:
    """How many of a row's cells are of each sort."""

    known: int = 0
    """Words that their columns hold elsewhere too."""
    new: int = 0
    """Words that are strangers to columns whose words repeat."""
    misplaced: int = 0
    """Words in columns of numbers."""
    usual: int = 0
    """Numbers within their columns' ranges."""
    unusual: int = 0

    @property
    def for_names(self) -> int:
        return self.new + self.misplaced

    @property
    def for_data(self) -> int:
        return self.known + self.usual


class Body:
    """Rows that are taken to hold data."""

    def __init__(self, rows: list[Row], cells: Cells) -> None:
        self.number, self.recurring, self.gaps = cells.number, cells.recurring, cells.gaps
        self.filled = median_high(map(filled, rows))
        self.width = median_high(map(len, rows))
        self.columns = [
            Counter(row[j] for row in rows if j < len(row) and row[j] not in numbers.MISSING)
            for j in range(self.width)
        ]
        self.values = [
            [self.number[cell] for cell in column.elements() if cell in self.number]
            for column in self.columns
        ]

    def holds_numbers(self, j: int) -> bool:
        return j < self.width and 2 * len(self.values[j]) > self.columns[j].total()

    def evidence(self, row: Row) -> Evidence:
        found: Counter[str] = Counter()
        for j, (cell, column) in enumerate(zip(row, self.columns, strict=False)):
            values, known = self.values[j], cell in column or (j, cell) in self.recurring
            if cell in numbers.MISSING or not column:
                continue
            if not self.holds_numbers(j):
                found["known"] += known
                found["new"] += not known and 2 * len(column) <= column.total()
            elif cell not in self.number:
                found["misplaced"] += cell not in self.gaps
            else:
                found[
                    "usual" if min(values) <= self.number[cell] <= max(values) else "unusual"
                ] += 1
        return Evidence(**found)
