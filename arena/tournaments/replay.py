"""From a record back to its game."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import attrs

from arena.core.errors import BadInput, Untrusted, listing
from arena.core.loading import trusting
from arena.core.safe_path import safe_path
from arena.engine.game import Game, play
from arena.players.registry import as_adversary, as_learner
from arena.records.record import ROUNDING, Record, as_record, package_versions
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table
from arena.tournaments.entrants import Entrant, enter_players
from arena.tournaments.recipes import cook

T = TypeVar("T")


def replay(
    record: Record | dict[str, Any],
    *,
    adversary: Any = None,
    learner: Any = None,
    scenario: Scenario | None = None,
    trust: bool = False,
) -> Game:
    """Play a recorded game again. If it ends otherwise, a warning says why.

    A file or a module that the record names, and that is not loaded yet, runs only with `trust`.
    Pass whatever a record cannot hold, such as a table that came from memory, or a player that
    was defined in a notebook. Of `scenario`, only the table or the distribution is used.
    """
    game, difference = replayed(as_record(record), adversary, learner, scenario, trust)
    if difference:
        warnings.warn(difference, stacklevel=2)
    return game


def replayed(
    record: Record, adversary: Any, learner: Any, scenario: Scenario | None, trust: bool
) -> tuple[Game, str | None]:
    """The game and, if it is not the recorded one, the reason."""

    def rebuilt(role: str, make: Callable[[Any], T]) -> T:
        try:
            with trusting(trust):
                return make(record.recipes[role])
        except Untrusted:
            raise
        except BadInput as error:
            hint = f"In Python, arena.replay takes it as {role}=."
            raise BadInput(f"Cannot rebuild the game's {role}. {error} {hint}") from error

    def player(role: str, given: Any, resolve: Callable[[Any], Any]) -> Entrant[Any]:
        if given is not None:
            return enter_players([given], resolve)[0]
        return rebuilt(role, lambda written: enter_players([cook(written)], resolve)[0])

    players = {
        "adversary": player("adversary", adversary, as_adversary),
        "learner": player("learner", learner, as_learner),
    }
    setting = rebuilt("scenario", lambda written: _scenario(written, scenario))
    attacker, defender = (
        entrant.recipe.get("model", entrant.value) for entrant in players.values()
    )
    # A recorded `n_jobs` starts processes.
    with safe_path():
        game = play(attacker, defender, setting, record.seed)
    if record.error is not None and abs(game.error - record.error) <= ROUNDING:
        return game, None
    return game, " ".join(_reasons(record, game, players))


def _reasons(record: Record, game: Game, players: dict[str, Entrant[Any]]) -> Iterator[str]:
    if record.error is None:
        yield f"The recorded game did not finish: its status is {record.status}."
    else:
        yield f"The error is {game.error:.6f}, and the recorded error is {record.error:.6f}."
    if record.error is not None and record.clean_error is not None:
        if abs(game.clean_error - record.clean_error) > ROUNDING:
            yield f"The clean error differs too, so {record.learner} now learns otherwise."
        else:
            yield (
                f"The clean error is the same, so {record.adversary} now makes other moves, or "
                f"{record.learner} answers them otherwise."
            )
    upgraded = [
        f"{name} was {then} and is {now}"
        for name, now in package_versions().items()
        if (then := record.versions.get(name, now)) != now
    ]
    edited = [
        getattr(record, role)
        for role, entrant in players.items()
        if not str(record.recipes[role].get("code")).startswith(entrant.fingerprint.digest)
    ]
    if edited:
        yield f"The code behind {' and '.join(edited)} has changed since, perhaps by an upgrade."
    if upgraded:
        yield f"Of the packages, {listing(upgraded)}."
    if not edited and not upgraded:
        yield "No code has changed, so look for a file that a player reads, or unseeded randomness."


def _scenario(written: dict[str, Any], given: Scenario | None) -> Scenario:
    settings = {key: cook(value) for key, value in written.items() if key != "distribution"}
    match written["distribution"]:
        case {"table": digest, "source": source}:
            if given is None and source is None:
                raise BadInput("Its table came from memory, and records hold no data.")
            given = given or Scenario.from_file(**source)
            if not isinstance(given.source, Table) or given.source.digest != digest:
                raise BadInput(
                    "The table is not the one on which the game was played. Its values have "
                    "changed, or an upgrade has corrected how they are read."
                )
        case distribution if given is None:
            return Scenario(cook(distribution), **settings)
    assert given is not None
    return attrs.evolve(given, **settings)
