"""Which games of a folder still count, after a player was edited or a data file replaced."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from arena.records.games import Games
from arena.records.plans import Entry, Plan, entries_of, key, pairing_of

SCENARIO = 0


def current(games: Games, plans: Sequence[Plan]) -> tuple[Games, list[Plan]]:
    """The games and plans of each player's and scenario's version that was run last."""
    planned = {(side, key(entry)) for plan in plans for side, entry in _entries(plan)}
    recorded = {(s, key(e)): e for kind in games.kinds for s, e in enumerate(entries_of(kind))}
    # What came without its plan counts as a run of its own, and an earlier one.
    runs = [
        [(at, list(_versions(at[0], e, {})))] for at, e in recorded.items() if at not in planned
    ]
    for plan in plans:
        runs.append([((s, key(e)), list(_versions(s, e, plan.files))) for s, e in _entries(plan)])
    latest: dict[Hashable, set[str]] = {}
    for run in runs:
        found = defaultdict(set)
        for identity, version in (pair for _, pairs in run for pair in pairs):
            found[identity].add(version)
        latest |= found
    kept = {at for run in runs for at, pairs in run if all(v in latest[i] for i, v in pairs)}

    def trimmed() -> Iterator[Plan]:
        for plan in plans:
            sides = [[e for e in own if (s, key(e)) in kept] for s, own in enumerate(plan.sides)]
            if all(sides):
                yield Plan(sides[0], sides[1], sides[2], plan.seeds, plan.directory, plan.files)

    return games.where_kind(lambda kind: kept >= set(enumerate(pairing_of(kind)))), list(trimmed())


def _entries(plan: Plan) -> Iterator[tuple[int, Entry]]:
    return ((side, entry) for side, own in enumerate(plan.sides) for entry in own)


def _versions(side: int, entry: Entry, files: dict[str, str]) -> Iterator[tuple[Hashable, str]]:
    """Each thing that the entry is a version of, with that version."""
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
