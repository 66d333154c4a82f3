"""What was read, in a line or two."""

from pathlib import Path

from arena.core.encoding import CATEGORY, NUMBER
from arena.core.errors import listing
from arena.core.text import counted
from arena.scenarios.rows import Rows
from arena.scenarios.table import Table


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
    others = [f"{n} ({kind})" for n, kind in table.kinds.items() if kind not in (NUMBER, CATEGORY)]
    if others:
        exception = ", except for a model of your own" * own_model
        changes.append(f"Left out{exception}: {listing(others, 6)}.")
    return [first + "."] + [" ".join(changes)] * bool(changes)
