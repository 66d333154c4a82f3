from typing import Any

import attrs
import numpy as np

from adversaries.bilevel.surrogate import Surrogate
from adversaries.chaser import Chaser
from adversaries.parts.memory import whole_game
from adversaries.search.strategy import Search
from adversaries.search.trials import Rehearsals, refuse_fit
from arena import Adversary, Move, View
from arena.core.checks import Number
from arena.players.contracts import SearchReport
from arena.players.registry import as_adversary

LEAST_FITS = 10
REVISIONS = (0.3, 0.6, 0.8, 0.95)
"""How far through a game of many rounds the plan is revised."""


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
            return self._explore(Rehearsals(view, self.fits), rng).winner.move
        search, left = view.memory.get(self) or self._plan(view, rng)
        last = view.round == view.rounds - 1
        if due := [at for at in left if at <= view.round]:
            # The examples so far are known by now, and only the rest must be guessed.
            rest = view if last else attrs.evolve(view.mock(rng), memory=view.memory, fit=view.fit)
            rehearsals = Rehearsals(rest, sum(map(left.pop, due)), lends=False)
            best, *others = search.plans[:3]
            search = Search(rehearsals, rng)
            search.resume([best, attrs.evolve(best, attack=Chaser()), *others])
            fits = view.memory[SearchReport].fits + rehearsals.used
            view.memory[SearchReport] = attrs.evolve(search.report(), fits=fits)
        view.memory[self] = search, left
        if due and last:
            return search.winner.move
        own = attrs.evolve(view, memory=search.winner.memory, fit=refuse_fit)
        return search.winner.plan.attack.attack(own, rng)

    def _plan(self, view: View, rng: np.random.Generator) -> tuple[Search, dict[int, int]]:
        """Only the last answer counts, so the search is on a mock of the whole game.

        Half of the fits are kept to revise the plan: this gives them by the round that is due them.
        """
        dues = sorted({int(share * view.rounds) for share in REVISIONS} - {0})
        dues = dues[len(dues) - min(len(dues), self.fits // (2 * LEAST_FITS)) :]
        left = {at: self.fits // (2 * len(dues)) for at in dues}
        rehearsals = Rehearsals(whole_game(view, rng), self.fits - sum(left.values()), lends=False)
        # The one fit that the optimising attacks need, which serves for all rounds.
        Surrogate.of(attrs.evolve(rehearsals.view, fit=rehearsals.fit))
        return self._explore(rehearsals, rng), left

    def _explore(self, rehearsals: Rehearsals, rng: np.random.Generator) -> Search:
        search = Search(rehearsals, rng)
        search.explore(self.include)
        rehearsals.view.memory[SearchReport] = search.report()
        return search
