"""The rules of a domain that tie columns together. Each can test rows, and mend them."""

from functools import cached_property
from typing import Any, ClassVar

import attrs
import numpy as np

from arena.core.matrices import Array, Indices, Mask, Matrix, dense

Generator = np.random.Generator | None


@attrs.frozen(eq=False)
class OneHot:
    """Groups of columns that each hold one 1, and otherwise 0."""

    groups: list[Indices]
    rule: ClassVar[str] = "a category does not have exactly one value"

    @cached_property
    def columns(self) -> Indices:
        return np.concatenate(self.groups)

    def broken(self, X: Matrix) -> Mask:
        block = dense(X[:, self.columns])
        # Any value but 0 or 1 counts twice, and so breaks its group alone.
        counts = np.where(block == 1, 1.0, 2.0 * (block != 0))
        return np.asarray((np.add.reduceat(counts, self._starts, axis=1) != 1).any(axis=1))

    def mended(self, X: Matrix, rng: Generator) -> Array:
        """The largest value wins. With `rng`, those within 1 of it have a chance as well."""
        # A group's columns lie along the first axis, where short reductions are quickest.
        block, rows = dense(X[:, self.columns]).T, np.arange(X.shape[0])
        draws = None if rng is None else rng.random((len(self.groups), len(rows)))
        mended = np.zeros((len(rows), len(block)))
        for members, places in self._by_size:
            if draws is None:
                chosen = block[places].argmax(axis=0)
            else:
                odds = onto_simplex(block[places]).cumsum(axis=0)
                chosen = (odds <= draws[members] * odds[-1]).sum(axis=0)
            mended[rows, places[0, :, None] + chosen] = 1
        return mended

    @cached_property
    def _starts(self) -> Indices:
        return np.cumsum([0, *map(len, self.groups[:-1])])

    @cached_property
    def _by_size(self) -> list[tuple[Indices, Indices]]:
        """The groups of each size, which are handled at once, and their places in `columns`."""
        sizes = np.array([len(group) for group in self.groups])
        members = {size: np.flatnonzero(sizes == size) for size in np.unique(sizes)}
        return [(of, self._starts[of] + np.arange(size)[:, None]) for size, of in members.items()]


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
    """For each vector along the first axis, the nearest one that is not negative and sums to 1."""
    block = np.clip(block, -1e300, 1e300)
    block = np.maximum(block - block.max(axis=0), -1)
    sums = -np.sort(-block, axis=0).cumsum(axis=0)
    shift = ((sums - 1).T / np.arange(1, len(block) + 1)).T.max(axis=0)
    return np.asarray(np.maximum(block - shift, 0))
