from typing import Any

import attrs
import numpy as np

from adversaries.chaser import Chaser
from adversaries.parts.memory import remember, whole_game
from adversaries.search.strategy import Search
from adversaries.search.trials import Trial
from arena import Adversary, Move, View
from arena.core.checks import Number
from arena.players.contracts import SearchReport
from arena.players.registry import as_adversary, name_of

LEAST_FITS = 10


def _attacks(given: Any) -> tuple[Adversary, ...]:
    return tuple(map(as_adversary, given if isinstance(given, list | tuple) else [given]))


@attrs.frozen
class Auto(Adversary):
    """Search every family of attacks for this learner's worst case, by rehearsing on it.

    It trains the learner at most `fits` times a game. The attacks in `include` join the search,
    over the ranges that they declare.
    """

    fits: int = attrs.field(default=300, validator=Number(at_least=LEAST_FITS, whole=True))
    include: tuple[Adversary, ...] = attrs.field(default=(), converter=_attacks)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        if view.rounds == 1:
            return self._explore(view, self.fits, rng).move
        # Only the last answer counts, so the search is on a mock of the whole game. What it finds
        # is played in every round, and adjusted to the real examples in the last.
        spare = self.fits // max(view.rounds, 3)
        spare *= spare >= LEAST_FITS
        trial = remember(
            view.memory, self, lambda: self._explore(whole_game(view, rng), self.fits - spare, rng)
        )
        if spare and view.round == view.rounds - 1:
            plans = trial.plan, attrs.evolve(trial.plan, attack=Chaser())
            return Search(view, spare, rng).resume(plans).move
        return trial.plan.attack.attack(attrs.evolve(view, memory=trial.memory), rng)

    def _explore(self, view: View, fits: int, rng: np.random.Generator) -> Trial:
        search = Search(view, fits, rng)
        best = search.explore(self.include)
        progress = search.rehearsals.progress
        late_gain = max(best.error - progress[3 * len(progress) // 4], 0)
        report = SearchReport(name_of(best.plan.attack), len(progress), best.error, late_gain)
        view.memory[SearchReport] = report
        return best
