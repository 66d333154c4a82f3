"""What a run set out to play, so that its records can be told from a part of them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, Self

import attrs
import numpy as np

from arena.core.matrices import Indices
from arena.records.games import Games
from arena.records.record import Record

Entry = tuple[str, Any]
"""A name and a recipe."""
Key = tuple[str, str]
Pairing = tuple[Key, ...]
"""A scenario, an adversary and a learner."""


def _entries(given: Iterable[Any]) -> list[Entry]:
    return [(str(name), recipe) for name, recipe in given]


def _seeds(given: Any) -> Sequence[int]:
    """In order, and as a range if they have no gaps."""
    if isinstance(given, dict):
        return range(given["from"], given["to"] + 1)
    if isinstance(given, range) and given.step == 1:
        return given
    seeds = sorted(set(map(int, given)))
    return range(seeds[0], seeds[-1] + 1) if seeds and seeds[-1] - seeds[0] < len(seeds) else seeds


@attrs.frozen
class Plan:
    """Every combination of these. `directory` is where the run was started.

    `files` holds a hash of each data file, by its path.
    """

    scenarios: list[Entry] = attrs.field(converter=_entries)
    adversaries: list[Entry] = attrs.field(converter=_entries)
    learners: list[Entry] = attrs.field(converter=_entries)
    seeds: Sequence[int] = attrs.field(converter=_seeds)
    directory: str = attrs.field(default="", converter=str)
    files: dict[str, str] = attrs.field(factory=dict)

    @classmethod
    def covering(cls, games: Games) -> Self:
        """The smallest plan that has all of these games."""
        scenarios, adversaries, learners = (
            {key(entry): entry for entry in column}.values()
            for column in zip(*map(entries_of, games.kinds), strict=True)
        )
        return cls(scenarios, adversaries, learners, games.column("seed"))

    def to_json(self) -> str:
        fields = attrs.asdict(self, recurse=False)
        if not self.files:
            del fields["files"]
        if isinstance(self.seeds, range):
            fields["seeds"] = {"from": self.seeds[0], "to": self.seeds[-1]}
        return json.dumps(fields)

    def pairings(self) -> Iterator[Pairing]:
        return product(*([key(entry) for entry in side] for side in self.sides))

    @property
    def sides(self) -> tuple[list[Entry], ...]:
        return self.scenarios, self.adversaries, self.learners


def unplayed(plans: Iterable[Plan], games: Games) -> int:
    """How many games some plan has, and no record."""
    planned: dict[Pairing, list[Sequence[int]]] = {}
    for plan in plans:
        for pairing in plan.pairings():
            planned.setdefault(pairing, []).append(plan.seeds)
    played, missing = games.by_kind(pairing_of), 0
    for pairing, lists in planned.items():
        one_range = len(lists) == 1 and isinstance(lists[0], range)
        seeds = lists[0] if one_range else set[int]().union(*lists)
        found = played.get(pairing, games[:0]).latest("seed").column("seed")
        missing += len(seeds) - sum(seed in seeds for seed in found)
    return missing


def in_order(games: Games, plans: Sequence[Plan]) -> Games:
    """By scenario, seed, learner and adversary, as planned, whichever game ended first."""

    def ranks(side: int) -> Indices:
        known = dict.fromkeys(key(entry) for plan in plans for entry in plan.sides[side])
        rank = {entry: place for place, entry in enumerate(known)}
        return games.number_kinds(
            lambda kind: rank.setdefault(key(entries_of(kind)[side]), len(rank))
        )

    seeds = np.fromiter(games.column("seed"), float, len(games))
    return games[np.lexsort((ranks(1), ranks(2), seeds, ranks(0)))]


def pairing_of(record: Record) -> Pairing:
    return tuple(map(key, entries_of(record)))


def key(entry: Entry) -> Key:
    return entry[0], json.dumps(entry[1])


def entries_of(record: Record) -> tuple[Entry, Entry, Entry]:
    return (
        (record.setting, record.recipes["scenario"]),
        (record.adversary, record.recipes["adversary"]),
        (record.learner, record.recipes["learner"]),
    )
