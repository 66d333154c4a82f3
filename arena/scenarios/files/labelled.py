"""From a file to labelled rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from arena.core.errors import BadInput, listing
from arena.core.text import counted
from arena.scenarios.files.cells import as_text, typed, typed_labels
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.kinds import NESTED, TIMESTAMP, find_column, find_columns, folded, kind_of
from arena.scenarios.rows import Rows
from arena.scenarios.spellings import one_spelling, respelled

LABEL_NAMES = ("label", "class", "target", "y")
_MOST_GUESSED_CLASSES = 30


@attrs.frozen(eq=False)
class Reading:
    """A file's rows that have a label. `label` and `kept` are positions in `columns`."""

    rows: Rows
    columns: Sequence[Any]
    label: int | None
    label_name: str
    kept: Sequence[int]
    notes: tuple[str, ...]

    @property
    def columns_before_label(self) -> int:
        return len(self.kept) if self.label is None else sum(j < self.label for j in self.kept)


def labelled(
    sheet: Sheet, path: Path, hints: Hints, drop: Sequence[Any], like: Rows | None = None
) -> Reading:
    """What is text in the training rows `like`, if there are any, is text here too."""
    label, known = hints.label, _categories(like)
    in_text = like is not None and isinstance(like.labels[0], str)
    columns: Sequence[Any]
    if sheet.labels is None:
        columns = list(sheet.cells.columns)
        if (repeated := sheet.cells.columns[sheet.cells.columns.duplicated()]).size:
            raise BadInput(f"{path} has more than one column named {repeated[0]!r}.")
        position = _label_position(sheet, label, path)
        # pandas types a long file in parts, so a column of objects may be text that lost digits.
        kinds = enumerate(sheet.cells.dtypes.items())
        texts = {j for j, (key, dtype) in kinds if key in known or dtype == "object"}
        codes = find_columns(hints.categorical, columns, "categorical column")
        texts |= {*codes, *_rounded(sheet.cells)}
        if in_text or _has_fractions(sheet.cells.iloc[:, position]):
            texts.add(position)
        sheet = sheet.as_written(texts)
        name, cells = columns[position], sheet.cells.iloc[:, position]
    else:
        if label is not None and folded(label) not in (sheet.label, "0", "first"):
            raise BadInput(f"{path} keeps its labels apart from its columns; leave out --label.")
        columns, position = range(sheet.cells.shape[1]), None
        name, cells = sheet.label, pd.Series(sheet.labels.tolist())
    cells = cells.reset_index(drop=True)
    labels = typed_labels(cells, hints.classes, sheet.decimal, sheet.has_types or in_text)
    labels = one_spelling(labels)
    if like is not None:
        labels = respelled(labels.rename(name), pd.unique(like.labels).tolist(), path, stop=".")
    if labels.empty:
        raise BadInput(f"No row of {path} has a label in column {name!r}.")
    dropped = [find_column(given, columns, "column to drop") for given in drop]
    if position in dropped:
        raise BadInput(f"The label column, {name!r}, cannot be dropped.")
    kept = np.delete(np.arange(len(columns)), dropped + ([] if position is None else [position]))
    rows, notes = labels.index.to_numpy(), list(sheet.notes)
    lines = np.asarray(sheet.lines)
    if missing := len(lines) - len(rows):
        first = np.delete(lines, rows)[0]
        notes.append(f"Left out {counted(missing, 'row')} with no label, first on line {first}.")
    if dropped:
        notes.append(f"Dropped {listing((columns[j] for j in dropped), 6)}.")
    if position is None:
        X = sheet.cells[rows] if missing else sheet.cells
        X = X[:, kept] if dropped else X
    else:
        frame = sheet.cells.iloc[rows if missing else slice(None), kept]
        coded, values = {columns[j] for j in codes}, {}
        for key, cells in frame.items():
            if key in known:
                values[key] = as_text(cells, known[key])
            else:
                values[key] = (
                    _codes(cells, sheet, path)
                    if key in coded
                    else typed(cells, sheet.decimal, path)
                )
        X = pd.DataFrame(values, index=frame.index, copy=False)
    found = Rows.of(X, labels.to_numpy(), lines[rows], str(path))
    return Reading(found, columns, position, str(name), kept.tolist(), tuple(notes))


def labelled_like(
    test: Sheet, path: Path, training: Sheet, reading: Reading, hints: Hints, drop: Sequence[Any]
) -> Reading:
    """A test file's rows, under the names that `reading` took from the training file."""
    if (test.labels is None) != (training.labels is None):
        raise BadInput(f"{path} and the training file must both have a label column, or neither.")
    if reading.label is None:
        return labelled(test, path, attrs.evolve(hints, label=None), drop, reading.rows)
    places, found = sorted([*reading.kept, reading.label]), list(test.cells.columns)
    names = [reading.columns[j] for j in places]
    if test.named and training.named:
        places = find_columns(names, found, f"column in {path}", positions=False)
    elif len(found) != (count := len(reading.columns)):
        raise BadInput(f"{path} has {len(found)} columns, but the training file has {count}.")
    sheet = attrs.evolve(test.selected(places, names), decimal=test.decimal or training.decimal)
    codes = find_columns(hints.categorical, reading.columns, "categorical column")
    hints = attrs.evolve(
        hints, label=reading.label_name, categorical=[reading.columns[j] for j in codes]
    )
    return labelled(sheet, path, hints, (), reading.rows)


def _codes(cells: Any, sheet: Sheet, path: Path) -> Any:
    """Codes are read as labels are: as numbers only if no two then become one."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or kind_of(cells, None) in (NESTED, TIMESTAMP):
        return typed(cells, sheet.decimal, path)
    codes = typed_labels(cells, (), sheet.decimal, sheet.has_types)
    return codes.reindex(cells.index).infer_objects()


def _categories(rows: Rows | None) -> dict[Any, Any]:
    if rows is None or not rows.is_frame:
        return {}
    return {
        name: set(cells.dropna())
        for name, cells in rows.X.select_dtypes(["str", "category"]).items()
    }


def _rounded(frame: Any) -> set[int]:
    """The columns of floats that may be long whole numbers with a gap."""
    floats = np.flatnonzero([dtype == "float64" for dtype in frame.dtypes])
    huge = np.abs(frame.iloc[:1000, floats].to_numpy(float)) >= 2**53
    return set(floats[huge.any(axis=0)].tolist())


def _has_fractions(cells: Any) -> bool:
    return bool(cells.dtype.kind == "f" and (cells % 1 > 0).any())


def _class_count(sheet: Sheet, position: int) -> int:
    cells = sheet.cells.iloc[:, position]
    if _has_fractions(cells) and cells.nunique() <= _MOST_GUESSED_CLASSES:
        cells = sheet.as_written([position]).cells.iloc[:, position]
    labels = typed_labels(cells, (), sheet.decimal, keep_text=False).drop_duplicates()
    return int(one_spelling(labels.head(3 * _MOST_GUESSED_CLASSES)).nunique())


def _label_position(sheet: Sheet, label: Any, path: Path) -> int:
    names = list(sheet.cells.columns)
    if label is not None:
        try:
            return find_column(label, names, f"label column in {path}")
        except BadInput as error:
            if sheet.named:
                raise
            raise BadInput(
                f"{path} has no header: line {sheet.lines[0]} holds data. Give the label's "
                f"position, from 0 to {len(names) - 1}, or -1 for the last; got {label!r}."
            ) from error
    usual = [name for name in names if folded(name) in LABEL_NAMES]
    if sheet.label or len(usual) == 1:
        return names.index(sheet.label or usual[0])
    # Files with no header keep the label at one end. If both could be it, nothing is guessed.
    first, last = (_class_count(sheet, end) for end in (0, len(names) - 1))
    if not sheet.named and (first == 2) != (last == 2):
        return 0 if first == 2 else len(names) - 1
    if not sheet.named and 2 < last <= _MOST_GUESSED_CLASSES:
        return len(names) - 1
    raise BadInput(f"Name the label column with --label. The columns: {listing(names)}.")
