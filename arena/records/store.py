"""Many records in little memory: what games have in common is kept once, and the rest is packed."""

import math
import pickle
from array import array
from collections.abc import Iterator, MutableSequence
from operator import attrgetter, itemgetter
from typing import Any, Literal

import attrs
import numpy as np

from arena.core.matrices import Indices
from arena.records.record import Record

_GAME = ("adversary", "learner", "setting", "eta", "floor")
_KIND = (*_GAME, "format", "status", "culprit", "labels_only")
_SHARED = (*_KIND, "recipes", "versions")
_ERRORS = ("error", "clean_error")
_PACKED = tuple(
    name for name in attrs.fields_dict(Record) if name not in (*_SHARED, *_ERRORS, "seed")
)
_kind_of, _shared_of, _packed_of = (attrgetter(*names) for names in (_KIND, _SHARED, _PACKED))


class Store:
    """Records of one kind have the same players, scenario and status. The first stands for all.

    The fields that every summary reads have columns, and the others are pickled game by game.
    """

    def __init__(self) -> None:
        self.kinds: list[Record] = []
        self._alike: dict[Any, list[int]] = {}
        self.kind_of_row = array("i")
        self._seeds: MutableSequence[int] = array("q")
        self._id_hashes = array("q")
        self._errors = {name: array("d") for name in _ERRORS}
        self._packed, self._ends = bytearray(), array("q", [0])

    def __len__(self) -> int:
        return len(self.kind_of_row)

    def add(self, record: Record) -> int:
        """Gives its row."""
        kind = self._kind(record)
        try:
            self._seeds.append(record.seed)
        except OverflowError:
            self._seeds = [*self._seeds, record.seed]
        self._id_hashes.append(hash(record.id))
        for name, column in self._errors.items():
            column.append(math.nan if (error := getattr(record, name)) is None else error)
        self._packed += pickle.dumps(_packed_of(record))
        self._ends.append(len(self._packed))
        self.kind_of_row.append(kind)
        return len(self) - 1

    def column(self, name: str, rows: Indices) -> Iterator[Any]:
        if name == "seed":
            return map(self._seeds.__getitem__, rows.data)
        if name in _ERRORS:
            errors = map(self._errors[name].__getitem__, rows.data)
            return (None if math.isnan(error) else error for error in errors)
        return map(itemgetter(_PACKED.index(name)), self._unpacked(rows))

    def hashes(self, name: Literal["id", "seed"], rows: Indices) -> Indices:
        if name == "id":
            return np.frombuffer(self._id_hashes, np.int64)[rows]
        # As text, since some pairs of large numbers have the same hash.
        return np.fromiter(map(hash, map(str, self.column(name, rows))), np.int64, len(rows))

    def records(self, rows: Indices) -> Iterator[Record]:
        kinds = (self.kinds[self.kind_of_row[row]] for row in rows.data)
        names = (*_SHARED, *_PACKED, "seed", *_ERRORS)
        columns = (self.column(name, rows) for name in ("seed", *_ERRORS))
        for kind, packed, *own in zip(kinds, self._unpacked(rows), *columns, strict=True):
            yield Record(**dict(zip(names, (*_shared_of(kind), *packed, *own), strict=True)))

    def _kind(self, record: Record) -> int:
        has = bool(record.message), bool(record.search), record.removed_clean is None
        alike = self._alike.setdefault((_kind_of(record), has), [])
        for kind in alike:
            if _shared_of(self.kinds[kind]) == _shared_of(record):
                return kind
        alike.append(len(self.kinds))
        self.kinds.append(record)
        return alike[-1]

    def _unpacked(self, rows: Indices) -> Iterator[tuple[Any, ...]]:
        packed, ends = self._packed, self._ends
        return (pickle.loads(packed[ends[row] : ends[row + 1]]) for row in rows.data)
