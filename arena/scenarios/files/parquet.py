"""Parquet, in which an embedding may be one column of lists."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet


def read(path: Path, hints: Hints) -> Sheet:
    with parquet.ParquetFile(path) as file:
        about = file.metadata
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        limits.check_shape(path, about.num_rows, about.num_columns)
        values = sum(g.column(j).num_values for g in groups for j in range(g.num_columns))
        limits.check_limit(path, values, limits.MOST_CELLS, "cells")
        unpacked = sum(group.total_byte_size for group in groups)
        limits.check_limit(path, unpacked, limits.MOST_BYTES, "bytes unpacked")
        schema = file.schema_arrow
    # Text is stored once however often it repeats, so it is measured before it is spelled out.
    table = parquet.ParquetFile(path, metadata=about, read_dictionary=_text_columns(about)).read()
    limits.check_limit(
        path, sum(map(_text_bytes, table.columns)), limits.MOST_BYTES, "bytes of text"
    )
    table = table.cast(schema)
    frame = table.to_pandas()
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis(range(1, len(frame) + 1)).rename(columns=lambda name: str(name).strip())
    parts = [_spread(cells, table) for _, cells in frame.items()]
    return Sheet(pd.concat(parts, axis=1), frame.index, decimal=hints.decimal, has_types=True)


def _text_columns(about: Any) -> list[str]:
    return [c.path for c in about.schema if c.physical_type == "BYTE_ARRAY" and c.path == c.name]


def _text_bytes(column: Any) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (compute.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(compute.sum(part).as_py() or 0 for part in lengths)


def _spread(cells: Any, table: Any) -> Any:
    """Lists of numbers, all of one length, become that many columns."""
    if cells.dtype != object or cells.name not in table.column_names:
        return cells
    lists = table[cells.name]
    inner = getattr(lists.type, "value_type", pa.null())
    if not (pa.types.is_floating(inner) or pa.types.is_integer(inner)):
        return cells
    lengths = compute.list_value_length(lists).drop_null().unique()
    if len(lengths) != 1:
        return cells
    values = compute.list_flatten(lists).to_numpy().astype(np.float64)
    filled = cells.dropna().index
    block = pd.DataFrame(values.reshape(len(filled), -1), index=filled).reindex(cells.index)
    return block.add_prefix(f"{cells.name}_")
