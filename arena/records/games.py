"""A sequence of records that can be filtered and grouped without making each of them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar, overload

import attrs
import numpy as np

from arena.core.matrices import Indices
from arena.records.record import Record
from arena.records.store import Store

K = TypeVar("K", bound=Hashable)


@attrs.frozen(eq=False, repr=False)
class Games(Sequence[Record]):
    """Some of a store's records. Each is made as it is read, so prefer the methods to a loop.

    The function given to `where_kind`, `by_kind` or `number_kinds` meets one record of each kind.
    It may read only what they share: names, recipes, versions, η, the floor, the status, the
    culprit, `labels_only`, and whether there is a message, a search or a count of removed rows.
    """

    _store: Store
    rows: Indices
    _kind_of_row: Any

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Games":
        if isinstance(records, Games):
            return records
        store = Store()
        for record in records:
            store.add(record)
        return cls.all_in(store)

    @classmethod
    def all_in(cls, store: Store) -> "Games":
        return cls(store, np.arange(len(store)), np.array(store.kind_of_row))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Record]:
        return self._store.records(self.rows)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: "slice | np.ndarray[Any, Any]") -> "Games": ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice | np.ndarray):
            return next(iter(self[np.array([range(len(self))[index]])]))
        return Games(self._store, self.rows[index], self._kind_of_row[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} games>"

    @property
    def kinds(self) -> list[Record]:
        """One record of each kind, in order of appearance."""
        return [self._store.kinds[kind] for kind in self._present()]

    def column(self, name: str) -> Iterator[Any]:
        """Each game's value of a field that games do not share."""
        return self._store.column(name, self.rows)

    def where(self, test: Callable[[Record], object]) -> "Games":
        """The games that pass the test, which meets every one of them."""
        return self[np.fromiter((bool(test(game)) for game in self), bool, len(self))]

    def where_kind(self, test: Callable[[Record], object]) -> "Games":
        return self[self.number_kinds(lambda kind: bool(test(kind))) > 0]

    def by_kind(self, key: Callable[[Record], K]) -> dict[K, "Games"]:
        """In order of appearance."""
        numbers: dict[K, int] = {}
        groups = self.number_kinds(lambda kind: numbers.setdefault(key(kind), len(numbers)))
        parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))
        return {name: self[parts[number]] for name, number in numbers.items()}

    def number_kinds(self, number: Callable[[Record], int]) -> Indices:
        """The number that each game's kind is given."""
        present = self._present()
        numbers = np.zeros(max(present, default=0) + 1, dtype=np.intp)
        numbers[present] = [number(self._store.kinds[kind]) for kind in present]
        return np.asarray(numbers[self._kind_of_row])

    def latest(self, name: Literal["id", "seed"]) -> "Games":
        """Of the games with one value of this field, the last, in the place of the first."""
        hashes = self._store.hashes(name, self.rows)
        if np.diff(np.sort(hashes)).all():
            return self
        firsts, lasts = (np.unique(found, return_index=True)[1] for found in (hashes, hashes[::-1]))
        return self[len(self) - 1 - lasts[np.argsort(firsts)]]

    def _present(self) -> list[int]:
        return list(dict.fromkeys(self._kind_of_row.data))
