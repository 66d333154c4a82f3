"""Writing rows in the user's own columns, units and labels."""

import csv
import io
from collections.abc import Collection, Container
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd
import scipy

from arena.core.errors import BadInput
from arena.core.matrices import Mask, dense
from arena.core.sample import Sample
from arena.core.saving import save
from arena.scenarios.files import limits
from arena.scenarios.files.cells import FORMULA_START
from arena.scenarios.files.formats import format_named_by
from arena.scenarios.kinds import too_long_for_floats

MARK = "poisoned"
WRITABLE = ("csv", "tsv", "xlsx", "parquet", "npz", "libsvm")


def check_destination(path: Path) -> str:
    """The format that the name asks for."""
    kind = format_named_by(path)
    if kind not in WRITABLE:
        raise BadInput(f"Cannot export to {path}: end its name in .{', .'.join(WRITABLE)}.")
    if path.exists() or path.is_symlink():
        raise BadInput(f"{path} exists already, and is never overwritten. Choose another name.")
    return str(kind)


def write(
    path: Path,
    sample: Sample,
    label: tuple[int, str] | None,
    poisoned: Mask | None,
    sources: Collection[Path],
) -> None:
    """`label` gives the position and the name of the labels' column."""
    kind, content, schema = check_destination(path), io.BytesIO(), sample.schema
    if kind != "parquet":
        # The other formats have no types for lists and durations.
        schema = attrs.evolve(schema, conversions=())
    X, y = schema.rows(sample.X, sample.given), schema.labels(sample.y)
    try:
        if kind == "libsvm":
            _libsvm(X, y, poisoned, content)
        elif kind == "npz":
            marks: dict[str, Any] = {} if poisoned is None else {MARK: poisoned}
            y = y.astype(str) if y.dtype == object else y
            np.savez_compressed(content, X=_matrix(X, path), y=y, **marks)
        else:
            frame = X if hasattr(X, "columns") else pd.DataFrame(_dense(X, path))
            frame = _with_decimals(frame, sample) if kind == "parquet" else frame
            _table(_with_labels(frame, y, label, poisoned), kind, content)
    except (TypeError, ValueError) as error:
        raise BadInput(f"Cannot export this table as {kind}: {error}") from error
    save(path, content.getvalue(), replace=False, sources=sources)


def unused(name: str, taken: Container[str]) -> str:
    return unused(name + "_", taken) if name in taken else name


def _with_labels(frame: Any, y: Any, label: tuple[int, str] | None, poisoned: Mask | None) -> Any:
    position, name = label or (frame.shape[1], "label")
    frame = frame.set_axis([str(column) for column in frame.columns], axis=1).copy()
    frame.insert(position, unused(name, frame.columns), y)
    if poisoned is not None:
        frame[unused(MARK, frame.columns)] = poisoned
    return frame


def _with_decimals(frame: Any, sample: Sample) -> Any:
    """Columns that came as decimals, which the game has held as floats."""
    import pyarrow as pa

    frame, schema = frame.copy(deep=False), sample.schema
    names = [column.name for column in schema.encoding.columns] if schema.encoding else []
    for name, dtype in zip(names, schema.dtypes, strict=True):
        if not str(dtype).startswith("decimal"):
            continue
        if sample.given is not None and name in sample.given:
            frame[name] = sample.given[name].array
            continue
        # The shortest digits that give the same float. Poison that needs more widens the type.
        values = [None if np.isnan(x) else Decimal(str(x).removesuffix(".0")) for x in frame[name]]
        with suppress(pa.ArrowException):
            types = (pa.schema({"": kind}) for kind in (dtype.pyarrow_dtype, pa.infer_type(values)))
            wide = pa.unify_schemas(list(types), promote_options="permissive").types[0]
            frame[name] = pd.array(values, pd.ArrowDtype(wide))
    return frame


def _table(frame: Any, kind: str, content: io.BytesIO) -> None:
    if kind == "parquet":
        frame.to_parquet(content, index=False)
    elif kind == "xlsx":
        with pd.ExcelWriter(content, engine="xlsxwriter") as writer:
            # Left to itself, the library writes text that looks like a formula or a link as one.
            sheet = writer.book.add_worksheet("data")
            sheet.add_write_handler(
                str, lambda s, *cell: s.write_string(*cell) if cell[2] else None
            )
            # A workbook has no time zones, and rounds long whole numbers.
            long = [name for name, cells in frame.items() if _too_long_for_cells(cells)]
            text = dict.fromkeys([*frame.select_dtypes("datetimetz"), *long], "str")
            frame.astype(text).to_excel(writer, sheet_name="data", index=False)
    else:
        content.write(csv_text(frame, "\t" if kind == "tsv" else ",").encode())


def _too_long_for_cells(cells: Any) -> bool:
    if str(cells.dtype).startswith("decimal"):
        return bool((cells.astype("str").str.len() > 15).any())
    return too_long_for_floats(cells)


def csv_text(frame: Any, separator: str = ",") -> str:
    """Text that no spreadsheet takes for a formula."""
    frame = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = _inert(frame[name])
    # Quoted, so that no spreadsheet finds a formula by splitting a cell at another separator.
    text: str = frame.set_axis(_inert(pd.Series(frame.columns)), axis=1).to_csv(
        sep=separator, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    return text


def _inert(cells: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a cell, and our reader takes it off again."""
    # Beside a gap, pandas would write the category 1 as 1.0.
    text = (cells.astype(object) if cells.dtype == "category" else cells).astype("str")
    risky = text.str.match(rf"'*\s*{FORMULA_START}") & ~text.str.fullmatch(r"[-+]\d+(\.\d+)?")
    text = text.mask(risky, "'" + text)
    # The space keeps -5' from reading as -5 in quotes.
    return text.mask(risky & text.str.endswith("'"), text + " ")


def _dense(X: Any, path: Path) -> Any:
    limits.check_shape(path, *X.shape)
    return dense(X)


def _matrix(X: Any, path: Path) -> Any:
    return X.astype(float).to_numpy() if hasattr(X, "columns") else _dense(X, path)


def _libsvm(X: Any, y: Any, poisoned: Mask | None, content: io.BytesIO) -> None:
    rows = scipy.sparse.csr_array(X if scipy.sparse.issparse(X) else np.asarray(X, dtype=float))
    for i, label in enumerate(y.astype(float).tolist()):
        part = slice(*rows.indptr[i : i + 2])
        pairs = zip(rows.indices[part].tolist(), rows.data[part].tolist(), strict=True)
        fields = [repr(label), *(f"{j + 1}:{value!r}" for j, value in pairs)]
        mark = f" # {MARK}" if poisoned is not None and poisoned[i] else ""
        content.write(f"{' '.join(f.removesuffix('.0') for f in fields)}{mark}\n".encode())
