"""What each column of a table is: a number, a category, or something that no matrix should hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any
from unicodedata import normalize

import numpy as np

from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput, unknown
from arena.core.matrices import Matrix, dense

MOST_CATEGORIES = 200
FEW_ROWS = 20
"""Among so few, distinct values are no sign of an identifier."""
EMPTY, TIMESTAMP, DURATION, NESTED = "empty", "timestamp", "duration", "nested values"
_FREE_TEXT, _TOO_MANY = "identifier or free text", f"over {MOST_CATEGORIES} values"
OF_TEXT = (CATEGORY, _FREE_TEXT, _TOO_MANY)
DURATION_TYPES = ("timedelta64", "timedelta")
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_TEMPORAL = ("datetime64", "datetime", "date", "time", "period")
_DATE = re.compile(
    r"([A-Z][a-z]{2,8},? )?"
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} +\d\d?(,| [\d:]+) \d{4}|\d\d?:\d\d(:[\d.]+)?)([ T,].*)?"
)
# These match a name's words, in lower case and between spaces.
_ID_NAME = re.compile(r"(.* )?(id|uid|uuid|rowid)|id .*|(row )?(index|names?)|unnamed 0.*")
_SERIAL_NAME = re.compile(r"(.* )?(index|no|nr|num|number|key|row)")
_TIME_NAME = re.compile(r"(.* )?(date|datetime|time|timestamp|ts|at)|(date|timestamp) .*")
_CODE_NAME = re.compile(
    r"(.* )?(.*code|id|zip|type|kind|category|class|group|status|state|region|country|city|store"
    r"|shop|branch|department|product)"
)
_EARLIEST = 19_000_101
"""Both a date written as a number and the seconds since 1970 are at least this."""


def check_names(names: Iterable[Any]) -> None:
    seen = set()
    for name in names:
        if (key := composed(name)) in seen:
            raise BadInput(f"The table has more than one column named {name!r}.")
        seen.add(key)


def likely_codes(frame: Any) -> list[Any]:
    """Of these columns of numbers, those with a few whole values that recur, or a code's name."""
    sample = frame.iloc[:: len(frame) // 500 + 1].to_numpy(np.float64, na_value=np.nan)
    whole = np.flatnonzero(((sample == np.rint(sample)) | np.isnan(sample)).all(axis=0))
    counts = 1 + (np.diff(np.sort(sample[:, whole], axis=0), axis=0) > 0).sum(axis=0)
    few = min(FEW_ROWS, len(sample) / 4)
    return [
        name
        for name, count in zip(frame.columns[whole], counts, strict=True)
        if count > 2 and (count <= few or _CODE_NAME.fullmatch(_words(name)))
    ]


def identifiers_in(X: Matrix) -> list[int]:
    """The columns of a matrix that `kind_of` would leave out of a frame."""
    import pandas as pd

    if X.shape[0] <= FEW_ROWS or X.shape[1] == 1:
        return []
    head = X[:FEW_ROWS]
    rising = np.flatnonzero((head[1:] > head[:-1]).sum(axis=0) == FEW_ROWS - 1)
    suspects = sorted({0, *rising.tolist()})
    return [j for j in suspects if _identifies(pd.Series(dense(X[:, [j]]).ravel()), "", j)]


def kind_of(values: Any, position: int | None) -> str:
    """A column that has no `position`, as a table's only one, is never an identifier."""
    import pandas as pd

    if values.dtype.kind == "c":
        raise BadInput(f"Column {values.name!r} holds complex numbers.")
    if pd.isna(values.array[:1]).all() and values.isna().all():
        return EMPTY
    inferred = pd.api.types.infer_dtype(values)
    if values.dtype.kind in "biuf" or inferred in _NUMERIC:
        return NUMBER if position is None else _kind_of_numbers(values, position)
    if inferred in _TEMPORAL + DURATION_TYPES:
        return TIMESTAMP if inferred in _TEMPORAL else DURATION
    try:
        distinct = values.unique()
        distinct = distinct[pd.notna(distinct)]
        first = set(distinct[:MOST_CATEGORIES].tolist())
    except (TypeError, NotImplementedError):
        return NESTED
    if all(_DATE.fullmatch(str(value)) for value in first):
        return TIMESTAMP
    if len(distinct) > FEW_ROWS and len(distinct) > values.count() / 2:
        return _FREE_TEXT
    return CATEGORY if len(distinct) <= MOST_CATEGORIES else _TOO_MANY


def _words(name: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _kind_of_numbers(values: Any, position: int) -> str:
    """In a table that is sorted by class, a row's number or time would give its label away."""
    name = _words(values.name)
    if _TIME_NAME.fullmatch(name) and np.nanmin(as_floats(values)) >= _EARLIEST:
        return TIMESTAMP
    if too_long_for_floats(values) and values.nunique() <= min(values.count() / 2, FEW_ROWS):
        # Such numbers measure nothing, and a file's reader takes them for codes too.
        return CATEGORY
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
    if values.dtype.kind not in "iu":
        return False
    numbers = values.to_numpy(na_value=0)
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0))) > 2**53


def composed(value: Any) -> Any:
    """Text in one Unicode form, NFC: é may be written as one character, or as e and an accent."""
    return normalize("NFC", value) if isinstance(value, str) else value


def folded(name: object) -> str:
    """A name without its letter case, its spacing, or the "# " of a numpy header."""
    return " ".join(composed(str(name)).casefold().replace("_", " ").removeprefix("# ").split())


def as_columns(given: Any) -> list[Any]:
    return [] if given is None else [given] if np.isscalar(given) else list(given)


def find_column(given: Any, names: Sequence[Any], purpose: str, positions: bool = True) -> int:
    """The position of a column that is given by its name, or by its position from 0 or from −1."""
    return find_columns([given], names, purpose, positions)[0]


def find_columns(
    wanted: Iterable[Any], names: Sequence[Any], purpose: str, positions: bool = True
) -> list[int]:
    """`find_column` for each, in time that is linear in their number."""

    @cache
    def index(spelling: Any) -> dict[Any, list[int]]:
        places = defaultdict(list)
        for place, name in enumerate(names):
            places[spelling(name)].append(place)
        return places

    def find(given: Any) -> int:
        if isinstance(names, range) and type(given) is int and given in names:
            # A sparse table may have millions of columns.
            return given
        for spelling in composed, str, folded:
            if len(found := index(spelling)[spelling(given)]) == 1:
                return found[0]
        if found and not positions:
            raise BadInput(f"There is more than one {purpose} named {given!r}.")
        return _by_position(given, names, purpose, positions)

    return list(map(find, wanted))


def _by_position(given: Any, names: Sequence[Any], purpose: str, positions: bool) -> int:
    position = {"first": "0", "last": "-1"}.get(folded(given), folded(given))
    if not positions or not re.fullmatch(r"-?\d{1,18}", position):
        raise unknown(f"{purpose} named", given, map(str, names))
    if not -len(names) <= int(position) < len(names):
        raise BadInput(
            f"There is no {purpose} at position {position}. Positions run from 0 to "
            f"{len(names) - 1}, and -1 is the last."
        )
    return int(position) % len(names)
