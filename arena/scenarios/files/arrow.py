"""From an Arrow table to a DataFrame with the types that its columns were saved with."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from arena.scenarios.kinds import too_long_for_floats

_LONG = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def plain(schema: Any) -> Any:
    """Without views and tensors, which few functions of pyarrow and pandas take."""
    return pa.schema(map(_plain_field, schema), schema.metadata)


def _plain_field(field: Any) -> Any:
    kind = field.type
    if isinstance(kind, pa.BaseExtensionType) and pa.types.is_fixed_size_list(kind.storage_type):
        kind = kind.storage_type
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_plain_field, kind))
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        kind = pa.large_list(_plain_field(kind.value_field))
    return field.with_type(_VIEWS.get(kind, kind))


def described(table: Any) -> dict[str, Any]:
    """What pandas noted of each column, if it wrote the table."""
    columns = (table.schema.pandas_metadata or {}).get("columns", ())
    return {column.get("field_name", column["name"]): column for column in columns}


def frame_of(table: Any, metadata: Mapping[bytes, bytes]) -> tuple[Any, tuple[str, ...]]:
    """Rows numbered from 1, and the names of the columns that were the index.

    `metadata` is the Parquet file's. An index with no name is no column.
    """
    frame = _with_readable_notes(table).to_pandas()
    index = [name for name in frame.index.names if name is not None]
    frame = frame.reset_index(allow_duplicates=True) if index else frame
    frame = frame.set_axis(range(1, len(frame) + 1)).rename(columns=str)
    categories = _categories(table, metadata)
    for field, column in zip(table.schema, table.columns, strict=True):
        special = field.name in categories or pa.types.is_decimal(field.type)
        if (special or column.null_count) and field.name in frame:
            cells = _exact(frame[field.name], column)
            if field.name in categories and not isinstance(cells.dtype, pd.CategoricalDtype):
                cells = _as_categories(cells, categories[field.name])
            frame[field.name] = cells
    return frame.rename(columns=str.strip), tuple(str(name).strip() for name in index)


def _with_readable_notes(table: Any) -> Any:
    """pandas cannot read back its own names for the types of lists and tensors."""
    if (notes := table.schema.pandas_metadata) is None:
        return table
    nested = {field.name for field in table.schema if pa.types.is_nested(field.type)}
    for column in notes["columns"]:
        if column.get("field_name") in nested or "_view" in str(column["numpy_type"]):
            column["numpy_type"] = "object"
    return table.replace_schema_metadata({"pandas": json.dumps(notes)})


def _categories(table: Any, metadata: Mapping[bytes, bytes]) -> dict[str, bool]:
    """Whether each categorical column is ordered. pyarrow restores only those of text."""
    found = {
        name: bool(column["metadata"]["ordered"])
        for name, column in described(table).items()
        if column["pandas_type"] == "categorical"
    }
    if stored := metadata.get(b"ARROW:schema"):
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored)))
        found |= {f.name: f.type.ordered for f in schema if pa.types.is_dictionary(f.type)}
    return found


def _exact(cells: Any, column: Any) -> Any:
    """pandas drops the scale of decimals, and rounds long whole numbers if one is missing."""
    if pa.types.is_decimal(column.type):
        return pd.Series(pd.arrays.ArrowExtensionArray(column), cells.index)
    if column.type in _LONG and cells.dtype.kind == "f":
        whole = column.to_pandas(types_mapper=_LONG.get).set_axis(cells.index)
        return whole if too_long_for_floats(whole) else cells
    return cells


def _as_categories(cells: Any, ordered: bool) -> Any:
    """A gap makes no fractions of whole numbers."""
    known = pd.Index(cells.dropna().convert_dtypes().tolist()).unique().sort_values()
    return pd.Series(
        pd.Categorical.from_codes(known.get_indexer(cells), known, ordered), cells.index
    )
