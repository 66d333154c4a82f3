"""The formats that hold a matrix and its labels apart: LIBSVM and numpy's npz."""

import math
import re
import zipfile
from array import array
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

from arena.core.errors import BadInput, listing
from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import text_of
from arena.scenarios.files.unpacking import File

_PAIRS = re.compile(r"[^ \t:]++(?:[ \t]++[0-9]++:[^ \t:]++)*+")
_QUERY = re.compile(r"qid:\S+")


def read_libsvm(file: File, hints: Hints) -> Sheet:
    """Column 0 is there even if the file counts from 1, which only both files of a split tell."""
    path, text = file.path, text_of(file.plain)
    limits.check_limit(path, text.count(":"), limits.MOST_CELLS, "cells")
    lines, ends, labels, pairs = [], [0], array("d"), array("d")
    for number, line in enumerate(_QUERY.sub("", text).split("\n"), 1):
        if row := line.partition("#")[0].strip():
            try:
                if not _PAIRS.fullmatch(row):
                    raise ValueError("it must be a label, and then pairs index:value")
                label, *numbers = map(float, row.replace(":", " ").split())
            except ValueError as error:
                raise BadInput(f"Line {number} of {path} is not LIBSVM: {error}.") from error
            lines.append(number)
            labels.append(label)
            pairs.fromlist(numbers)
            ends.append(len(pairs) // 2)
    indices, values = np.reshape(pairs, (-1, 2)).T
    width = indices.max(initial=0) + 1
    limits.check_limit(path, width, limits.MOST_SPARSE_COLUMNS, "columns")
    X = scipy.sparse.csr_array((values.copy(), indices.astype(int), ends), (len(lines), int(width)))
    X.sum_duplicates()
    if X.nnz < len(values):
        number = lines[np.argmax(X.indptr != ends) - 1]
        raise BadInput(f"Line {number} of {path} has the same index twice.")
    return Sheet(X, lines, np.array(labels), "label")


def read_npz(file: File, hints: Hints) -> Sheet:
    path = file.path
    with zipfile.ZipFile(file.plain) as archive:
        limits.check_unpacked(path, archive, limits.MOST_BYTES)
        keys = {name.removesuffix(".npy"): name for name in archive.namelist()}
        X, y = (_array(archive, keys, key, path) for key in ("X", "y"))
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise BadInput(
            f"{path} needs a matrix X and one label a row in y; got shapes {X.shape} and {y.shape}."
        )
    lines = np.arange(1, len(y) + 1)
    if X.dtype.kind in "SU":
        # An array has one type, so that numbers beside categories are saved as text.
        cells = pd.DataFrame(X, index=lines).rename(columns=str).assign(y=y)
        return Sheet(cells, lines, label="y", named=False, decimal=".", has_types=True)
    return Sheet(X, lines, y, "y", has_types=True)


def _array(archive: zipfile.ZipFile, keys: dict[str, str], key: str, path: Path) -> np.ndarray:
    name = keys.get(key) or keys.get(key.swapcase())
    if name is None:
        raise BadInput(f"{path} needs the arrays X and y; it has {listing(keys) or 'none'}.")
    with archive.open(name) as file:
        old = np.lib.format.read_magic(file) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, _, dtype = header(file)
        if dtype.hasobject:
            raise BadInput(
                f"{key} in {path} is pickled, and a pickle can run code, so it is never loaded. "
                f"Save it as numbers or text, with {key}.astype(float) or {key}.astype(str)."
            )
        limits.check_limit(path, math.prod(shape), limits.MOST_CELLS, "cells")
        limits.check_limit(path, math.prod(shape) * dtype.itemsize, limits.MOST_BYTES, "bytes")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
