"""The rules of a domain that tie columns together. Each can test rows, and mend them."""

from typing import Any, ClassVar

import attrs
import numpy as np

from arena.core.matrices import Array, Indices, Mask, Matrix, dense

Generator = np.random.Generator | None


@attrs.frozen(eq=False)
class OneHot:
    """Columns that hold one 1, and otherwise 0."""

    columns: Indices
    rule: ClassVar[str] = "a category does not have exactly one value"

    def broken(self, X: Matrix) -> Mask:
        block = dense(X[:, self.columns])
        return np.asarray(((block == 1).sum(axis=1) != 1) | ((block != 0).sum(axis=1) != 1))

    def mended(self, X: Matrix, rng: Generator) -> Array:
        """The largest value wins. With `rng`, those within 1 of it have a chance as well."""
        block = dense(X[:, self.columns])
        if rng is None:
            chosen = block.argmax(axis=1)
        else:
            odds = onto_simplex(block).cumsum(axis=1)
            chosen = (odds > rng.random((len(block), 1)) * odds[:, -1:]).argmax(axis=1)
        return np.asarray(chosen[:, None] == np.arange(len(self.columns)), dtype=float)


@attrs.frozen(eq=False)
class Gap:
    """A number and its flag. Where the flag says that the number is missing, it is `fill`."""

    columns: Indices
    fill: float
    rule: ClassVar[str] = "a number that is marked as missing has a value"

    def broken(self, X: Matrix) -> Mask:
        number, flag = dense(X[:, self.columns]).T
        return np.asarray((flag != 0) & (number != self.fill))


@attrs.frozen(eq=False)
class Lock:
    """Columns that together hold the values of one of the `anchors`."""

    columns: Indices
    anchors: Array
    _keys: Any = attrs.field(init=False)
    rule: ClassVar[str] = "the locked columns do not hold a real row's values"

    @_keys.default
    def _sorted_keys(self) -> Any:
        return np.unique(_as_keys(self.anchors))

    def broken(self, X: Matrix) -> Mask:
        keys = _as_keys(dense(X[:, self.columns]))
        return np.asarray(self._keys.take(self._keys.searchsorted(keys), mode="clip") != keys)

    def mended(self, X: Matrix, rng: Generator) -> Array:
        """Any real row's values. The nearest would suggest a choice that the adversary lacks."""
        m, count = X.shape[0], len(self.anchors)
        donors = np.arange(m) % count if rng is None else rng.integers(count, size=m)
        return np.where(self.broken(X)[:, None], self.anchors[donors], dense(X[:, self.columns]))


def _as_keys(block: Array) -> Any:
    """Each row as one value, which can be sorted and searched for. Adding 0 turns −0.0 into 0.0."""
    return np.ascontiguousarray(block + 0.0).view(f"V{8 * block.shape[1]}").ravel()


def onto_simplex(block: Array) -> Array:
    """For each row, the nearest one that is not negative and sums to 1."""
    block = np.clip(block, -1e300, 1e300)
    block = np.maximum(block - block.max(axis=1, keepdims=True), -1)
    sums = -np.sort(-block, axis=1).cumsum(axis=1)
    shift = ((sums - 1) / np.arange(1, block.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.asarray(np.maximum(block - shift, 0))
