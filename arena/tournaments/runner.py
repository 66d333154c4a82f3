"""Every adversary against every learner, in every scenario, on every seed."""

import json
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from copy import deepcopy
from hashlib import blake2b
from itertools import chain, product
from pathlib import Path
from typing import Any

import attrs
import psutil

from arena.core.checks import Number
from arena.engine.game import Game, Match
from arena.engine.nature import Nature
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_adversary, as_learner
from arena.scenarios.scenario import Scenario
from arena.tournaments.entrants import Entrant, enter_players, enter_scenarios, enter_seeds
from arena.tournaments.failures import failure
from arena.tournaments.folder import GAMES, PLANES, PLANS, Journal
from arena.tournaments.planes import Plane
from arena.tournaments.plans import Entry, Plan
from arena.tournaments.records import Record
from arena.tournaments.results import Results
from arena.tournaments.suites import members

Played = tuple[Record, Plane | None]
Worst = dict[tuple[str, str], float]
"""The largest error so far, by scenario and learner."""
LONG_RUN = 10
"""Seconds of work left that pay for starting workers."""


def tournament(
    adversaries: Any,
    learners: Any,
    scenarios: Scenario | Iterable[Scenario],
    seeds: int | Iterable[int] = 10,
    jobs: int | None = 1,
    out: str | os.PathLike[str] | None = None,
    on_game: Callable[[Record, int], None] | None = None,
) -> Results:
    """Play every combination. A player's failure is one recorded game, and the rest goes on.

    `seeds` is a count or the seeds themselves. `jobs` is the number of processes, or None for all
    the cores once the run proves long. Records are appended to `out`/games.jsonl as they come.
    `on_game` gets each record and the number of games.
    """
    Number(at_least=1, whole=True, optional=True).check("jobs", jobs)
    attacks = enter_players(members(adversaries), as_adversary)
    field = Field(attacks, enter_players(learners, as_learner))
    settings, chosen = enter_scenarios(scenarios), enter_seeds(seeds)
    draws = list(product(settings, chosen))
    total = len(draws) * len(field.adversaries) * len(field.learners)
    plan = Plan(_entries(settings), _entries(attacks), _entries(field.learners), chosen, Path.cwd())
    records = []
    planes: dict[tuple[str, str], Plane] = {}
    with ExitStack() as stack:
        write = _writer(out, stack)
        write(PLANS, lambda: json.dumps(attrs.asdict(plan)))
        batches = stack.enter_context(closing(_batches(field, draws, jobs)))
        for record, plane in chain.from_iterable(batches):
            key = record.setting, record.learner
            if plane and (key not in planes or plane.error > planes[key].error):
                planes[key] = plane
                write(PLANES, plane.to_json)
            records.append(record)
            write(GAMES, record.to_json)
            if on_game is not None:
                on_game(record, total)
    return Results(records, [plan], planes.values())


def _entries(entrants: list[Entrant[Any]]) -> list[Entry]:
    return [(entrant.name, entrant.recipe) for entrant in entrants]


def _writer(
    out: str | os.PathLike[str] | None, stack: ExitStack
) -> Callable[[str, Callable[[], str]], None]:
    if out is None:
        return lambda name, line: None
    journals = {name: stack.enter_context(Journal(out, name)) for name in (GAMES, PLANS, PLANES)}
    return lambda name, line: journals[name].append(line())


@attrs.frozen
class Field:
    """All the players. Those who meet on one seed share its draw and each clean run."""

    adversaries: list[Entrant[Adversary]]
    learners: list[Entrant[Learner]]

    def play(self, scenario: Entrant[Scenario], seed: int, worst: Worst) -> Iterator[Played]:
        """A game comes with its plane only if it is the learner's worst so far, which few are."""
        with one_thread():
            nature = Nature.draw(scenario.value, seed)
        for learner in self.learners:
            clean = None
            for adversary in self.adversaries:
                match, game, start = Match(nature), None, time.perf_counter()
                try:
                    with one_thread():
                        if clean is None:
                            clean = match.clean_score(learner.value)
                            start = time.perf_counter()
                        # Copies, so that no game can leave anything behind for the next.
                        match.to_move = "adversary"
                        attacker = deepcopy(adversary.value)
                        game = match.play(attacker, deepcopy(learner.value), clean.error)
                        outcome = _result(game)
                except (Exception, SystemExit) as error:
                    outcome = failure(error, (adversary, learner), scenario.value, seed)
                    outcome["culprit"] = match.to_move
                record = Record(
                    **_identity(adversary, learner, scenario, seed),
                    **outcome,
                    clean_error=None if clean is None else clean.error,
                    clean_class_errors=_by_name({} if clean is None else clean.by_class),
                    constant_error=nature.constant_error,
                    seconds=time.perf_counter() - start,
                )
                plane, key = None, (scenario.name, learner.name)
                if game and record.status == "ok" and game.error > worst.get(key, -1):
                    worst[key], plane = game.error, _plane(game, record.id)
                # Or this game's sample would stay in memory throughout the next.
                del game
                yield record, plane


def _plane(game: Game, id: str) -> Plane | None:
    """It asks the user's classifier to predict once more, and a picture is not worth a run."""
    with suppress(Exception, SystemExit), one_thread():
        return Plane.of(game, id)
    return None


def _batches(
    field: Field, draws: list[tuple[Entrant[Scenario], int]], jobs: int | None
) -> Generator[Iterable[Played], None, None]:
    """The games of each draw, in order, played here or by workers."""
    worst: Worst = {}
    start = time.perf_counter()
    for done, draw in enumerate(draws):
        left = len(draws) - done
        if jobs is None and left > 1 and (time.perf_counter() - start) * left > LONG_RUN * done > 0:
            from loky import cpu_count

            jobs = cpu_count()
        if jobs is not None and jobs > 1:
            yield from _in_workers(field, draws[done:], jobs)
            return
        yield field.play(*draw, worst)


def _in_workers(
    field: Field, draws: list[tuple[Entrant[Scenario], int]], jobs: int
) -> Generator[list[Played], None, None]:
    from loky import BrokenProcessPool, ProcessPoolExecutor

    room = psutil.virtual_memory().total // max(scenario.value.memory for scenario, _ in draws)
    pool = ProcessPoolExecutor(min(jobs, len(draws), room))
    try:
        for future in [pool.submit(lambda *draw: list(field.play(*draw)), *d, {}) for d in draws]:
            yield future.result()
    except BrokenProcessPool as error:
        raise ChildProcessError("A player killed its process, which ends the run.") from error
    finally:
        pool.shutdown(kill_workers=True)


def _identity(
    adversary: Entrant[Adversary], learner: Entrant[Learner], scenario: Entrant[Scenario], seed: int
) -> dict[str, Any]:
    fields = {
        "adversary": adversary.name,
        "learner": learner.name,
        "setting": scenario.name,
        "eta": float(scenario.value.eta),
        "seed": seed,
        "floor": None if (floor := scenario.value.floor) is None else float(floor),
        "recipes": {
            "adversary": adversary.recipe,
            "learner": learner.recipe,
            "scenario": scenario.recipe,
        },
    }
    return fields | {"id": blake2b(json.dumps(fields).encode(), digest_size=6).hexdigest()}


def _result(game: Game) -> dict[str, Any]:
    return {
        "status": "ok",
        "message": game.note,
        "error": game.error,
        "degradation": game.degradation,
        "class_errors": _by_name(game.class_errors),
        "corrupted": int(game.corrupted.sum()),
        "removed_clean": game.removed_clean,
        "removed_corrupted": game.removed_corrupted,
        "search": None if game.search is None else attrs.asdict(game.search),
        "round_errors": [played.error for played in game.rounds],
    }


def _by_name(class_errors: dict[Any, float]) -> dict[str, float]:
    return {str(label): error for label, error in class_errors.items()}
