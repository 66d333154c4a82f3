"""Tables by name: a numeric CSV file, or one of scikit-learn's bundled sets."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import attrs

from arena.core.errors import BadInput, listing, unknown
from arena.scenarios.table import Table

BUNDLED = ("breast-cancer", "digits", "iris", "wine")
_ENCODING = "utf-8-sig"
# pandas would also take "None" as missing, but that is a fair name for a class.
_MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


def read_table(data: str, label: str | None, classes: Sequence[Any] | None) -> Table:
    path = Path(data)
    if path.is_file():
        data = str(path.resolve())
        X, y = _read_csv(path, label)
    elif data in BUNDLED:
        X, y = _read_bundled(data, label)
    else:
        raise unknown("file or bundled data set", data, BUNDLED)
    if classes is not None:
        classes = [str(name) for name in classes]
        chosen = _of_classes(y, classes)
        X, y = X[chosen], y[chosen]
    return attrs.evolve(Table.of(X, y), source={"data": data, "label": label, "classes": classes})


def _read_bundled(name: str, label: str | None) -> tuple[Any, Any]:
    from sklearn import datasets

    if label not in (None, "target"):
        raise BadInput(f"{name} comes with its labels; leave out the label column {label!r}.")
    bunch = getattr(datasets, "load_" + name.replace("-", "_"))(as_frame=True)
    return bunch.data, bunch.target.map(dict(enumerate(bunch.target_names.tolist())))


def _of_classes(y: Any, classes: list[str]) -> Any:
    if len(set(classes)) != 2:
        raise BadInput(f"classes must be two different labels; got {listing(classes)}.")
    labels = {f"{x:g}" if isinstance(x, float) else str(x): x for x in y.unique()}
    for name in classes:
        if name not in labels:
            raise unknown("class", name, sorted(labels))
    return y.isin([labels[name] for name in classes])


def _read_csv(path: Path, label: str | None) -> tuple[Any, Any]:
    import pandas as pd

    try:
        line, separator, header = _find_header(path, label)
        frame = pd.read_csv(
            path,
            sep=separator,
            header=None,
            skiprows=line,
            encoding=_ENCODING,
            skipinitialspace=True,
            skip_blank_lines=False,
            names=range(len(header) + 1),
            keep_default_na=False,
            na_values=_MISSING,
            low_memory=False,
        )
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except (OSError, csv.Error, pd.errors.ParserError) as error:
        raise BadInput(f"Cannot read {path}: {str(error).strip()}") from error
    if not isinstance(frame.index, pd.RangeIndex):
        raise BadInput(f"{path} has more fields in its rows than in its header.")
    frame.index += line + 1
    frame = frame.dropna(how="all")
    if frame.empty:
        raise BadInput(f"{path} has a header but no rows.")
    frame = _name_columns(frame, header, path)
    y = frame.pop(_label_column(header, label))
    if y.isna().any():
        raise BadInput(f"Line {y.isna().idxmax()} of {path} has no label.")
    X = pd.DataFrame({name: _numbers(column, path) for name, column in frame.items()})
    return X, y if y.dtype.kind in "biuf" else y.astype(str).str.strip()


def _find_header(path: Path, label: str | None) -> tuple[int, str, list[str]]:
    """The line that names the label is the header, and shows the separator."""
    with path.open(encoding=_ENCODING) as file:
        lines = [(number, text) for number, text in enumerate(islice(file, 20), 1) if text.strip()]
    if not lines:
        raise BadInput(f"{path} is empty.")
    readings = [
        (number, separator, [cell.strip() for cell in cells])
        for number, text in lines
        for separator in ",;\t|"
        for cells in csv.reader([text], delimiter=separator, skipinitialspace=True)
    ]
    # A title can hold the label's name too, but it has fewer cells than the header.
    readings.sort(key=lambda reading: -len(reading[2]))
    for number, separator, cells in readings:
        if sum(map(bool, cells)) > 1 and _label_column(cells, label) and not _is_data(cells):
            return number, separator, cells
    header = min(
        (r for r in readings if sum(map(bool, r[2])) > 1), key=lambda r: r[0], default=None
    )
    if header is None:
        raise BadInput(f"{path} needs a label column and at least one more, separated by commas.")
    if _is_data(header[2]):
        raise BadInput(f"{path} needs a header line of column names; line {header[0]} holds data.")
    if label is None:
        raise BadInput(f"Name the label column with --label. The columns: {listing(header[2])}.")
    raise unknown(f"label column in {path} named", label, header[2])


def _is_data(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell)]
    # Columns named 0, 1, 2, ... are what pandas writes for an array.
    counting = len(numbers) > 1 and numbers == [str(i) for i in range(len(numbers))]
    return len(numbers) >= len(cells) - 1 and not counting


def _label_column(header: list[str], label: str | None) -> str | None:
    if label is None or label in header:
        return label
    return next((name for name in header if name.lower() == label.strip().lower()), None)


def _name_columns(frame: Any, header: list[str], path: Path) -> Any:
    """Keep the named columns. Row names and empty columns have no name, and are left out."""
    repeated = [name for name, count in Counter(header).items() if name and count > 1]
    if repeated:
        raise BadInput(f"{path} has more than one column named {repeated[0]!r}.")
    first = frame[0]
    row_names = first.is_unique and (first.dtype.kind != "f" or (first % 1 == 0).all())
    # R gives row names no header cell, so that every row is one field longer.
    shifted = row_names and frame[len(header)].notna().all()
    names = ["", *header] if shifted else [*header, ""]
    for position, name in enumerate(names):
        filled = frame[position].notna()
        if not name and filled.any() and (position > 0 or not row_names):
            raise BadInput(
                f"Line {filled.idxmax()} of {path} has a value in column {position + 1}, "
                "which has no name in the header."
            )
    return frame.set_axis(names, axis=1)[[name for name in names if name]]


def _numbers(column: Any, path: Path) -> Any:
    import pandas as pd

    values = column
    if column.dtype.kind not in "biuf":
        text = column.astype(str).str.strip()
        # A decimal comma is certain once some value cannot be read as grouped thousands.
        commas = text[text.str.contains(",", regex=False, na=False)]
        grouped = commas.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+").all()
        if not grouped and not text.str.contains(".", regex=False, na=False).any():
            text = text.str.replace(",", ".", regex=False)
        values = pd.to_numeric(text.str.lower().replace({"true": "1", "false": "0"}), "coerce")
    faulty = ~(values.astype(float).abs() < float("inf"))
    if faulty.any():
        line = faulty.idxmax()
        found = "no value" if pd.isna(column[line]) else repr(str(column[line]))
        raise BadInput(
            f"Line {line} of {path} has {found} in column {column.name!r}. Every column but the "
            "label must hold plain, finite numbers."
        )
    return values.astype(float)
