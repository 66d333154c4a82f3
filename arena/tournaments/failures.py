"""A game that a player did not finish: what its record keeps, and what its author is shown."""

import textwrap
from collections.abc import Iterable
from typing import Any

from arena.core.errors import Inapplicable, RuleViolation
from arena.core.frames import own_traceback
from arena.core.text import printable
from arena.engine.retelling import replay_program
from arena.scenarios.scenario import Scenario
from arena.tournaments.entrants import Entrant
from arena.tournaments.records import Record


def failure(
    error: BaseException, players: Iterable[Entrant[Any]], scenario: Scenario, seed: int
) -> dict[str, Any]:
    """The record's fields. They are text, so that they come back from a worker as they are."""
    if isinstance(error, Inapplicable):
        return {"status": "inapplicable", "message": str(error)}
    adversary, learner = (entrant.recipe.get("model", entrant.value) for entrant in players)
    replay = replay_program(adversary, learner, scenario, seed)
    if isinstance(error, RuleViolation):
        return {"status": "illegal", "message": str(error), "replay": replay}
    message = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
    frames = own_traceback(error)
    return {"status": "failed", "message": message, "traceback": frames, "replay": replay}


def first_of_each(records: Iterable[Record]) -> list[Record]:
    """Each faulty player's first failure."""
    first: dict[tuple[str | None, str], Record] = {}
    for record in records:
        if record.faulty:
            first.setdefault((record.culprit, _culprit(record)), record)
    return list(first.values())


def account(record: Record, replay: str | None = None) -> str:
    """The player's own frames, and the way to play the game again: by default, in Python."""
    rival = record.learner if record.culprit == "adversary" else record.adversary
    lines = [f"{_culprit(record)} failed against {rival} on seed {record.seed}:"]
    lines += (record.traceback or record.message or "").splitlines()
    lines += ["Replay:", *textwrap.indent(replay or record.replay or "", "  ").splitlines()]
    return "\n".join(map(printable, lines))


def _culprit(record: Record) -> str:
    return record.adversary if record.culprit == "adversary" else record.learner
