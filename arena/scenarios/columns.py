"""What the columns of a table hold, which is the same in memory as in any file."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.core.conversions import Conversion, FromDurations, FromText, FromVectors
from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput
from arena.scenarios import kinds
from arena.scenarios.files import numbers, vectors
from arena.scenarios.files.cells import as_text, typed
from arena.scenarios.files.sheet import Sheet
from arena.scenarios.kinds import kind_of
from arena.scenarios.spellings import missing_marks, one_spelling, plain

IN_MEMORY = Path("the table")
_SAMPLE = 1000
_NUMERAL = re.compile(r"(?i)\W*(\d[\d.,'\u2019\s]*(e[-+]?\d+)?|true|false)\W*")
# As pandas and Python write them.
_DURATION = re.compile(r"-?\d{1,5} days?|(-?\d{1,5} days?,? \+?)?\d\d?:\d\d:\d\d(\.\d+)?")
_USED = (NUMBER, CATEGORY)


def typed_columns(
    frame: Any, categorical: Collection[Any], decimal: str | None, from_file: bool
) -> tuple[Any, dict[Any, str], tuple[Conversion, ...]]:
    """The frame with numbers wherever it holds them, each column's kind, and what was converted.

    A file's reader has read the numbers in its text already, and spread its vectors.
    """
    kinds.check_names(frame.columns)
    frame, conversions = (frame, []) if from_file else _spread(frame, keep=categorical)
    found, changed = {}, {}
    for place, (name, given) in enumerate(frame.items()):
        position = place if frame.shape[1] > 1 else None
        kind = _as_category(given) if name in categorical else kind_of(given, position)
        cells = given
        conversion: Conversion | None = None
        if kind == kinds.DURATION:
            cells, kind = _seconds(given), NUMBER
            conversion = FromDurations(name, str(given.dtype))
        elif kind in kinds.OF_TEXT and name in categorical:
            cells = one_spelling(given, missing_marks(given))
        elif kind in kinds.OF_TEXT:
            new = _read_text(given, kind, position, decimal, from_file)
            # A column that is left out either way stays as the user gave it.
            if kind in _USED or new[1] in _USED:
                cells, kind, conversion = new
        found[name] = kind
        if cells is not given:
            changed[name] = cells
        if conversion is not None:
            conversions.append(conversion)
    return replaced(frame, changed), found, tuple(conversions)


def replaced(frame: Any, columns: Mapping[Any, Any]) -> Any:
    """The frame with these columns replaced. One at a time, that would take quadratic time."""
    if not columns:
        return frame
    values = {name: columns.get(name, cells) for name, cells in frame.items()}
    return pd.DataFrame(values, copy=False)


def as_numbers(cells: Any, durations: bool, decimal: str | None, place: Path) -> Any:
    """A column of new rows, where the training rows had numbers, or `durations`."""
    cells = _unwrapped(cells)
    problem = (
        f"Column {cells.name!r} of {place} must hold {'durations' if durations else 'numbers'}"
    )
    kind = kind_of(cells, None)
    if kind == kinds.EMPTY:
        return pd.Series(np.nan, cells.index, name=cells.name)
    if durations and kind == NUMBER:
        raise BadInput(f"{problem}, as in the training rows; it has numbers with no unit.")
    if not durations and kind in (kinds.TIMESTAMP, kinds.DURATION):
        raise BadInput(f"{problem}; it has dates, times or durations.")
    values = cells if durations or kind == NUMBER else typed(cells, decimal, place)
    try:
        values = _seconds(values) if durations else values
        as_floats(values)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{problem}: {error}.") from error
    return values


def _unwrapped(cells: Any) -> Any:
    """Categories and Arrow's types as objects, in which `typed` looks for numbers."""
    wrapped = isinstance(cells.dtype, pd.CategoricalDtype | pd.ArrowDtype)
    return cells.astype(object) if wrapped else cells


def _as_category(cells: Any) -> str:
    kind = kind_of(cells, None)
    if kind == kinds.NESTED:
        raise BadInput(f"Column {cells.name!r} cannot be categorical: it holds {kind}.")
    return kind if kind == kinds.EMPTY else CATEGORY


def _read_text(
    cells: Any, kind: str, position: int | None, decimal: str | None, from_file: bool
) -> tuple[Any, str, Conversion | None]:
    """A sample of the values says what is worth trying on them all."""
    sample = cells if kind == CATEGORY else cells.iloc[:: len(cells) // _SAMPLE + 1]
    found, marks = sample.unique().tolist(), missing_marks(cells)
    words = [plain(value, marks) for value in found]
    known = [word for word in words if word is not None]
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        if _are_durations(known):
            with suppress(ValueError):
                return _seconds(cells), NUMBER, FromDurations(cells.name, "str")
        numerals = sum(bool(_NUMERAL.fullmatch(word)) for word in known)
        if not from_file and numerals and len(known) <= 2 * numerals + 10:
            with _in_memory():
                values = typed(_unwrapped(cells), decimal, IN_MEMORY)
            if values.dtype.kind in "biuf":
                return values, kind_of(values, position), _from_text(cells, values, decimal)
    gaps = any(isinstance(value, str) and plain(value, marks) is None for value in found)
    if (gaps or len(set(words)) < len(words)) and len(words) <= _SAMPLE / 2:
        cells = one_spelling(cells, marks)
        written = cells.isin([value for value in cells.unique() if plain(value, marks) is not None])
        kind = kind_of(cells.where(written), position)
    return cells, kind, None


def _are_durations(words: list[str]) -> bool:
    """A few values such as `30 days` are categories."""
    measured = len(words) > kinds.FEW_ROWS or any(":" in word for word in words)
    return measured and all(map(_DURATION.fullmatch, words)) and any("day" in w for w in words)


def _seconds(cells: Any) -> Any:
    if pd.api.types.infer_dtype(cells) not in kinds.DURATION_TYPES:
        cells = as_text(cells)
        if not cells.dropna().str.fullmatch(_DURATION.pattern).all():
            raise ValueError("write them as in '1 days 02:30:00'")
    return pd.to_timedelta(cells).dt.total_seconds().astype(float)


@contextmanager
def _in_memory() -> Iterator[None]:
    """The readers' errors speak of lines and of the command's options."""
    try:
        yield
    except BadInput as error:
        raise BadInput(
            f"{error} (In memory, lines count from 0, and the options are decimal= and "
            "categorical=. Drop a column before you pass the table.)"
        ) from None


def _from_text(cells: Any, values: Any, decimal: str | None) -> FromText:
    spellings = cells.set_axis(as_floats(values))
    spellings = spellings[~spellings.index.duplicated()]
    mark = numbers.decimal_mark(numbers.readings(as_text(spellings.head(_SAMPLE)).dropna()))
    return FromText(cells.name, spellings.sort_index(), mark or decimal or ".")


def _spread(frame: Any, keep: Collection[Any]) -> tuple[Any, list[Conversion]]:
    with _in_memory():
        spread = vectors.spread(Sheet(frame, frame.index), IN_MEMORY, keep).cells
    if spread is frame:
        return frame, []
    kinds.check_names(spread.columns)
    parts = vectors.vectors_among([name for name in spread if name not in frame])
    conversions: list[Conversion] = []
    for name in (name for name in frame if name not in spread):
        block = spread[parts[str(name)]]
        example = frame[name][block.count(axis=1).idxmax()]
        conversions.append(FromVectors.like(name, block.shape[1], example))
    return spread, conversions
