"""A fingerprint of data that is the same in every process, and misses no type, shape or value."""

import pickle
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

_LITERALS = {str, bytes, int, float, bool, type(None), type(pd.NA)}


def digest_of(value: Any) -> str:
    return sha256(repr((type(value).__name__, _content(value))).encode()).hexdigest()


def digest_of_file(path: Path) -> str:
    """Of a file's bytes, or those of all the files in a folder."""
    digest = sha256()
    for part in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
        with part.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _content(value: Any) -> Any:
    """Something whose `repr` is complete, and owes nothing to addresses or to hash seeds."""
    match value:
        case list() | tuple():
            return value if set(map(type, value)) <= _LITERALS else list(map(_item, value))
        case set() | frozenset():
            return sorted(map(digest_of, value))
        case dict():
            return _content(list(value.items()))
        case np.ndarray() if value.dtype.hasobject:
            return _content(value.tolist())
        case np.ndarray():
            return value.dtype, value.shape, sha256(value.ravel().view(np.uint8).data).digest()
        case scipy.sparse.csr_array():
            places = value.indices.astype(np.int64), value.indptr.astype(np.int64)
            return _content([value.shape, value.data, *places])
        case pd.DataFrame():
            return [(digest_of(name), digest_of(cells)) for name, cells in value.items()]
        case pd.Series() if str(value.dtype).startswith("decimal"):
            # Stored records know Parquet's decimals as objects.
            return "object", _content(value.to_numpy(dtype=object, na_value=None))
        case pd.Series() | pd.Index():
            return str(value.dtype), _content(_column(value))
    # The `repr` of other objects may leave out their state.
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        return pickle.dumps(value, protocol=5)
    return value


def _item(value: Any) -> Any:
    return value if pd.api.types.is_scalar(value) else (type(value).__name__, _content(value))


def _column(cells: Any) -> Any:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.dtype.ordered, cells.dtype.categories, cells.array.codes
    if cells.dtype.kind == "f":
        # Before pandas 3.1, -0.0 and each kind of NaN have hashes of their own.
        cells = cells.where(cells != 0, 0.0).where(cells.notna())
    if cells.dtype.kind in "biufmM":
        return pd.util.hash_pandas_object(cells, index=False).to_numpy()
    # pandas would hash 1 and "1" alike.
    return cells.to_numpy(dtype=object)
