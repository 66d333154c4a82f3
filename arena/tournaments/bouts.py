"""Playing a tournament's games, wherever that happens, with their shared work done once."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache, cached_property

import attrs

from arena.core.errors import BadInput
from arena.engine.game import CleanRun, Game, Match, Part
from arena.engine.nature import Nature
from arena.engine.oracle import Script
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner
from arena.records.planes import Plane
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table
from arena.sources.fingerprints import engine_stamp
from arena.tournaments import outcomes
from arena.tournaments.grid import Cell, Grid
from arena.tournaments.masking import Masking
from arena.tournaments.outcomes import Outcome
from arena.workers.watch import Watch

Played = tuple[Outcome, Plane | None]


@attrs.define
class Shared:
    """What the games of one draw have in common. `script` is the latest attack, if it was blind."""

    draw: int
    nature: Nature
    clean_runs: dict[tuple[int, float | None], CleanRun | Outcome] = attrs.field(factory=dict)
    attack: tuple[int, int] | None = None
    script: Script | None = None


@attrs.define
class Bouts:
    """The job that workers are given: from games' numbers to their outcomes."""

    scenarios: list[Scenario]
    seeds: Sequence[int]
    adversaries: list[Adversary]
    learners: list[Learner]
    grid: Grid
    engine: str = attrs.field(factory=engine_stamp)
    _shared: Shared | None = None
    _worst: dict[tuple[int, int], float] = attrs.field(factory=dict)

    def __call__(self, games: Sequence[int], watch: Watch) -> Iterator[Played]:
        if (here := engine_stamp()) != self.engine:
            raise BadInput(f"A worker has {here}, and would not play like {self.engine}.")
        for number in games:
            with one_thread():
                played = self._play(number, watch)
            yield played

    @cached_property
    def _masks(self) -> list[Masking]:
        """One for each scenario. Those on one table share one, which reads its text once."""
        tables = [s.source if isinstance(s.source, Table) else None for s in self.scenarios]
        return list(map(cache(Masking), tables))

    def _play(self, number: int, watch: Watch) -> Played:
        cell = self.grid.cell(number)
        shared = self._share(self.grid.draw(number), cell)
        common = {"constant_error": shared.nature.constant_error}
        clean = self._clean_run(shared, cell, watch)
        if not isinstance(clean, CleanRun):
            return clean | common, None
        match = Match(
            shared.nature, shared.script, lambda part: watch.board.turn(part, part.charged_to)
        )
        mask, plane = self._masks[cell.scenario], None
        # A shared attack still counts, or a game's time would hang on the order of the learners.
        start = time.perf_counter() - (shared.script.seconds if shared.script else 0)
        try:
            with watch.step(number, Part.ADVERSARY):
                # Copies, so that no game can leave anything behind for the next.
                match.to_move = "adversary"
                attacker = deepcopy(self.adversaries[cell.adversary])
                learner = deepcopy(self.learners[cell.learner])
                game = match.play(attacker, learner, clean.score.error)
                outcome = outcomes.of_game(game, time.perf_counter() - start, mask)
                shared.script, plane = match.script, self._plane(game, cell)
        except BaseException as error:
            outcome = outcomes.of_error(error, match.to_move, time.perf_counter() - start, mask)
        return outcome | outcomes.of_clean_run(clean, shared.nature.scenario.noise) | common, plane

    def _share(self, draw: int, cell: Cell) -> Shared:
        scenario = self.scenarios[cell.scenario]
        if self._shared is None or self._shared.draw != draw:
            # The last sample must go before the next one comes.
            self._shared = None
            self._shared = Shared(draw, Nature.draw(scenario, self.seeds[cell.seed]))
        shared = self._shared
        if shared.nature.scenario is not scenario:
            shared.nature = shared.nature.serving(scenario)
        if shared.attack != (cell.scenario, cell.adversary):
            shared.attack, shared.script = (cell.scenario, cell.adversary), None
        return shared

    def _clean_run(self, shared: Shared, cell: Cell, watch: Watch) -> CleanRun | Outcome:
        """If it fails, so does each game that needs it, and without being tried."""
        learner = self.learners[cell.learner]
        heeded = not vars(type(learner)).get("ignores_eta")
        key = cell.learner, shared.nature.clean.eta if heeded else None
        if key not in shared.clean_runs:
            start = time.perf_counter()
            try:
                # Any worker must give it the same number, and the games have those from 0 up.
                with watch.step(-1 - abs(hash((shared.draw, key[0], key[1] or 0))), Part.LEARNER):
                    shared.clean_runs[key] = Match(shared.nature).clean_run(learner)
            except BaseException as error:
                seconds, mask = time.perf_counter() - start, self._masks[cell.scenario]
                shared.clean_runs[key] = outcomes.of_error(error, "learner", seconds, mask)
        return shared.clean_runs[key]

    def _plane(self, game: Game, cell: Cell) -> Plane | None:
        """Only for a learner's worst game so far in its scenario, which few are."""
        if game.error > self._worst.get((cell.scenario, cell.learner), -1):
            self._worst[cell.scenario, cell.learner] = game.error
            # It asks the user's classifier to predict once more, and a picture is not worth a game.
            with suppress(Exception, SystemExit):
                return Plane.of(game, id="")
        return None
