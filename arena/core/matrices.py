"""Operations that take dense and sparse rows alike, and do not overflow on huge values."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Array | sparse.csr_array


def as_matrix(X: Any, copy: bool = False) -> Matrix:
    """X in float64: a C-ordered array or, if X is sparse, a new CSR array in canonical form."""
    if np.iscomplexobj(X):
        raise ValueError("complex numbers are not allowed")
    if not sparse.issparse(X):
        return np.array(X, dtype=np.float64, order="C", copy=copy or None)
    rows = sparse.csr_array(X, dtype=np.float64, copy=True)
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
    return sparse.csr_array((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)


def with_columns(X: Matrix, columns: Indices, values: Array) -> Matrix:
    """X with other values in these columns."""
    if len(columns) == 0:
        return X
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[:, columns] = values
        return X
    others = with_entries(X, np.where(np.isin(X.indices, columns), 0, X.data))
    block = sparse.coo_array(values)
    return others + sparse.csr_array((block.data, (block.row, columns[block.col])), X.shape)


def sealed(array: NDArray[Any]) -> NDArray[Any]:
    """Give up an array for good. Unlike its owner, the view returned cannot be made writeable."""
    array.flags.writeable = False
    return array.view()


def read_only(X: Matrix) -> Matrix:
    """A view of X that refuses writes. X itself stays as it is."""
    if isinstance(X, np.ndarray):
        return sealed(X.view())
    parts = tuple(sealed(part.view()) for part in (X.data, X.indices, X.indptr))
    return sparse.csr_array(parts, shape=X.shape)


def stack(blocks: Sequence[Matrix]) -> Matrix:
    if isinstance(blocks[0], np.ndarray):
        return np.concatenate(blocks)
    return sparse.vstack(blocks, format="csr")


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
    low, high = column_range(X)
    size = np.maximum(np.maximum(-low, high), np.finfo(float).tiny)
    values = entries(X) / by_column(X, size)
    mean = share @ with_entries(X, values)
    values -= by_column(X, mean)
    variance = share @ with_entries(X, np.square(values, out=values))
    if not isinstance(X, np.ndarray):
        zeros = 1 - share @ with_entries(X, np.ones(X.nnz))
        variance += np.where(zeros > 1e-12, zeros, 0) * mean**2
    varies = low < high
    return np.where(varies, mean * size, low), np.sqrt(variance) * size * varies


def unit(vector: Array) -> Array:
    """The vector at length 1, or zeros if it has no direction."""
    size = np.abs(vector).max()
    if size == 0:
        return np.zeros_like(vector)
    scaled: Array = vector / size
    return scaled / float(np.sqrt(scaled @ scaled))
