"""Every adversary against every learner, in every scenario, on every seed."""

import json
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from copy import deepcopy
from hashlib import blake2b
from itertools import product
from typing import Any

import attrs
import psutil

from arena.core.checks import Number
from arena.core.errors import Inapplicable, RuleViolation
from arena.engine.game import Game, Match
from arena.engine.nature import Nature
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_adversary, as_learner
from arena.scenarios.scenario import Scenario
from arena.tournaments.entrants import Entrant, enter_players, enter_scenarios, enter_seeds
from arena.tournaments.records import Journal, Record
from arena.tournaments.results import Results
from arena.tournaments.suites import members


def tournament(
    adversaries: Any,
    learners: Any,
    scenarios: Scenario | Iterable[Scenario],
    seeds: int | Iterable[int] = 10,
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    on_game: Callable[[Record, int], None] | None = None,
) -> Results:
    """Play every combination. A player's failure is one recorded game, and the rest goes on.

    `seeds` is a count or the seeds themselves. `jobs` is the number of processes. Records are
    appended to `out`/games.jsonl as they come. `on_game` gets each record and the number of games.
    """
    Number(at_least=1, whole=True).check("jobs", jobs)
    attacks = enter_players(members(adversaries), as_adversary)
    field = Field(attacks, enter_players(learners, as_learner))
    draws = list(product(enter_scenarios(scenarios), enter_seeds(seeds)))
    total = len(draws) * len(field.adversaries) * len(field.learners)
    records = []
    with ExitStack() as stack:
        journal = None if out is None else stack.enter_context(Journal(out))
        if jobs == 1:
            batches: Iterable[Iterable[Record]] = (field.play(*draw) for draw in draws)
        else:
            batches = stack.enter_context(closing(_in_workers(field, draws, jobs)))
        for batch in batches:
            for record in batch:
                records.append(record)
                if journal is not None:
                    journal.append(record)
                if on_game is not None:
                    on_game(record, total)
    return Results(records)


@attrs.frozen
class Field:
    """All the players. Those who meet on one seed share its draw and each clean run."""

    adversaries: list[Entrant[Adversary]]
    learners: list[Entrant[Learner]]

    def play(self, scenario: Entrant[Scenario], seed: int) -> Iterator[Record]:
        with one_thread():
            nature = Nature.draw(scenario.value, seed)
        for learner in self.learners:
            clean = None
            for adversary in self.adversaries:
                match, start = Match(nature), time.perf_counter()
                try:
                    with one_thread():
                        if clean is None:
                            clean = match.clean_score(learner.value)
                            start = time.perf_counter()
                        # Copies, so that no game can leave anything behind for the next.
                        match.to_move = "adversary"
                        attacker = deepcopy(adversary.value)
                        outcome = _result(
                            match.play(attacker, deepcopy(learner.value), clean.error)
                        )
                except (Exception, SystemExit) as error:
                    outcome = _failure(error) | {"culprit": match.to_move}
                yield Record(
                    **_identity(adversary, learner, scenario, seed),
                    **outcome,
                    clean_error=None if clean is None else clean.error,
                    clean_class_errors=_by_name({} if clean is None else clean.by_class),
                    constant_error=nature.constant_error,
                    seconds=time.perf_counter() - start,
                )


def _in_workers(
    field: Field, draws: list[tuple[Entrant[Scenario], int]], jobs: int
) -> Generator[list[Record], None, None]:
    from loky import BrokenProcessPool, ProcessPoolExecutor

    room = psutil.virtual_memory().total // max(scenario.value.memory for scenario, _ in draws)
    pool = ProcessPoolExecutor(min(jobs, len(draws), room))
    try:
        for future in [pool.submit(lambda *draw: list(field.play(*draw)), *d) for d in draws]:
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


def _failure(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Inapplicable):
        return {"status": "inapplicable", "message": str(error)}
    if isinstance(error, RuleViolation):
        return {"status": "illegal", "message": str(error)}
    message = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
    return {"status": "failed", "message": message}
