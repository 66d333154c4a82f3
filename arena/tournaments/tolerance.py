"""How much noise a learner can take."""

import math
import statistics
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from arena.core.checks import Number
from arena.core.errors import BadInput, Inapplicable
from arena.engine.game import Match
from arena.engine.nature import Nature
from arena.engine.retelling import noting_replay
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_adversary, as_learner
from arena.records.summary import LABELS_ONLY
from arena.scenarios.scenario import Scenario
from arena.tournaments.entrants import enter_players, enter_seeds
from arena.tournaments.suites import members

HIGHEST = 0.49
RATIO = 1.05
"""Between neighbouring rates that are tried."""
CHEAP = ("mean-pull", "quiet-cluster", "convex-trap", "twin")
ATTACKS = (*CHEAP, "auto(fits=100)")
"""The fixed attacks come first, and leave the search only a few rates to try."""


def tolerated_rate(
    learner: Any,
    scenario: Scenario,
    max_error: float,
    adversaries: Any = ATTACKS,
    seeds: Any = 3,
) -> float:
    """The largest η, to within 5%, at which every attack leaves the mean error below the bound.

    It is 0 if not even one corrupted row a game is tolerated. A rate at which the learner fails
    is not tolerated. Stronger attacks than `adversaries`, such as the suite "standard", can only
    lower the result.
    """
    Number(above=0, at_most=1).check("max_error", max_error)
    player = as_learner(learner)
    attacks = deque(entrant.value for entrant in enter_players(members(adversaries), as_adversary))
    with one_thread():
        natures = [Nature.draw(scenario, seed) for seed in enter_seeds(seeds)]
        count = max(0, math.ceil(math.log(HIGHEST * scenario.samples, RATIO)))
        rates = [0.0, *(HIGHEST / RATIO**step for step in reversed(range(count)))]
        corrupted = set[bool]()

        def holds(attack: Adversary, eta: float) -> bool:
            played = [_play(attack, player, nature.at(eta)) for nature in natures]
            found = [pair for pair in played if pair is not None]
            corrupted.update(poisoned for _, poisoned in found)
            return not found or statistics.fmean(error for error, _ in found) < max_error

        # Each attack that wins lowers the rate. A quiet one can win at the lower rate though it was
        # caught at a higher one, so the search ends only when all have failed at the same rate.
        top, survived = len(rates) - 1, 0
        while survived < len(attacks) and top > 0:
            lowered = _highest_that_holds(partial(holds, attacks[0]), rates[: top + 1])
            if lowered < top:
                top, survived = lowered, 0
            survived += 1
            attacks.rotate(-1)
        # A learner that refuses even clean data has not been measured, and says why here.
        clean = Match(natures[0].at(0)).clean_run(player)
    if top > 0 and not corrupted:
        raise BadInput(f"None of the adversaries has a move in this scenario: {scenario}.")
    if top > 0 and not any(corrupted):
        raise BadInput(f"No attack corrupted a row, so nothing was tested: {scenario}.")
    if clean.labels_only(scenario.noise):
        raise BadInput(f"The learner cannot be tested: {LABELS_ONLY}.")
    return rates[top]


def _highest_that_holds(holds: Callable[[float], bool], rates: list[float]) -> int:
    """Its index, where the first is taken to hold. It is usually near the top, so look there."""
    low, high, gap = len(rates) - 1, len(rates), 4
    while low > 0 and not holds(rates[low]):
        low, high, gap = max(low - gap, 0), low, 2 * gap
    return bisect_left(rates, True, low + 1, high, key=lambda eta: not holds(eta)) - 1


def _play(adversary: Adversary, learner: Learner, nature: Nature) -> tuple[float, bool] | None:
    """The error and whether a row was corrupted, or None if the adversary has no move.

    The learner's failure is an infinite error, so that no other seed makes up for it.
    """
    match = Match(nature)
    try:
        with noting_replay(adversary, learner, nature.scenario, nature.seed):
            game = match.play(deepcopy(adversary), deepcopy(learner), clean_error=math.nan)
        return game.error, bool(game.corrupted.any())
    except Exception as error:
        if match.to_move == "learner":
            return math.inf, True
        if isinstance(error, Inapplicable):
            return None
        raise
