"""Many records in little memory: what games have in common is kept once, and the rest is packed."""

import pickle
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, overload

import attrs
import numpy as np

from arena.core.matrices import Indices
from arena.records.record import Record

K = TypeVar("K", bound=Hashable)
_KIND = ("format", "adversary", "learner", "setting", "eta", "floor", "status", "culprit")
_SHARED = (*_KIND, "recipes", "versions")
_OWN = tuple(name for name in attrs.fields_dict(Record) if name not in _SHARED)
_kind_of, _shared_of, _own_of = (attrgetter(*names) for names in (_KIND, _SHARED, _OWN))


class Store:
    """Records of one kind have the same players, scenario and status. The first stands for all."""

    def __init__(self) -> None:
        self.kinds: list[Record] = []
        self.kind_of_row = array("i")
        self._alike: dict[Any, list[int]] = {}
        self._packed, self._ends = bytearray(), array("q", [0])

    def __len__(self) -> int:
        return len(self.kind_of_row)

    def add(self, record: Record) -> int:
        """Gives its row."""
        alike = self._alike.setdefault(_kind_of(record), [])
        for kind in alike:
            if _shared_of(self.kinds[kind]) == _shared_of(record):
                break
        else:
            alike.append(kind := len(self.kinds))
            self.kinds.append(record)
        self._packed += pickle.dumps(_own_of(record))
        self._ends.append(len(self._packed))
        self.kind_of_row.append(kind)
        return len(self) - 1

    def own_fields(self, rows: Indices) -> Iterator[tuple[Any, ...]]:
        packed, ends = self._packed, self._ends
        return (pickle.loads(packed[ends[row] : ends[row + 1]]) for row in rows.data)

    def games(self) -> "Games":
        return Games(self, np.arange(len(self)), np.array(self.kind_of_row), self.kinds)


@attrs.frozen(eq=False, repr=False)
class Games(Sequence[Record]):
    """Some of a store's records. Each is made as it is read, so prefer the methods to a loop.

    The function given to `where`, `grouped` or `amended` meets one record of each kind. It may read
    only what they share: names, recipes, versions, η, the floor, the status and the culprit.
    """

    _store: Store
    rows: Indices
    _kind_of_row: Any
    _kinds: Sequence[Record]

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Games":
        if isinstance(records, Games):
            return records
        store = Store()
        for record in records:
            store.add(record)
        return store.games()

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Record]:
        own_fields = self._store.own_fields(self.rows)
        for kind, own in zip(self._kind_of_row.data, own_fields, strict=True):
            values = *_shared_of(self._kinds[kind]), *own
            yield Record(**dict(zip(_SHARED + _OWN, values, strict=True)))

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: "slice | np.ndarray[Any, Any]") -> "Games": ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice | np.ndarray):
            return next(iter(self[np.array([range(len(self))[index]])]))
        return Games(self._store, self.rows[index], self._kind_of_row[index], self._kinds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} games>"

    @property
    def kinds(self) -> list[Record]:
        """One record of each kind, in order of appearance."""
        return [self._kinds[kind] for kind in self._present()]

    def column(self, *names: str) -> Iterator[Any]:
        """Each game's value of a field that games do not share, or its values of several."""
        return map(itemgetter(*map(_OWN.index, names)), self._store.own_fields(self.rows))

    def where(self, test: Callable[[Record], object]) -> "Games":
        return self[self.numbered(lambda kind: bool(test(kind))) > 0]

    def grouped(self, key: Callable[[Record], K]) -> dict[K, "Games"]:
        """In order of appearance."""
        numbers: dict[K, int] = {}
        groups = self.numbered(lambda kind: numbers.setdefault(key(kind), len(numbers)))
        parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))
        return {name: self[parts[number]] for name, number in numbers.items()}

    def numbered(self, number: Callable[[Record], int]) -> Indices:
        """The number that each game's kind is given."""
        present = self._present()
        numbers = np.zeros(max(present, default=0) + 1, dtype=np.intp)
        numbers[present] = [number(self._kinds[kind]) for kind in present]
        return np.asarray(numbers[self._kind_of_row])

    def amended(self, change: Callable[[Record], Record]) -> "Games":
        kinds = list(self._kinds)
        for kind in self._present():
            kinds[kind] = change(kinds[kind])
        return Games(self._store, self.rows, self._kind_of_row, kinds)

    def latest(self, name: str) -> "Games":
        """Of the games with one value of this field, the last, in the place of the first."""
        hashes = np.fromiter(
            (hash(repr(value)) for value in self.column(name)), np.int64, len(self)
        )
        firsts, lasts = (np.unique(found, return_index=True)[1] for found in (hashes, hashes[::-1]))
        return self[len(self) - 1 - lasts[np.argsort(firsts)]]

    def _present(self) -> list[int]:
        return list(dict.fromkeys(self._kind_of_row.data))
