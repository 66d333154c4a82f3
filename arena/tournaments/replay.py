"""From a record back to its game."""

from collections.abc import Callable
from typing import Any

import attrs

from arena.core.errors import BadInput
from arena.engine.game import Game, play
from arena.records.record import Record, as_record
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table
from arena.tournaments.recipes import cook


def replay(
    record: Record | dict[str, Any],
    *,
    adversary: Any = None,
    learner: Any = None,
    scenario: Scenario | None = None,
) -> Game:
    """Play a recorded game again. This loads the plugins that the record names.

    Pass whatever a record cannot hold, such as a table that came from memory, or a player that
    was defined in a notebook. Of `scenario`, only the table or the distribution is used.
    """
    record = as_record(record)

    def part(role: str, make: Callable[[Any], Any] = cook) -> Any:
        try:
            return make(record.recipes[role])
        except BadInput as error:
            hint = f"In Python, arena.replay takes it as {role}=."
            raise BadInput(f"Cannot rebuild the game's {role}. {error} {hint}") from error

    return play(
        part("adversary") if adversary is None else adversary,
        part("learner") if learner is None else learner,
        part("scenario", lambda written: _scenario(written, scenario)),
        record.seed,
    )


def _scenario(written: dict[str, Any], given: Scenario | None) -> Scenario:
    settings = {key: cook(value) for key, value in written.items() if key != "distribution"}
    match written["distribution"]:
        case {"table": digest, "source": source}:
            if given is None and source is None:
                raise BadInput("Its table came from memory, and records hold no data.")
            given = given or Scenario.from_file(**source)
            if not isinstance(given.source, Table) or given.source.digest != digest:
                raise BadInput("The table is not the one on which the game was played.")
        case distribution if given is None:
            return Scenario(cook(distribution), **settings)
    assert given is not None
    return attrs.evolve(given, **settings)
