"""What a run set out to play, so that its records can be told from a part of them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, Self

import attrs

from arena.tournaments.records import Record

Entry = tuple[str, Any]
"""A name and a recipe."""
Key = tuple[str, str]


def _entries(given: Iterable[Any]) -> list[Entry]:
    return [(str(name), recipe) for name, recipe in given]


def _seeds(given: Iterable[Any]) -> list[int]:
    return sorted(set(map(int, given)))


@attrs.frozen
class Plan:
    """Every combination of these. `directory` is where the run was started."""

    scenarios: list[Entry] = attrs.field(converter=_entries)
    adversaries: list[Entry] = attrs.field(converter=_entries)
    learners: list[Entry] = attrs.field(converter=_entries)
    seeds: list[int] = attrs.field(converter=_seeds)
    directory: str = attrs.field(default="", converter=str)

    @classmethod
    def covering(cls, records: Sequence[Record]) -> Self:
        """The smallest plan that has all of these games."""
        scenarios, adversaries, learners = (
            {_key(entry): entry for entry in column}.values()
            for column in zip(*map(_entered, records), strict=True)
        )
        return cls(scenarios, adversaries, learners, [record.seed for record in records])

    def pairings(self) -> Iterator[tuple[Key, ...]]:
        sides = self.scenarios, self.adversaries, self.learners
        return product(*([_key(entry) for entry in side] for side in sides))


def unplayed(plans: Iterable[Plan], records: Iterable[Record]) -> int:
    """How many games some plan has, and no record."""
    planned: dict[tuple[Key, ...], frozenset[int]] = {}
    for plan in plans:
        seeds = frozenset(plan.seeds)
        for pairing in plan.pairings():
            planned[pairing] = planned[pairing] | seeds if pairing in planned else seeds
    played = {(tuple(map(_key, _entered(record))), record.seed) for record in records}
    found = sum(seed in planned.get(pairing, ()) for pairing, seed in played)
    return sum(map(len, planned.values())) - found


def _entered(record: Record) -> tuple[Entry, Entry, Entry]:
    return (
        (record.setting, record.recipes["scenario"]),
        (record.adversary, record.recipes["adversary"]),
        (record.learner, record.recipes["learner"]),
    )


def _key(entry: Entry) -> Key:
    return entry[0], json.dumps(entry[1])
