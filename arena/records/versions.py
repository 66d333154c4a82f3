"""Which games of a folder still count, after a player was edited or a data file replaced."""

import json
from collections.abc import Hashable, Iterator, Sequence

import attrs

from arena.records.games import Games
from arena.records.plans import Entry, Plan, entries_of

SCENARIO = 0


def current(games: Games, plans: Sequence[Plan]) -> tuple[Games, list[Plan]]:
    """The games and plans of each player's and scenario's version that was run last."""
    entries = [pair for kind in games.kinds for pair in enumerate(entries_of(kind))]
    entries += [(side, e) for plan in plans for side, own in enumerate(plan.sides) for e in own]
    latest = dict(_identity_and_version(*pair) for pair in entries)

    def is_current(side: int, entry: Entry) -> bool:
        identity, version = _identity_and_version(side, entry)
        return latest[identity] == version

    def trimmed() -> Iterator[Plan]:
        for plan in plans:
            sides = [[e for e in own if is_current(side, e)] for side, own in enumerate(plan.sides)]
            if all(sides):
                yield attrs.evolve(
                    plan, scenarios=sides[0], adversaries=sides[1], learners=sides[2]
                )

    kept = games.where_kind(lambda kind: all(map(is_current, range(3), entries_of(kind))))
    return kept, list(trimmed())


def _identity_and_version(side: int, entry: Entry) -> tuple[Hashable, object]:
    """A player is known by its name, a table by its file, and a distribution by its class."""
    name, recipe = entry
    if side != SCENARIO:
        return (side, name), recipe
    match recipe["distribution"]:
        case {"table": digest, "source": dict(source)} as table if not table.get("domain"):
            return json.dumps(source), digest
        case {"code": code, **named} if "opaque" not in named:
            return json.dumps(named), code
    return None, None
