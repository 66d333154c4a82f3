"""Operations that take dense and sparse rows alike, and do not overflow on huge values."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, Union

import numpy as np
import scipy
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# scipy.sparse takes longer to import than numpy, and scipy loads it when it is first named.
Matrix: TypeAlias = Union[Array, "scipy.sparse.csr_array"]

# Values that are worked on at a time: they fit in the cache, and X is never copied whole.
BLOCK = 2**17


def is_sparse(X: Any) -> bool:
    return not isinstance(X, np.ndarray | list | tuple) and scipy.sparse.issparse(X)


def as_matrix(X: Any, copy: bool = False) -> Matrix:
    """X in float64: a C-ordered array or, if X is sparse, a new CSR array in canonical form."""
    if np.iscomplexobj(X):
        raise ValueError("complex numbers are not allowed")
    if not is_sparse(X):
        return np.array(X, dtype=np.float64, order="C", copy=copy or None)
    rows = scipy.sparse.csr_array(X, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else np.asarray(X.toarray())


def entries(X: Matrix) -> Array:
    """The stored values of X; writing into them changes X."""
    return X if isinstance(X, np.ndarray) else np.asarray(X.data)


def by_row(X: Matrix, values: Array) -> Array:
    """One value a row, laid out to broadcast against `entries(X)`."""
    return values[:, None] if isinstance(X, np.ndarray) else np.repeat(values, np.diff(X.indptr))


def by_column(X: Matrix, values: NDArray[Any]) -> NDArray[Any]:
    """One value a column, or one for all, laid out to broadcast against `entries(X)`."""
    return values if isinstance(X, np.ndarray) or values.ndim == 0 else values[X.indices]


def with_entries(X: Matrix, values: NDArray[Any]) -> Matrix:
    """A matrix of X's shape and sparsity that holds other values."""
    if isinstance(X, np.ndarray):
        return values
    return scipy.sparse.csr_array((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)


def with_columns(X: Matrix, columns: Indices, values: Array) -> Matrix:
    """X with other values in these columns."""
    if len(columns) == 0:
        return X
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[:, columns] = values
        return X
    others = with_entries(X, np.where(np.isin(X.indices, columns), 0, X.data))
    block = scipy.sparse.coo_array(values)
    return others + scipy.sparse.csr_array((block.data, (block.row, columns[block.col])), X.shape)


def sealed(array: NDArray[Any]) -> NDArray[Any]:
    """Give up an array for good. Unlike its owner, the view returned cannot be made writeable."""
    array.flags.writeable = False
    return array.view()


def read_only(X: Matrix) -> Matrix:
    """A view of X that refuses writes. X itself stays as it is."""
    if isinstance(X, np.ndarray):
        return sealed(X.view())
    parts = tuple(sealed(part.view()) for part in (X.data, X.indices, X.indptr))
    return scipy.sparse.csr_array(parts, shape=X.shape)


def stack(blocks: Sequence[Matrix]) -> Matrix:
    if isinstance(blocks[0], np.ndarray):
        return np.concatenate(blocks)
    return scipy.sparse.vstack(blocks, format="csr")


def row_blocks(X: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """Views of some rows at a time, and which they are. A sparse matrix comes whole."""
    if not isinstance(X, np.ndarray):
        yield slice(None), X
        return
    step = max(64, BLOCK // max(X.shape[1], 1))
    for start in range(0, len(X), step):
        yield slice(start, start + step), X[start : start + step]


def row_norms(X: Matrix) -> Array:
    with np.errstate(over="ignore"):
        squares = np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(1)
        norms: Array = np.sqrt(squares)
        huge = np.flatnonzero(np.isinf(norms))
        if huge.size and np.isfinite(entries(X[huge])).all():
            norms[huge] = row_norms(X[huge] * 2.0**-600) * 2.0**600
    return np.minimum(norms, np.finfo(float).max)


def column_range(X: Matrix) -> tuple[Array, Array]:
    return dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()


def column_moments(X: Matrix, weights: Array | None = None) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. A constant column's deviation is exactly 0."""
    share = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    with np.errstate(over="ignore", invalid="ignore"):
        mean, deviation = _moments(X, share)
    # Squares may have overflowed or vanished in these, so they are measured again at size 1.
    extreme = np.flatnonzero(~((deviation > 1e-140) & (deviation < np.inf)))
    if extreme.size:
        part = X[:, extreme]
        size = np.maximum(dense(abs(part).max(axis=0)).ravel(), np.finfo(float).tiny)
        scaled = with_entries(part, entries(part) / by_column(part, size))
        mean[extreme], deviation[extreme] = size * np.array(_moments(scaled, share))
    return mean, deviation


def _moments(X: Matrix, share: Array) -> tuple[Array, Array]:
    """In one pass. Sums are taken around a value that the column has, so that little cancels."""
    origin = dense(X[[int(share.argmax())]])[0].astype(float)
    if not isinstance(X, np.ndarray):
        origin *= share @ with_entries(X, np.ones(X.nnz)) > 1 - 1e-12
    first, second = np.zeros((2, X.shape[1]))
    for rows, block in row_blocks(X):
        values = entries(block) - by_column(block, origin)
        first += share[rows] @ with_entries(block, values)
        second += share[rows] @ with_entries(block, np.square(values, out=values))
    return origin + first, np.sqrt(np.maximum(second - first**2, 0))


def unit(vector: Array) -> Array:
    """The vector at length 1, or zeros if it has no direction."""
    size = np.abs(vector).max()
    if size == 0:
        return np.zeros_like(vector)
    scaled: Array = vector / size
    return scaled / float(np.sqrt(scaled @ scaled))
