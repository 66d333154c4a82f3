"""A run's folder: files of one JSON object a line, to which one run at a time appends."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import attrs
import msgspec

from arena.records.games import Games
from arena.records.journal import Journal, check_ours, locked, parsed, read_lines
from arena.records.planes import Plane
from arena.records.plans import Plan, in_order
from arena.records.record import Record, as_record, checked
from arena.records.store import Store

GAMES, PLANS, PLANES = "games.jsonl", "plans.jsonl", "planes.jsonl"


@attrs.define
class Folder:
    """What has been recorded. What is added goes to the journals too, if it has any."""

    store: Store = attrs.field(factory=Store)
    plans: list[Plan] = attrs.field(factory=list)
    planes: list[Plane] = attrs.field(factory=list)
    _journals: dict[str, Journal] = attrs.field(factory=dict)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Folder":
        """A folder, or one file of records."""
        games, folder = Path(path) if Path(path).is_file() else Path(path, GAMES), cls()
        for record in read_lines(games, _record):
            folder.store.add(record)
        if games.name == GAMES:
            folder.plans += _beside(games, PLANS)
            folder.planes += _beside(games, PLANES)
        return folder

    @classmethod
    @contextmanager
    def open(cls, path: str | os.PathLike[str]) -> Iterator["Folder"]:
        """For writing, which no other run may do meanwhile."""
        with ExitStack() as stack:
            for name, (opening, make) in _LINES.items():
                check_ours(Path(path, name), opening, make)
            stack.enter_context(locked(Path(path)))
            journals = {name: stack.enter_context(Journal(Path(path, name))) for name in _LINES}
            folder = cls.read(path)
            folder._journals = journals
            yield folder

    @property
    def games(self) -> Games:
        return Games.all_in(self.store)

    def contents(self) -> tuple[Games, list[Plan], list[Plane]]:
        return in_order(self.games, self.plans), self.plans, self.planes

    def add_plan(self, plan: Plan) -> None:
        """The last plan says which version of a player is current, so an old one is repeated."""
        if [plan] != self.plans[-1:]:
            self._write(PLANS, plan)
            self.plans.append(plan)

    def add_plane(self, plane: Plane) -> None:
        self._write(PLANES, plane)
        self.planes.append(plane)

    def add_record(self, record: Record) -> int:
        """Gives its row in the store."""
        self._write(GAMES, record)
        return self.store.add(record)

    def _write(self, name: str, entry: Plan | Plane | Record) -> None:
        if self._journals:
            self._journals[name].append(entry.to_json().encode())


_decode = msgspec.json.Decoder(Record).decode
_keys = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def _record(line: bytes) -> Record:
    try:
        return checked(_decode(line), _keys(line))
    except msgspec.DecodeError:
        # The slower way tells damage from a stranger, and takes a file name that is not Unicode.
        return as_record(parsed(line))


_LINES: dict[str, tuple[bytes, Callable[[bytes], Any]]] = {
    GAMES: (b'{"format": ', _record),
    PLANS: (b'{"scenarios": [[', lambda line: Plan(**parsed(line))),
    PLANES: (b'{"id":"', lambda line: Plane(**parsed(line))),
}
"""For each file, how its lines start and how one is read."""


def _beside(games: Path, name: str) -> Iterator[Any]:
    if (path := games.with_name(name)).exists():
        yield from read_lines(path, _LINES[name][1])
