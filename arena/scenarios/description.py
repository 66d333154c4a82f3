"""What was read, in a line or two."""

import warnings
from pathlib import Path

from arena.core.conversions import FromText
from arena.core.encoding import CATEGORY, NUMBER
from arena.core.errors import TableWarning, listing
from arena.core.text import counted
from arena.scenarios.kinds import likely_codes
from arena.scenarios.rows import Rows
from arena.scenarios.table import Table

_MOST_LISTED = 100


def _columns(names: list[object]) -> str:
    return f"column{'s' * (len(names) > 1)} {listing(names, 6)}"


def describe(table: Table, own_model: bool = True) -> list[str]:
    rows = table.given
    sides = zip(table.classes, (-1, 1), strict=True)
    classes = " and ".join(f"{label} ({(table.y == sign).sum():,})" for label, sign in sides)
    first = (
        f"{Path(rows.file or 'table').name}: {counted(len(rows), 'row')}, "
        f"{counted(len(rows.names), 'column')}; classes {classes}"
    )
    if table.label is not None:
        first += f" in column {table.label[1]}"
    if isinstance(table.test, Rows):
        first += f"; {counted(len(table.test), 'test row')}"
    changes = list(table.notes)
    categories = table.columns(CATEGORY)
    gaps = {name: int(rows.X[name].isna().sum()) for name in table.columns(NUMBER, CATEGORY)}
    if categories:
        changes.append(f"One-hot encoded {_columns(categories)}.")
    for kind, remedy in (NUMBER, "filled with the median"), (CATEGORY, "kept as a category"):
        if names := [name for name in table.columns(kind) if gaps[name]]:
            count = counted(sum(gaps[name] for name in names), "missing value")
            changes.append(f"{count} {remedy}, in {_columns(names)}.")
    if rows.durations:
        changes.append(f"Took the durations of {_columns(rows.durations)} in seconds.")
    changes += _left_out(table, ", except for a model of your own" * own_model)
    changes += _codes(table, "--categorical")
    return [first + "."] + [" ".join(changes)] * bool(changes)


def warn_about(table: Table, stacklevel: int) -> None:
    """Tell a program what the commands print: what was left out, and what may be misread."""
    left_out = _left_out(table, " of what built-in players see")
    for message in *table.skipped, *left_out, *_codes(table, "categorical="):
        warnings.warn(message, TableWarning, stacklevel=stacklevel + 1)


def _left_out(table: Table, scope: str) -> list[str]:
    others = [f"{n} ({kind})" for n, kind in table.kinds.items() if kind not in (NUMBER, CATEGORY)]
    return [f"Left out{scope}: {listing(others, _MOST_LISTED)}."] * bool(others)


def _codes(table: Table, option: str) -> list[str]:
    rows = table.given
    measured = {part for c in rows.conversions if not isinstance(c, FromText) for part in c.parts}
    numbers = [name for name in table.columns(NUMBER) if name not in measured]
    if not numbers or not (codes := likely_codes(rows.X[numbers])):
        return []
    return [f"Taken as numbers, but may be codes: {listing(codes)}. If so, use {option}."]
