"""From a column's cells to its type, which is then the same in every format."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from arena.core.errors import BadInput
from arena.scenarios.files import numbers
from arena.scenarios.spellings import fractions_spelled_twice

FORMULA_START = r"[=+\-@\t\r\n]"
_FEW_STRAYS = 5
_TRUTHS = "(?i)true|false"
_NO_LABEL = r"(?i)\.|n\.a\.|n/a|nan|null|#[a-z/0]+[!?]"
_TIMES = [date, datetime, time, timedelta]


@attrs.frozen
class Unreadable:
    """A cell with no value to read, which is an error only if the cell is used."""

    reason: str


def typed(cells: Any, decimal: str | None, path: Path) -> Any:
    """Numbers if the cells hold numbers, and otherwise text. The index holds line numbers."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.remove_categories(cells.cat.categories.intersection(["", "?"]))
    if cells.dtype == object and not _rounds_integers(cells, inferred := cells.infer_objects()):
        cells = inferred
    if cells.dtype == object:
        _refuse_stray_dates(cells, path)
    if not _holds_text(cells):
        return _whole_if_so(cells)
    text = as_text(cells)
    codes, distinct = text.factorize()
    if distinct.str.fullmatch(_TRUTHS).all():
        return (
            (text.str.lower() == "true").mask(text.isna()).astype(float if text.hasnans else bool)
        )
    if not distinct[:1000].str.contains(r"\d").any() or _are_codes(distinct):
        return text
    readings = numbers.readings(distinct)
    mark = numbers.decimal_mark(readings) or decimal
    values = pd.Series(np.append(readings[mark or "."], np.nan)[codes], text.index, name=text.name)
    if cells.dtype == object:
        # What a spreadsheet holds as a number owes nothing to a decimal mark.
        values = values.mask(cells.map(type).isin([int, float]), cells).astype(float)
    strays = text[text.notna() & values.isna()]
    strays = strays[~numbers.stands_for_a_gap(strays)]
    if len(strays):
        _refuse_slips(strays, values.dropna(), path)
        return text
    if mark is None and (unsure := numbers.ambiguous(readings)).any():
        found = distinct[unsure.argmax()]
        raise BadInput(
            f"Line {(text == found).idxmax()} of {path} has {found!r} in column {text.name!r}, "
            "which may group thousands or not. Give the decimal mark: --decimal . or --decimal ,"
        )
    return _whole_if_so(_with_every_digit(values, text))


def typed_labels(cells: Any, classes: Collection[str], decimal: str | None, keep_text: bool) -> Any:
    """The labels that are not missing. Unlike other cells, `5%` and `-` stay as they are.

    `NA` is a label only if it is among the `classes`, or the categories that the file declares.
    """
    if cells.dtype.kind in "biuf":
        return _whole_if_so(cells.dropna())
    if isinstance(cells.dtype, pd.CategoricalDtype):
        classes = [*classes, *cells.cat.categories.difference(["", "?"])]
    codes, written = cells.factorize()
    text = as_text(pd.Series(written), classes).dropna()
    gaps = text.str.fullmatch(_NO_LABEL)
    pointed = text.str.replace(decimal or ".", ".")
    values = pd.to_numeric(pointed, errors="coerce")
    if values.dtype.kind == "f":
        # Before pandas 3.1, to_numeric is off in the last digit.
        values = pointed.where(values.notna()).map(float)
    if values.nunique() > 1:
        gaps |= numbers.stands_for_a_gap(text)
    text = text[~gaps | text.isin(classes)]
    numeric = values[text.index].notna().all() and not text.str.fullmatch(numbers.CODE).any()
    if keep_text and pd.api.types.infer_dtype(np.asarray(written)) in ("string", "bytes"):
        labels = text.astype(object)
    elif text.str.fullmatch(_TRUTHS).all():
        labels = text.str.lower() == "true"
    elif numeric and not fractions_spelled_twice(pointed[text.index]):
        labels = _whole_if_so(values[text.index])
    else:
        labels = text.astype(object)
    known = np.isin(codes, labels.index)
    return labels.take(labels.index.searchsorted(codes[known])).set_axis(cells.index[known])


def as_text(cells: Any, words: Collection[Any] = ()) -> Any:
    """Without outer spaces, or the apostrophe that keeps a spreadsheet from running a cell.

    A no-break space becomes a space. The `words` are values even if they look like missing ones.
    """
    if cells.dtype != "str":
        cells = cells.astype(object).map(_spelled, na_action="ignore").astype("str")
    codes, written = cells.factorize()
    text = written.str.replace(f"^'('*{FORMULA_START})", r"\1", regex=True)
    # The apostrophes of '-1' are quotes.
    text = text.where(~written.str.fullmatch("'[^']*'"), written)
    text = text.str.replace("\u00a0", " ").str.strip()
    text = text.where(~text.isin(set(numbers.MISSING).difference(words)))
    if text.equals(written):
        return cells
    return pd.Series(text.array.take(codes, allow_fill=True), cells.index, name=cells.name)


def _spelled(cell: Any) -> str:
    if isinstance(cell, Unreadable):
        raise BadInput(cell.reason)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _are_codes(texts: Any) -> bool:
    """Postcodes and the like are padded to one width, which a careless 07 among numbers is not."""
    if not texts.str.fullmatch(r"-?\d+").all():
        return False
    widths = texts.str.len()
    return bool(texts.str.fullmatch(numbers.CODE).any() and widths.min() >= min(widths.max(), 12))


def _holds_text(cells: Any) -> bool:
    if cells.dtype == object:
        return bool(cells.map(type).isin([str, int, bool, Unreadable]).any())
    return isinstance(cells.dtype, pd.StringDtype)


def _whole_if_so(values: Any) -> Any:
    """An empty row makes pandas read whole numbers as floats, and a workbook holds no others."""
    if not isinstance(values.dtype, np.dtype) or values.dtype.kind != "f":
        return values
    floats = values.to_numpy()
    whole = all(
        ((x == np.rint(x)) & (np.abs(x) < np.float64(2**53))).all() for x in (floats[:9], floats)
    )
    return values.astype("int64") if whole else values


def _rounds_integers(cells: Any, inferred: Any) -> bool:
    huge = inferred.dtype.kind == "f" and (inferred.abs() >= 2**53).any()
    return bool(huge and pd.api.types.infer_dtype(cells) in ("integer", "integer-na"))


def _with_every_digit(values: Any, text: Any) -> Any:
    """Whole numbers that floats would round become integers, which may have gaps."""
    if not (values.abs() >= 2**53).any() or (values.abs() >= 2**63).any():
        return values
    digits = text[values.notna()]
    if not digits.str.fullmatch(r"[-+]?\d+").all() or all(int(x) == float(x) for x in digits):
        return values
    whole = digits.map(int)
    return whole.astype("Int64").reindex(values.index) if values.hasnans else whole


def _refuse_stray_dates(cells: Any, path: Path) -> None:
    """Either a number was given a date's format, or 1.5 was typed and became the first of May."""
    types = cells.dropna().map(type)
    dates = types.index[types.isin(_TIMES)]
    if 0 < len(dates) <= types.isin([int, float]).sum():
        raise BadInput(
            f"Line {dates[0]} of {path} has a date or a time in column {cells.name!r}, which "
            "otherwise holds numbers. Format the cell as a number and check its value, or leave "
            "the column out with --drop."
        )


def _refuse_slips(strays: Any, values: Any, path: Path) -> None:
    """A few words among measurements are mistakes. Among 1, 2 and `3+`, they are categories."""
    measured = values.nunique() > 20 or (values != values.round()).any()
    few = strays.nunique() <= _FEW_STRAYS or len(strays) <= len(values) / 20
    if measured and few and len(strays) < len(values):
        raise BadInput(
            f"Line {strays.index[0]} of {path} has {strays.iloc[0][:40]!r} in column "
            f"{strays.name!r}, which otherwise holds numbers. Correct it, empty the cell, or leave "
            "the column out with --drop."
        )
