"""Parquet: one file, or a folder of the parts of one table."""

from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import compute, parquet

from arena.core.text import counted
from arena.scenarios.files import arrow, limits, partitions
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.unpacking import File


def read(file: File, hints: Hints) -> Sheet:
    path, in_parts = file.path, file.plain.is_dir()
    files = partitions.files_in(path) if in_parts else [file.plain]
    abouts = [parquet.read_metadata(part) for part in files]
    _check_size(abouts, path)
    # Text is stored once however often it repeats, so it is measured before it is spelled out.
    tables = list(map(_with_text_packed, files, abouts))
    text = sum(_text_bytes(column) for table in tables for column in table.columns)
    limits.check_limit(path, text, limits.MOST_BYTES, "bytes of text")
    schemas = (arrow.plain(about.schema.to_arrow_schema()) for about in abouts)
    tables = [table.cast(schema) for table, schema in zip(tables, schemas, strict=True)]
    table = partitions.joined(tables, files, path) if in_parts else tables[0]
    frame, index = arrow.frame_of(table, abouts[0].metadata or {})
    notes = (f"Joined {counted(len(files), 'file')}.",) * in_parts
    return Sheet(
        frame, frame.index, decimal=hints.decimal, notes=notes, has_types=True, index=index
    )


def _check_size(abouts: list[Any], path: Path) -> None:
    groups = [about.row_group(index) for about in abouts for index in range(about.num_row_groups)]
    limits.check_shape(path, sum(about.num_rows for about in abouts), abouts[0].num_columns)
    values = sum(g.column(j).num_values for g in groups for j in range(g.num_columns))
    limits.check_limit(path, values, limits.MOST_CELLS, "cells")
    unpacked = sum(group.total_byte_size for group in groups)
    limits.check_limit(path, unpacked, limits.MOST_BYTES, "bytes unpacked")


def _with_text_packed(file: Path, about: Any) -> Any:
    texts = [c.path for c in about.schema if c.physical_type == "BYTE_ARRAY" and c.path == c.name]
    with parquet.ParquetFile(file, metadata=about, read_dictionary=texts) as opened:
        return opened.read()


def _text_bytes(column: Any) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (compute.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(compute.sum(part).as_py() or 0 for part in lengths)
