"""All who take part in a tournament, and the records that bear their names."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

import attrs

from arena.engine.nature import NOT_DRAWN
from arena.engine.retelling import replay_program
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_adversary, as_learner
from arena.records.plans import Plan
from arena.records.record import Record
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table
from arena.sources.fingerprints import Fingerprint
from arena.tournaments.bouts import Bouts
from arena.tournaments.entrants import Entrant, enter_players, enter_scenarios, enter_seeds
from arena.tournaments.grid import Cell, Grid
from arena.tournaments.outcomes import Outcome
from arena.tournaments.suites import members
from arena.workers.crew import Work

LONG_RUN = 10**7
"""Values in all the samples to be played, from which a run surely pays for more workers."""


@attrs.frozen
class Field:
    scenarios: list[Entrant[Scenario]]
    seeds: Sequence[int]
    adversaries: list[Entrant[Adversary]]
    learners: list[Entrant[Learner]]

    @classmethod
    def of(cls, adversaries: Any, learners: Any, scenarios: Any, seeds: Any) -> Self:
        attacks = enter_players(members(adversaries), as_adversary)
        defences = enter_players(learners, as_learner)
        return cls(enter_scenarios(scenarios), enter_seeds(seeds), attacks, defences)

    @property
    def sides(self) -> tuple[Sequence[Entrant[Any]], ...]:
        return self.scenarios, self.adversaries, self.learners

    @property
    def fingerprints(self) -> list[Fingerprint]:
        return [entrant.fingerprint for side in self.sides for entrant in side]

    def with_each(self, change: Callable[[Entrant[Any]], Entrant[Any]]) -> Self:
        scenarios, adversaries, learners = (list(map(change, side)) for side in self.sides)
        return type(self)(scenarios, self.seeds, adversaries, learners)

    @cached_property
    def grid(self) -> Grid:
        families: dict[str, list[int]] = {}
        for place, scenario in enumerate(self.scenarios):
            drawn = json.dumps(scenario.recipe | dict.fromkeys(NOT_DRAWN))
            families.setdefault(drawn, []).append(place)
        sizes = len(self.seeds), len(self.adversaries), len(self.learners)
        return Grid(list(families.values()), *sizes)

    def plan(self, hash_files: bool) -> Plan:
        scenarios, adversaries, learners = ([e.entry for e in side] for side in self.sides)
        sources = [entrant.value.source for entrant in self.scenarios if hash_files]
        files = {path: digest for t in sources if isinstance(t, Table) for path, digest in t.hashes}
        return Plan(scenarios, adversaries, learners, self.seeds, Path.cwd(), files)

    def work(self, games: Sequence[int]) -> Work:
        scenarios, adversaries, learners = ([e.value for e in side] for side in self.sides)
        # A grid of its own, since ours has grown by what it has worked out.
        bouts = Bouts(scenarios, self.seeds, adversaries, learners, attrs.evolve(self.grid))
        values = len(games) * min(scenario.samples * scenario.dim for scenario in scenarios)
        memory = max(scenario.memory for scenario in scenarios)
        return Work(
            bouts, games, self.grid.draw, self.fingerprints, memory, long=values >= LONG_RUN
        )

    def record(self, cell: Cell, outcome: Outcome) -> Record:
        identity, digest = self._identity(cell.scenario, cell.adversary, cell.learner)
        seed = self.seeds[cell.seed]
        id = blake2b(f"{digest} {seed}".encode(), digest_size=8).hexdigest()
        record = Record(id=id, seed=seed, **identity, **outcome)
        if not record.faulty:
            return record
        players = self.adversaries[cell.adversary], self.learners[cell.learner]
        adversary, learner = (entrant.recipe.get("model", entrant.value) for entrant in players)
        program = replay_program(adversary, learner, self.scenarios[cell.scenario].value, seed)
        return attrs.evolve(record, replay=program)

    @cached_property
    def _identities(self) -> dict[tuple[int, ...], tuple[dict[str, Any], str]]:
        return {}

    def _identity(self, *places: int) -> tuple[dict[str, Any], str]:
        """The fields that the games of one pairing share, and a hash of them."""
        if places not in self._identities:
            scenario, adversary, learner = (s[i] for s, i in zip(self.sides, places, strict=True))
            fields = {
                "adversary": adversary.name,
                "learner": learner.name,
                "setting": scenario.name,
                "eta": float(scenario.value.eta),
                "floor": None if (floor := scenario.value.floor) is None else float(floor),
                "recipes": {
                    "adversary": adversary.recipe,
                    "learner": learner.recipe,
                    "scenario": scenario.recipe,
                },
            }
            self._identities[places] = fields, blake2b(json.dumps(fields).encode()).hexdigest()
        return self._identities[places]
