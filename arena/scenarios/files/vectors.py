"""Columns with a vector in each cell, such as embeddings, which become one column a number."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from arena.core.errors import BadInput
from arena.core.matrices import Array
from arena.scenarios.files import limits
from arena.scenarios.files.numbers import GAP, MISSING
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.kinds import MOST_CATEGORIES, find_column

# What Python prints around the numbers of an array, a tensor or a list of numpy's floats.
_WRAPPING = re.compile(r"^(array|tensor)\(|(?<=\])[^][]*\)$|np\.[a-z]+\d+\(|\)")
_NO_NUMBER = re.compile(r"None|null|\.\.\.")
_SAMPLED = 50


def spread(sheet: Sheet, path: Path, keep: Collection[Any] = ()) -> Sheet:
    """The vectors of a column `v` become the columns `v_0`, `v_1`, ..., unless `keep` names it."""
    widths = {
        j: _width(sheet.cells.iloc[:, j])
        for j, (name, dtype) in enumerate(
            sheet.cells.dtypes.items() if sheet.labels is None else ()
        )
        if dtype.kind == "O" and name not in keep
    }
    return _with_blocks(sheet, widths, path)


def spread_for(
    sheet: Sheet, path: Path, hints: Hints, drop: Sequence[Any], lock: Sequence[Any]
) -> tuple[Sheet, Hints, list[Any], list[Any]]:
    """A training file with its vectors spread, and the columns that the user gave, by name.

    A position counts the file's columns, and a vector is dropped or locked whole.
    """
    if sheet.labels is not None:
        return sheet, hints, list(drop), list(lock)
    columns = list(sheet.cells.columns)

    def name_of(given: Any) -> Any:
        with suppress(BadInput):
            return None if given is None else columns[find_column(given, columns, "column")]
        return given

    drop, codes = list(map(name_of, drop)), list(map(name_of, hints.categorical))
    hints = attrs.evolve(hints, label=name_of(hints.label), categorical=codes)
    sheet = spread(sheet, path, [hints.label, *drop, *codes])
    parts = vectors_among(sheet.cells.columns.difference(columns, sort=False))
    locked = [part for name in map(name_of, lock) for part in parts.get(name, [name])]
    return sheet, hints, drop, locked


def spread_like(sheet: Sheet, path: Path, columns: Collection[Any]) -> Sheet:
    """New rows, whose vectors must be those that gave the training table these `columns`."""
    if sheet.labels is not None:
        return sheet
    names = list(sheet.cells.columns)
    lacking = vectors_among([name for name in columns if name not in sheet.cells])
    widths = {
        j: int(lacking[name][-1].rpartition("_")[2]) + 1
        for j, name in enumerate(names)
        if name in lacking and name not in columns
    }
    if widths or len(names) >= len(columns):
        return _with_blocks(sheet, widths, path)
    # The names do not match, so the columns will go by position.
    return spread(sheet, path, columns)


def vectors_among(columns: Collection[Any]) -> dict[str, list[str]]:
    """The columns that each vector has become."""
    found: dict[str, list[str]] = {}
    for name in columns:
        if part := re.fullmatch(r"(.*)_[0-9]+", str(name)):
            found.setdefault(part[1], []).append(name)
    return found


def _with_blocks(sheet: Sheet, widths: Mapping[int, int], path: Path) -> Sheet:
    if not any(widths.values()):
        return sheet
    places = range(sheet.cells.shape[1])
    counts = [widths.get(j) or 1 for j in places]
    limits.check_shape(path, len(sheet.cells), sum(counts))
    blocks = {j: _block(sheet.cells.iloc[:, j], n, path) for j, n in widths.items() if n}

    def joined(cells: Any) -> Any:
        return pd.concat([blocks.get(j, cells.iloc[:, j]) for j in places], axis=1)

    def reread(at: list[int]) -> Any:
        origins = np.repeat(places, counts)[at].tolist()
        return joined(sheet.as_written(set(origins)).cells).iloc[:, at]

    return attrs.evolve(sheet, cells=joined(sheet.cells), reread=sheet.reread and reread)


def _width(cells: Any) -> int:
    """The length of most of the column's vectors, or 0 if it holds something else."""
    cells = cells.dropna()
    if all(_vector(cell) is None for cell in cells.iloc[:: len(cells) // _SAMPLED + 1]):
        return 0
    cells = cells[~cells.map(_is_gap).astype(bool)]
    sample = cells.iloc[:: len(cells) // _SAMPLED + 1]
    vectors = [vector for vector in map(_vector, sample) if vector is not None]
    width, count = max(Counter(map(len, vectors)).items(), key=lambda x: x[1], default=(0, 0))
    if 2 * count <= len(sample):
        return 0
    whole = not any((np.abs(vector - np.rint(vector)) > 0).any() for vector in vectors)
    if isinstance(first := cells.iloc[0], str):
        if "..." in first:
            return width
        # A footnote such as [12] is no vector, and neither is a range such as [18, 25].
        repeats = cells.astype("str").nunique() <= min(len(cells) / 2, MOST_CATEGORIES)
        if (whole and width == 1) or (repeats and (whole or width == 2)):
            return 0
    # Lists of whole numbers, such as tokens, may well differ in length. Embeddings do not.
    ragged = whole and any(vector is None or len(vector) != width for vector in map(_vector, cells))
    return 0 if ragged else width


def _block(cells: Any, width: int, path: Path) -> Any:
    block = np.full((len(cells), width), np.nan)
    filled = np.flatnonzero(cells.notna())
    for row, cell in zip(filled, cells.iloc[filled].tolist(), strict=True):
        vector = _vector(cell)
        if isinstance(cell, str) and vector is not None and "..." in cell:
            fault = "a vector that was cut short with '...'. Save vectors as lists, with tolist()"
        elif vector is not None and len(vector) == width:
            block[row] = vector
            continue
        elif _is_gap(cell):
            continue
        else:
            found = "no vector" if vector is None else f"a vector of length {len(vector):,}"
            fault = f"{found}, where one of length {width:,} is needed. Correct it"
        raise BadInput(
            f"Column {cells.name!r} on line {cells.index[row]} of {path} has {fault}, or leave the "
            "column out with --drop."
        )
    names = [f"{cells.name}_{place}" for place in range(width)]
    return pd.DataFrame(block, cells.index, names, copy=False)


def _is_gap(cell: Any) -> bool:
    return isinstance(cell, str) and (cell.strip() in MISSING or bool(GAP.fullmatch(cell.strip())))


def _vector(cell: Any) -> Array | None:
    """The numbers of a list or of its text, in one row however deep they are nested."""
    try:
        if isinstance(cell, str):
            return _parsed(cell.strip())
        if not isinstance(cell, list | tuple | np.ndarray):
            return None
        values = np.asarray(cell)
        if values.dtype == object:
            values = np.array([np.nan if x is None else _unnested(x) for x in cell])
        return values.astype(float).ravel() if values.dtype.kind in "iuf" else None
    except ValueError:
        return None


def _unnested(item: Any) -> Any:
    return _vector(item) if isinstance(item, list | np.ndarray) else item


def _parsed(text: str) -> Array | None:
    if text.startswith(("array(", "tensor(", "[np.")):
        text = _WRAPPING.sub("", text)
    if not (text.startswith("[") and text.endswith("]")) or "_" in text:
        return None
    text = _NO_NUMBER.sub("nan", text).replace("[", " ").replace("]", " ")
    return np.array(text.split("," if "," in text else None), dtype=float)
