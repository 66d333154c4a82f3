"""Random choices of rows that an attacker cannot foresee."""

import hashlib

import numpy as np
import scipy

from arena.core.matrices import Array, Indices, Matrix, as_matrix, dense
from learners.parts.solver import WIDEST_HESSIAN


def keyed(rng: np.random.Generator, X: Matrix, labels: Indices) -> np.random.Generator:
    """A generator that depends on every cell and label, so that any poison changes all its draws.

    Dense and sparse copies of one table give the same one.
    """
    digest = hashlib.sha256(rng.bytes(16) + labels.astype(np.int64).tobytes())
    if X.shape[1] > WIDEST_HESSIAN:
        cells = scipy.sparse.csr_array(as_matrix(scipy.sparse.csr_array(X)))
        for part in cells.data, cells.indices.astype(np.int64), cells.indptr.astype(np.int64):
            digest.update(part.data)
    else:
        for start in range(0, X.shape[0], 1024):
            # Adding 0 turns −0 into 0.
            digest.update((as_matrix(dense(X[start : start + 1024])) + 0.0).data)
    return np.random.default_rng(int.from_bytes(digest.digest()))


def draw(masses: Array, most: int, rng: np.random.Generator) -> Indices:
    """Rows in proportion to their masses: in a small table, each once for every unit of mass."""
    order = rng.permutation(np.flatnonzero(masses))
    ends = np.cumsum(masses[order])
    count = round(min(max(ends[-1], len(order)), most))
    return np.sort(order[np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])])
