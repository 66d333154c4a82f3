"""Noticing that a player has changed though its fingerprint has not, as when it reads a file.

Before a player's records are trusted, the worst game of each of its runs is played again. If one
ends otherwise, the player goes on as a new revision, which no old record answers for.
"""

from collections.abc import Callable, Container
from itertools import count
from typing import Any

import attrs
import numpy as np

from arena.records.folder import Folder
from arena.records.games import Games
from arena.records.plans import Key, Pairing, Plan, key, pairing_of
from arena.records.record import ROUNDING, Record
from arena.tournaments.entrants import Entrant
from arena.tournaments.field import Field
from arena.tournaments.outcomes import Outcome


@attrs.define
class Revisions:
    """Finds the entrants that have changed. Over several tournaments, each is checked once."""

    _checked: set[Key] = attrs.field(factory=set)

    def checked(self, field: Field, folder: Folder, play: Callable[[Field], Outcome]) -> Field:
        """The field, with each entrant at the revision that it is now."""
        games = folder.games
        recorded = {entry for kind in games.kinds for entry in pairing_of(kind)}
        field = field.with_each(lambda entrant: _revisions(entrant, recorded)[0])
        entrants = {key(entrant.entry): entrant for side in field.sides for entrant in side}
        # Our players, and scikit-learn's models, read nothing that a fingerprint misses.
        suspects = {entry for entry, entrant in entrants.items() if entrant.fingerprint.foreign}
        changed: set[Key] = set()
        replayed: set[str] = set()
        runs = _runs(games, folder.plans) if suspects - self._checked else []
        for suspect in sorted(suspects - self._checked):
            for pairings in runs:
                own = {p for p in pairings if suspect in p and entrants.keys() - changed >= set(p)}
                if (record := _worst(games, own)) and record.id not in replayed:
                    replayed.add(record.id)
                    scenario, adversary, learner = ([entrants[e]] for e in pairing_of(record))
                    if not _same(record, play(Field(scenario, [record.seed], adversary, learner))):
                        changed |= suspects & set(pairing_of(record))
        field = field.with_each(
            lambda entrant: _revisions(entrant, recorded)[key(entrant.entry) in changed]
        )
        self._checked |= {key(entrant.entry) for side in field.sides for entrant in side}
        return field


def _revisions(entrant: Entrant[Any], recorded: Container[Key]) -> tuple[Entrant[Any], ...]:
    """The entrant at its last recorded revision, and at the next."""
    if not entrant.fingerprint.foreign:
        return (entrant,)
    unused = next(n for n in count(1) if key(entrant.revised(n).entry) not in recorded)
    return entrant.revised(unused - 1), entrant.revised(unused)


def _runs(games: Games, plans: list[Plan]) -> list[frozenset[Pairing]]:
    """The pairings of each earlier run. A player may have changed between any two of them."""
    planned = dict.fromkeys(frozenset(plan.pairings()) for plan in plans)
    return [*planned, frozenset(map(pairing_of, games.kinds))]


def _worst(games: Games, pairings: set[Pairing]) -> Record | None:
    own = games.where_kind(lambda kind: kind.status == "ok" and pairing_of(kind) in pairings)
    own = own.latest("id")
    return own[int(np.fromiter(own.column("error"), float).argmax())] if own else None


def _same(record: Record, outcome: Outcome) -> bool:
    return outcome["status"] == "ok" and all(
        abs(outcome[name] - getattr(record, name)) <= ROUNDING
        for name in ("error", "clean_error", "corrupted")
    )
