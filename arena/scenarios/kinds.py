"""What each column of a table is: a number, a category, or something that no matrix should hold."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput, unknown
from arena.core.matrices import Matrix, dense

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
# These match a name's words, in lower case and between spaces.
_ID_NAME = re.compile(r"(.* )?(id|uid|uuid|rowid)|id .*|(row )?(index|names?)|unnamed 0.*")
_SERIAL_NAME = re.compile(r"(.* )?(index|no|nr|num|number|key|row)")
_TIME_NAME = re.compile(r"(.* )?(date|datetime|time|timestamp|ts|at)|(date|timestamp) .*")
_EARLIEST = 19_000_101
"""Both a date written as a number and the seconds since 1970 are at least this."""


def kinds_of(frame: Any) -> dict[Any, str]:
    if (repeated := frame.columns[frame.columns.duplicated()]).size:
        raise BadInput(f"The table has more than one column named {repeated[0]!r}.")
    kinds = {name: _kind(values) for name, values in frame.items()}
    for position, (name, values) in enumerate(frame.items()):
        if kinds[name] == NUMBER and len(kinds) > 1:
            kinds[name] = _kind_of_numbers(values, position)
    return kinds


def identifiers_in(X: Matrix) -> list[int]:
    """The columns of a matrix that `kinds_of` would leave out of a frame."""
    import pandas as pd

    if X.shape[0] <= FEW_ROWS or X.shape[1] == 1:
        return []
    head = X[:FEW_ROWS]
    rising = np.flatnonzero((head[1:] > head[:-1]).sum(axis=0) == FEW_ROWS - 1)
    suspects = sorted({0, *rising.tolist()})
    return [j for j in suspects if _identifies(pd.Series(dense(X[:, [j]]).ravel()), "", j)]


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


def _kind_of_numbers(values: Any, position: int) -> str:
    """In a table that is sorted by class, a row's number or time would give its label away."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(values.name))
    name = " ".join(re.findall(r"[^\W_]+", spaced)).lower()
    if _TIME_NAME.fullmatch(name) and np.nanmin(as_floats(values)) >= _EARLIEST:
        return "timestamp"
    return "identifier" if _identifies(values, name, position) else NUMBER


def _identifies(values: Any, name: str, position: int) -> bool:
    named = _ID_NAME.fullmatch(name)
    suspect = named or position == 0 or _SERIAL_NAME.fullmatch(name)
    if too_long_for_floats(values):
        return True
    # The first rows clear nearly every other column.
    if not suspect and not (np.diff(as_floats(values.iloc[:FEW_ROWS])) > 0).all():
        return False
    numbers = as_floats(values.dropna())
    if (numbers != np.rint(numbers)).any():
        return False
    distinct = values.nunique()
    if named:
        return bool(distinct > FEW_ROWS or distinct == len(numbers))
    # Every huge float is whole, and none is a row's number.
    if distinct <= FEW_ROWS or distinct < len(numbers) or np.abs(numbers).max() > 2.0**64:
        return False
    rising, consecutive = (np.diff(numbers) > 0).all(), np.ptp(numbers) < 1.2 * len(numbers)
    return bool((rising or consecutive) if suspect else (rising and consecutive))


def too_long_for_floats(values: Any) -> bool:
    whole = values.dtype.kind in "iu" and values.count()
    return bool(whole and max(int(values.max()), -int(values.min())) > 2**53)


def folded(name: object) -> str:
    """A name without its letter case, its spacing, or the "# " of a numpy header."""
    return " ".join(str(name).casefold().replace("_", " ").removeprefix("# ").split())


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
