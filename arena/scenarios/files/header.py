"""Where a grid's table starts, and whether its first row names the columns."""

import re
from pathlib import Path

import attrs

from arena.core.errors import BadInput
from arena.scenarios.files.evidence import Body, Cells, Row, filled
from arena.scenarios.files.numbers import MISSING
from arena.scenarios.files.sheet import Hints
from arena.scenarios.kinds import folded

MOST_TITLE_ROWS = 50
_UNIT = re.compile(r"[-\u2013\u2014]|\(\D.*\)|\[\D.*\]")


@attrs.frozen
class Header:
    """`title` counts the rows above the table. With no header, the names are positions.

    `trim` counts the rows between the names and the data: units, or a line of dashes.
    `keeps_empty` says that a row with no values is a row of the table, as it is for a prediction.
    """

    title: int
    names: Row
    present: bool
    trim: int = 0
    keeps_empty: bool = False

    @property
    def end(self) -> int:
        return self.title + self.present + self.trim


def find_header(rows: list[Row], hints: Hints, path: Path) -> Header:
    """`rows` are the first ones of the file, as text."""
    predicting, wanted = hints.features is not None, set(map(folded, hints.features or ()))
    # Rows to predict need no label, and so may have a single column.
    least = 1 if predicting and max(map(filled, rows), default=0) == 1 else 2
    used = [index for index, row in enumerate(rows) if filled(row) >= least and not _is_rule(row)]
    if not any(map(any, rows)):
        raise BadInput(f"{path} is empty.")
    if not used:
        raise BadInput(f"{path} needs a label column and at least one more.")
    cells = Cells(rows)
    body = Body([rows[index] for index in used[len(used) // 2 :]], cells)
    top = {index: rows[index] for index in used[:MOST_TITLE_ROWS]}
    start = _start(top, body, hints.label, wanted)
    below = [rows[index] for index in used if index > start and rows[index] != rows[start]]
    names = [""] * _lacks_a_cell(rows[start], below) + rows[start]
    present = hints.header
    if present is None:
        rest = Body(below, cells) if below else None
        if rest is not None:
            present = _is_header(names, rest, hints.label)
        else:
            # One row of numbers may be all that there is to predict.
            present = not predicting or not any(cell in cells.number for cell in names)
        if wanted and not present:
            named = _names_features(names, rest, wanted)
            present = present if named is False else named
    if present is None:
        raise BadInput(
            f"Cannot tell whether row {start + 1} of {path} names the columns or holds data. "
            "Say which, with --header or --no-header."
        )
    if present:
        return Header(start, names, True, _trim(rows[start + 1 :], cells), predicting)
    # A row of data may have many gaps, and still be no title.
    start = next((i for i in range(start) if _is_data(rows[i], body)), start)
    while predicting and start and _is_sparse_data(rows[start - 1], body):
        start -= 1
    return Header(start, [str(position) for position in range(body.width)], False, 0, predicting)


def _start(rows: dict[int, Row], body: Body, label: str | int | None, wanted: set[str]) -> int:
    """Of the rows above the data, that which names the label, or else the last of the fullest."""
    start = None
    for index, row in rows.items():
        if wanted and wanted <= set(map(folded, row)):
            return index
        if 2 * filled(row) <= body.filled:
            continue
        found, named = body.evidence(row), _names_label(row, body, label)
        if named and filled(row) >= body.filled and not found.for_data:
            return index
        if _is_data(row, body) or (len(row) >= body.width and not found.for_names):
            return index if start is None else start
        below = [other for place, other in rows.items() if place > index]
        if named or len(row) >= body.width or _lacks_a_cell(row, below):
            only_names = not found.for_data + found.unusual and not _all_units(row)
            if start is None or (only_names and filled(row) >= filled(rows[start])):
                start = index
    return min(rows) if start is None else start


def _is_rule(row: Row) -> bool:
    """Single dashes alone may be data."""
    return bool(re.fullmatch(r"[-+:= ]*", line := " ".join(row))) and "--" in line


def _trim(below: list[Row], cells: Cells) -> int:
    """How many of the rows below a header, empty ones included, come before the data."""
    used, count = [index for index, row in enumerate(below) if any(row)], 0
    for index in used[:2]:
        rest = [below[other] for other in used if other > index and not _is_rule(below[other])]
        if not (_is_rule(below[index]) or (rest and _is_units(below[index], Body(rest, cells)))):
            break
        count = index + 1
    return count


def _all_units(row: Row) -> bool:
    return all(map(_UNIT.fullmatch, filter(None, row)))


def _is_units(row: Row, body: Body) -> bool:
    """Words above numbers. A word above other words may be data, unless it is in brackets."""
    found = body.evidence(row)
    above = [cell for j, cell in enumerate(row) if cell and body.holds_numbers(j)]
    others = [cell for j, cell in enumerate(row) if not body.holds_numbers(j)]
    if found.for_data + found.unusual or not above or not _all_units(others):
        return False
    # `12 cm` and `unknown` stand for values.
    return all(
        _UNIT.fullmatch(cell) or not (cell[0].isdigit() or cell in body.gaps or cell in MISSING)
        for cell in above
    )


def _is_data(row: Row, body: Body) -> bool:
    found = body.evidence(row)
    return len(row) >= body.width and found.for_data > found.for_names


def _is_sparse_data(row: Row, body: Body) -> bool:
    return len(row) == body.width and not body.evidence(row).for_names


def _names_label(row: Row, body: Body, label: str | int | None) -> bool:
    """A class's name can stand in a row of data too."""
    return label is not None and any(
        folded(cell) == folded(label)
        and (j, cell) not in body.recurring
        and cell not in body.number
        for j, cell in enumerate(row)
    )


def _names_features(row: Row, body: Body | None, wanted: set[str]) -> bool | None:
    """Whether a row that looks like data is a header, such as 2019, 2020. None if it may be."""
    found = {j: cell for j, cell in enumerate(row) if folded(cell) in wanted}
    columns = dict(enumerate(body.columns if body else ()))
    strange = any(cell not in columns.get(j, ()) for j, cell in found.items())
    if wanted <= set(map(folded, found.values())):
        return strange or None
    # Other years, say, than the model's.
    lengths = {len(name) for name in wanted if name.isdigit()} - {1, 2}
    alike = {j: cell for j, cell in enumerate(row) if cell.isdigit() and len(cell) in lengths}
    strange |= any(cell not in columns.get(j, ()) for j, cell in alike.items())
    return None if strange and 2 * len(found | alike) >= len(wanted) else False


def _is_header(row: Row, body: Body, label: str | int | None) -> bool | None:
    """None if it cannot be told."""
    if _names_label(row, body, label):
        return True
    found, numbers = body.evidence(row), [cell for cell in row if cell in body.number]
    # Columns named 0, 1, 2, ... are what pandas writes for an array.
    countings = ([str(first + step) for step in range(len(numbers))] for first in (0, 1))
    if numbers and numbers in countings and not found.known:
        if len(numbers) > 4 or found.for_names:
            return True
        if len(numbers) > 1:
            return not row[0] or any(x % 1 for values in body.values for x in values) or None
    if not found.for_names:
        return False if found.for_data + found.unusual else None
    if not found.for_data or found.misplaced > found.for_data:
        return True
    if not numbers and found.for_names > 2 * found.for_data:
        return True
    return False if not found.misplaced and found.known >= found.new else None


def _lacks_a_cell(row: Row, below: list[Row]) -> bool:
    """R gives row names no header cell, so that every row is one field longer."""
    longer = all(len(other) == len(row) + 1 for other in below)
    names = {other[0] for other in below if not other[0].lstrip("-0123456789").startswith(".")}
    return longer and len(names) == len(below) and any(other[-1] for other in below)
