"""Noticing that a player has changed though its fingerprint has not, as when it reads a file.

Before a player's records are trusted, its worst recorded game is played again. If that ends
otherwise, the player goes on as a new revision, which no old record answers for.
"""

from collections.abc import Callable, Container
from itertools import count
from typing import Any

import attrs
import numpy as np

from arena.records.games import Games
from arena.records.plans import Key, key, pairing_of
from arena.records.record import ROUNDING, Record
from arena.tournaments.entrants import Entrant
from arena.tournaments.field import Field
from arena.tournaments.outcomes import Outcome


@attrs.define
class Revisions:
    """Tournaments in a row check each entrant once."""

    _checked: set[Key] = attrs.field(factory=set)

    def checked(self, field: Field, games: Games, play: Callable[[Field], Outcome]) -> Field:
        """The field, with each entrant at the revision that it is now."""
        recorded = {entry for kind in games.kinds for entry in pairing_of(kind)}
        field = field.with_each(lambda entrant: _revisions(entrant, recorded)[0])
        entrants = {key(entrant.entry): entrant for side in field.sides for entrant in side}
        # Ours, and scikit-learn's models, read nothing that a fingerprint misses.
        suspects = {entry for entry, entrant in entrants.items() if entrant.fingerprint.foreign}
        finished = games.where_kind(
            lambda k: k.status == "ok" and entrants.keys() >= {*pairing_of(k)}
        )
        changed: set[Key] = set()
        for suspect in sorted(suspects - self._checked):
            if suspect not in changed and (record := _worst(finished, suspect, changed)):
                scenario, adversary, learner = ([entrants[entry]] for entry in pairing_of(record))
                if not _same(record, play(Field(scenario, [record.seed], adversary, learner))):
                    changed |= suspects & {*pairing_of(record)}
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


def _worst(games: Games, entry: Key, changed: set[Key]) -> Record | None:
    """Of this entrant's games against others that have not changed."""
    own = games.where_kind(lambda k: entry in pairing_of(k) and changed.isdisjoint(pairing_of(k)))
    own = own.latest("id")
    return own[int(np.fromiter(own.column("error"), float).argmax())] if own else None


def _same(record: Record, outcome: Outcome) -> bool:
    return outcome["status"] == "ok" and all(
        abs(outcome[name] - getattr(record, name)) <= ROUNDING
        for name in ("error", "clean_error", "corrupted")
    )
