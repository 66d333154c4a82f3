from typing import Any

import attrs
import numpy as np

from adversaries.bilevel.surrogate import Surrogate
from adversaries.chaser import Chaser
from adversaries.parts.memory import remember, whole_game
from adversaries.search.strategy import Search
from adversaries.search.trials import Rehearsals, Trial, refuse_fit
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
            return self._explore(Rehearsals(view, self.fits), rng).move
        # Only the last answer counts, so the search is on a mock of the whole game. What it finds
        # is played in every round, and adjusted to the real examples in the last.
        spare = self.fits // max(view.rounds, 3)
        spare *= spare >= LEAST_FITS
        trial = remember(view.memory, self, lambda: self._plan(view, self.fits - spare, rng))
        if spare and view.round == view.rounds - 1:
            plans = trial.plan, attrs.evolve(trial.plan, attack=Chaser())
            return Search(Rehearsals(view, spare, lends=False), rng).resume(plans).move
        return trial.plan.attack.attack(
            attrs.evolve(view, memory=trial.memory, fit=refuse_fit), rng
        )

    def _plan(self, view: View, fits: int, rng: np.random.Generator) -> Trial:
        rehearsals = Rehearsals(whole_game(view, rng), fits, lends=False)
        # The one fit that the optimising attacks need, which serves for all rounds.
        Surrogate.of(attrs.evolve(rehearsals.view, fit=rehearsals.fit))
        return self._explore(rehearsals, rng)

    def _explore(self, rehearsals: Rehearsals, rng: np.random.Generator) -> Trial:
        best, progress = Search(rehearsals, rng).explore(self.include), rehearsals.progress
        late_gain = max(best.harm - progress[3 * len(progress) // 4], 0)
        report = SearchReport(name_of(best.plan.attack), rehearsals.used, best.error, late_gain)
        rehearsals.view.memory[SearchReport] = report
        return best
