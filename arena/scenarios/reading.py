"""Tables by name: a numeric CSV file, or one of scikit-learn's bundled sets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from arena.core.errors import BadInput, listing, unknown
from arena.scenarios.header import ENCODING, find_header
from arena.scenarios.rows import Rows
from arena.scenarios.table import Table

BUNDLED = ("breast-cancer", "digits", "iris", "wine")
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
    return attrs.evolve(
        Table.of(Rows.of(X, y)), source={"data": data, "label": label, "classes": classes}
    )


def _read_bundled(name: str, label: str | None) -> tuple[Any, Any]:
    from sklearn import datasets

    if label not in (None, "target"):
        raise BadInput(f"{name} comes with its labels; leave out the label column {label!r}.")
    bunch = getattr(datasets, "load_" + name.replace("-", "_"))(as_frame=True)
    return bunch.data, bunch.target.map(dict(enumerate(bunch.target_names.tolist())))


def _of_classes(y: Any, classes: list[str]) -> Any:
    if len(set(classes)) != 2:
        raise BadInput(f"classes must be two different labels; got {listing(classes)}.")
    import pandas as pd

    labels = classes if y.dtype.kind not in "iuf" else pd.to_numeric(classes, "coerce")
    y = y.astype(str) if y.dtype.kind == "b" else y
    for name, label in zip(classes, labels, strict=True):
        if not (y == label).any():
            raise unknown("class", name, map(str, sorted(y.unique())))
    return y.isin(labels)


def _read_csv(path: Path, label: str | None) -> tuple[Any, Any]:
    import pandas as pd

    try:
        header = find_header(path, label)
        frame = pd.read_csv(
            path,
            sep=header.separator,
            header=None,
            skiprows=header.row,
            encoding=ENCODING,
            skipinitialspace=True,
            skip_blank_lines=False,
            names=range(len(header.names) + 1),
            keep_default_na=False,
            na_values=_MISSING,
            low_memory=False,
        )
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except (OSError, pd.errors.ParserError) as error:
        raise BadInput(f"Cannot read {path}: {str(error).strip()}") from error
    if not isinstance(frame.index, pd.RangeIndex):
        raise BadInput(f"{path} has more fields in its rows than in its header.")
    frame.index += header.row + 1
    frame = frame.dropna(how="all")
    if frame.empty:
        raise BadInput(f"{path} has a header but no rows.")
    frame = _name_columns(frame, header.names, path)
    y = frame.pop(header.label)
    if y.isna().any():
        raise BadInput(f"Line {y.isna().idxmax()} of {path} has no label.")
    X = pd.DataFrame({name: _numbers(column, path) for name, column in frame.items()})
    # An empty row makes pandas read whole numbers as floats.
    if y.dtype.kind == "f" and (y % 1 == 0).all():
        y = y.astype("int64")
    return X, y if y.dtype.kind in "biuf" else y.astype(str).str.strip()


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
