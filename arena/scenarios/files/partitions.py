"""A table that is stored as a folder of Parquet files, as Spark, Dask and pandas write it."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from arena.core.errors import BadInput, listing
from arena.scenarios.files.arrow import described
from arena.scenarios.files.cells import typed

_MISSING = "__HIVE_DEFAULT_PARTITION__"
_LOGS = ("_delta_log", ".hoodie")


def files_in(folder: Path) -> list[Path]:
    """In the order of their names, with part.2 before part.10."""
    if any((folder / log).exists() for log in _LOGS):
        raise BadInput(f"{folder} keeps old versions of its rows too. Save the table as Parquet.")
    files = []
    for file in folder.rglob("*"):
        # Writers mark their own files, such as _SUCCESS, with a first character.
        hidden = any(re.fullmatch(r"[._][^=]*", name) for name in file.relative_to(folder).parts)
        if file.is_file() and not hidden:
            with file.open("rb") as opened:
                if opened.read(4) != b"PAR1":
                    raise BadInput(
                        f"{folder} is a folder, and {file} is not Parquet. Give a file, or a "
                        "folder of Parquet files alone."
                    )
            files.append(file)
    if not files:
        raise BadInput(f"{folder} is a folder with no Parquet files. Give a file.")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(40), file.as_posix()))


def joined(tables: list[Any], files: list[Path], folder: Path) -> Any:
    """One table, in which a folder named `year=2020` gives its rows that column."""
    keys = [_keys(file.relative_to(folder)) for file in files]
    columns = [{*table.column_names, *found} for table, found in zip(tables, keys, strict=True)]
    for file, names in zip(files, columns, strict=True):
        if strangers := sorted(names ^ columns[0]):
            raise BadInput(f"Only one of {files[0]} and {file} has: {listing(strangers)}.")
    table = pa.concat_tables(tables, promote_options="permissive")
    notes = described(table)
    for name in (name for name in keys[0] if name not in table.column_names):
        values = pd.Series([found[name] for found in keys], dtype="str", name=name)
        # A folder's name has no type. Unless pandas noted text, it is read as a cell of CSV is.
        if notes.get(name, {}).get("numpy_type") not in ("str", "string", "object"):
            values = typed(values, ".", folder)
        rows = np.repeat(range(len(tables)), [len(part) for part in tables])
        table = table.append_column(name, pa.array(values).take(rows))
    places = {name: place for place, name in enumerate(notes)}
    return table.select(sorted(table.column_names, key=lambda name: places.get(name, len(places))))


def _keys(file: Path) -> dict[str, str | None]:
    pairs = (map(unquote, name.split("=", 1)) for name in file.parent.parts if "=" in name)
    return {key: None if value == _MISSING else value for key, value in pairs}
