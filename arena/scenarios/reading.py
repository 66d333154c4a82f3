"""Tables by name: a file, or one of scikit-learn's bundled sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import scipy

from arena.core.errors import BadInput, listing, unknown
from arena.core.text import counted
from arena.scenarios.domain import Domain
from arena.scenarios.files.formats import read_sheet
from arena.scenarios.files.sheet import Hints, Layout, Sheet
from arena.scenarios.kinds import find_column, folded
from arena.scenarios.rows import Rows, two_classes
from arena.scenarios.table import Table

if TYPE_CHECKING:
    from arena.scenarios.files.labelled import Reading

BUNDLED = ("breast-cancer", "digits", "iris", "wine")


def read_table(
    data: str,
    test_data: str | None,
    hints: Hints,
    classes: Sequence[Any] | None,
    drop: Sequence[Any],
    lock: Sequence[Any],
    domain: Domain | None,
) -> Table:
    from arena.scenarios.files.labelled import labelled, labelled_like
    from arena.scenarios.files.vectors import spread_for, spread_like

    hints = attrs.evolve(
        hints, classes=[str(name) for name in ([] if classes is None else classes)]
    )
    files = [Path(name) for name in (data, test_data) if name is not None]
    sheets = _one_width([_sheet(path, hints) for path in files])
    sheets[0], named, dropped, locked = spread_for(sheets[0], files[0], hints, drop, lock)
    reading = labelled(sheets[0], files[0], named, dropped)
    codes = [_feature(name, reading, "categorical") for name in named.categorical]
    rows, kinds = reading.rows.with_kinds(codes, index=sheets[0].index)
    test, notes = None, list(reading.notes)
    if test_data is not None:
        sheets[1] = spread_like(sheets[1], files[1], reading.columns)
        tested = labelled_like(sheets[1], files[1], sheets[0], reading, named, drop)
        test = tested.rows
        notes += [f"Test file: {note}" for note in tested.notes]
    if classes is not None:
        chosen = _named_classes(rows, hints.classes)
        rows, test = _of_classes(rows, chosen), test and _of_classes(test, chosen)
        if others := len(reading.rows) - len(rows):
            notes.append(f"Left out {counted(others, 'row')} of other classes.")
    try:
        two_classes(rows)
    except BadInput as error:
        causes = [str(error), f"The labels are those of column {reading.label_name}.", *notes]
        if len(rows) < len(sheets[0].lines) and len(set(rows.labels)) == 1:
            causes.append("A mark such as NA is a class only if --classes names it.")
        raise BadInput(" ".join(causes)) from error
    arguments = attrs.asdict(hints) | {
        "data": _place(files[0]),
        "test_data": test_data and _place(files[1]),
        "drop": [str(name) for name in drop],
        "lock": [str(name) for name in lock],
    }
    return Table.of(
        rows,
        test,
        domain,
        [_feature(name, reading, "locked") for name in locked],
        kinds,
        source={key: value for key, value in arguments.items() if value not in (None, [])},
        label=(reading.columns_before_label, reading.label_name),
        notes=tuple(notes),
        layout=_layout(sheets[0], reading),
        files=tuple(path.resolve() for path in files if _is_stored(path)),
        skipped=sheets[0].notes,
    )


def _layout(sheet: Sheet, reading: "Reading") -> Layout:
    width, label = len(reading.columns), reading.label
    dropped = [j for j in np.delete(np.arange(width), reading.kept).tolist() if j != label]
    named = sheet.named and label is not None
    return Layout(width, label, dropped, named, sheet.decimal, sheet.first_index)


def _place(path: Path) -> str:
    return str(path.resolve() if _is_stored(path) else path)


def _is_stored(path: Path) -> bool:
    """A folder that happens to be called `wine` does not hide the bundled set."""
    return path.is_file() or (path.is_dir() and str(path) not in BUNDLED)


def _sheet(path: Path, hints: Hints) -> Sheet:
    if _is_stored(path):
        return read_sheet(path, hints)
    if str(path) not in BUNDLED:
        if path.exists():
            raise BadInput(f"{path} is a pipe or a device; give a file.")
        raise unknown("file or bundled data set", str(path), BUNDLED)
    from sklearn import datasets

    bunch = getattr(datasets, "load_" + str(path).replace("-", "_"))(as_frame=True)
    labels = bunch.target.map(dict(enumerate(bunch.target_names.tolist())))
    return Sheet(bunch.data.assign(target=labels), np.arange(len(labels)), label="target")


def _one_width(sheets: list[Sheet]) -> list[Sheet]:
    """A LIBSVM file says neither how wide it is nor whether it counts from 0."""
    matrices = [sheet.cells for sheet in sheets if scipy.sparse.issparse(sheet.cells)]
    width = max((X.shape[1] for X in matrices), default=0)
    first = 0 if any((X.indices == 0).any() for X in matrices) else 1

    def widened(X: Any) -> Any:
        return scipy.sparse.csr_array(
            (X.data, X.indices - first, X.indptr), (X.shape[0], width - first)
        )

    return [
        attrs.evolve(s, cells=widened(s.cells), first_index=first)
        if scipy.sparse.issparse(s.cells)
        else s
        for s in sheets
    ]


def _named_classes(rows: Rows, names: Sequence[str]) -> list[Any]:
    import pandas as pd

    labels, chosen = sorted(pd.unique(rows.labels).tolist()), []
    for name in names:
        exact = [x for x in labels if str(x) == name or x == pd.to_numeric(name, "coerce")]
        found = exact or [x for x in labels if folded(x) == folded(name)]
        if len(found) != 1:
            raise unknown("class", name, map(str, labels))
        chosen += found
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise BadInput(f"classes must be two different labels; got {listing(names)}.")
    return chosen


def _of_classes(rows: Rows, classes: list[Any]) -> Rows:
    kept = np.flatnonzero((rows.labels == classes[0]) | (rows.labels == classes[1]))
    if kept.size == 0:
        raise BadInput(f"No row of {rows.file} has the label {classes[0]!r} or {classes[1]!r}.")
    return rows[kept]


def _feature(given: Any, reading: "Reading", role: str) -> Any:
    """Positions count the file's columns, the label and the dropped ones included."""
    position = find_column(given, reading.columns, f"column to be {role}")
    if position not in reading.kept:
        name = reading.columns[position]
        raise BadInput(f"Column {name!r} cannot be {role}: it is the label, or it is dropped.")
    return reading.rows.names[reading.kept.index(position)]
