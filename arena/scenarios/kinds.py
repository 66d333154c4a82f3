"""What each column of a table is: a number, a category, or something that no matrix should hold."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput, unknown

MOST_CATEGORIES = 200
FEW_ROWS = 20
"""Among so few, distinct values are no sign of an identifier."""
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TEMPORAL = ("datetime64", "datetime", "date", "time", "period", "timedelta64", "timedelta")
_DATE = re.compile(
    r"([A-Z][a-z]{2,8},? )?"
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} +\d\d?(,| [\d:]+) \d{4}|\d\d?:\d\d(:[\d.]+)?)([ T,].*)?"
)
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|index|uid|uuid|rowid)|id[\W_].*|unnamed: 0)|.*[a-z]I[dD]")


def kinds_of(frame: Any) -> dict[Any, str]:
    if (repeated := frame.columns[frame.columns.duplicated()]).size:
        raise BadInput(f"The table has more than one column named {repeated[0]!r}.")
    kinds = {name: _kind(values) for name, values in frame.items()}
    for position, (name, values) in enumerate(frame.items()):
        if kinds[name] == NUMBER and len(kinds) > 1 and _numbers_rows(values, position):
            kinds[name] = "identifier"
    return kinds


def _kind(values: Any) -> str:
    import pandas as pd

    if values.dtype.kind == "c":
        raise BadInput(f"Column {values.name!r} holds complex numbers.")
    if pd.isna(values.array[:1]).all() and values.isna().all():
        return "empty"
    inferred = pd.api.types.infer_dtype(values)
    if values.dtype.kind in "biuf" or inferred in _NUMERIC:
        return NUMBER
    if inferred in _TEMPORAL:
        return "timestamp"
    try:
        distinct = values.dropna().drop_duplicates()
        set(distinct.head(MOST_CATEGORIES))
    except (TypeError, NotImplementedError):
        return "nested values"
    if all(_DATE.fullmatch(str(value)) for value in distinct.head(MOST_CATEGORIES)):
        return "timestamp"
    if len(distinct) > max(values.count() / 2, FEW_ROWS):
        return "identifier or free text"
    return CATEGORY if len(distinct) <= MOST_CATEGORIES else f"over {MOST_CATEGORIES} values"


def _numbers_rows(values: Any, position: int) -> bool:
    """In a table that is sorted by class, a row's number would give its label away."""
    named = _ID_NAME.fullmatch(str(values.name))
    if len(values) <= FEW_ROWS or not (named or position == 0):
        return False
    numbers = as_floats(values)
    if not (numbers == np.rint(numbers)).all() or not values.is_unique:
        return False
    return bool(named or np.ptp(numbers) < 1.2 * len(numbers))


def folded(name: object) -> str:
    """A name without its letter case and its spacing."""
    return " ".join(str(name).casefold().replace("_", " ").split())


def as_columns(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int) else list(given)


def find_column(given: Any, names: Sequence[Any], purpose: str, positions: bool = True) -> int:
    """The position of a column that is given by its name, or by its position from 0 or from −1."""
    for spelling in (lambda name: name, str, folded):
        found = [place for place, name in enumerate(names) if spelling(name) == spelling(given)]
        if len(found) == 1:
            return found[0]
    position = {"first": "0", "last": "-1"}.get(folded(given), folded(given))
    if not positions or not re.fullmatch(r"-?\d{1,18}", position):
        raise unknown(f"{purpose} named", given, map(str, names))
    if not -len(names) <= int(position) < len(names):
        raise BadInput(
            f"There is no {purpose} at position {position}. Positions run from 0 to "
            f"{len(names) - 1}, and -1 is the last."
        )
    return int(position) % len(names)
