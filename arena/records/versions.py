"""Which games of a folder still count, after a player was edited or a data file replaced."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from arena.records.games import Games
from arena.records.plans import Entry, Key, Plan, entries_of, key, pairing_of

SCENARIO = 0
Version = tuple[Hashable, str]
"""A thing, such as a name or a file, and what it held."""
Run = dict[tuple[int, Key], list[Version]]
"""The versions of each entry of a run, by its side and its key."""


def current(games: Games, plans: Sequence[Plan]) -> tuple[Games, list[Plan]]:
    """The games and plans of each player's and scenario's version that was run last."""
    runs = [_run(_entries(plan), plan.files) for plan in plans]
    recorded = _run((pair for kind in games.kinds for pair in enumerate(entries_of(kind))), {})
    # What came without its plan counts as a run of its own, and an earlier one.
    runs[:0] = [{at: own} for at, own in recorded.items() if not any(at in run for run in runs)]
    latest: dict[Hashable, set[str]] = {}
    for run in runs:
        found = defaultdict(set)
        for thing, version in chain.from_iterable(run.values()):
            found[thing].add(version)
        latest |= found
    kept = {
        at
        for run in runs
        for at, versions in run.items()
        if all(version in latest[thing] for thing, version in versions)
    }

    def trimmed() -> Iterator[Plan]:
        for plan in plans:
            sides = [[e for e in own if (s, key(e)) in kept] for s, own in enumerate(plan.sides)]
            if all(sides):
                yield Plan(sides[0], sides[1], sides[2], plan.seeds, plan.directory, plan.files)

    return games.where_kind(lambda kind: kept >= set(enumerate(pairing_of(kind)))), list(trimmed())


def _entries(plan: Plan) -> Iterator[tuple[int, Entry]]:
    return ((side, entry) for side, own in enumerate(plan.sides) for entry in own)


def _run(entries: Iterable[tuple[int, Entry]], files: dict[str, str]) -> Run:
    return {(side, key(entry)): list(_versions(side, entry, files)) for side, entry in entries}


def _versions(side: int, entry: Entry, files: dict[str, str]) -> Iterator[Version]:
    name, recipe = entry
    if side != SCENARIO:
        yield (side, name), json.dumps(recipe)
    match recipe["distribution"] if side == SCENARIO else recipe:
        case {"table": digest, "source": dict(source)} as table:
            paths = source.get("data"), source.get("test_data")
            yield from ((path, files[path]) for path in paths if path in files)
            if not table.get("domain"):
                yield json.dumps(source), digest
        case {"code": code, **made} if "opaque" not in made and (side == SCENARIO or ":" in name):
            # The recipe has a file's whole path, however its name was spelled.
            yield json.dumps(made), code
