"""Plays each case with a fresh copy of the player and with a veteran, and compares them."""

import random
import time
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from arena.core.errors import listing
from arena.players.contracts import Adversary, Learner
from arena.testing.cases import Case
from arena.testing.faults import RANDOMNESS, STATE, Fault
from arena.testing.hideouts import Hideouts, attributes, fingerprint
from arena.testing.watching import Outcome, reads_the_clock, watch

_GENERATORS = np.random.Generator, np.random.RandomState, random.Random
_USE_RNG = "Draw from the rng that is passed in, and from nothing else."


class Examiner:
    def __init__(self, player: Adversary | Learner) -> None:
        self.player, self.played = player, 0
        self._hideouts, self._veteran = Hideouts(player), deepcopy(player)

    def fresh(self, case: Case) -> Outcome:
        """The case as the first game that the player ever played."""
        with self._hideouts.as_at_first():
            return watch(deepcopy(case.player), case)

    def fault(self, case: Case, twice: bool = True) -> Fault | None:
        first = self.fresh(case)
        self.played += first.result is not None
        # Twice, since a library may draw once as it loads.
        if first.global_sources and (sources := self.fresh(case).global_sources):
            return Fault(RANDOMNESS, f"It uses {' and '.join(sources)}. {_USE_RNG}")
        if isinstance(first.result, Fault):
            return first.result
        return self._repeat(case, first) if twice else None

    def _repeat(self, case: Case, first: Outcome) -> Fault | None:
        veteran = self._veteran if case.player is self.player else deepcopy(case.player)
        second = watch(veteran, case)
        was = attributes(case.player)
        kept = {
            label: value
            for label, value in attributes(veteran).items()
            if label not in was or fingerprint(value) != fingerprint(was[label])
        }
        if second != first:
            hidden = {place.label: value for place, value in self._hideouts.changed().items()}
            return self._difference(case, first, kept | hidden)
        if kept:
            before = _tallies(veteran)
            watch(veteran, case)
            if growing := [
                label for label, n in _tallies(veteran).items() if n != before.get(label)
            ]:
                return Fault(STATE, f"Every game changes {listing(growing)}.")
        return None

    def clock_fault(self, cases: Sequence[Case]) -> tuple[Case, Fault] | None:
        """A seed from the clock's seconds repeats itself, unless a second goes by."""
        if not reads_the_clock(deepcopy(self.player), cases[-1]):
            return None
        before = [self.fresh(case) for case in cases]
        time.sleep(1)
        for case, outcome in zip(cases, before, strict=True):
            if self.fresh(case) != outcome:
                return case, Fault(RANDOMNESS, f"Its result changes with the clock. {_USE_RNG}")
        return None

    def _difference(self, case: Case, first: Outcome, kept: dict[str, Any]) -> Fault:
        if own := [label for label, value in kept.items() if isinstance(value, _GENERATORS)]:
            said = f"It draws from {listing(own)}, a generator whose state outlasts the game."
            return Fault(RANDOMNESS, f"{said} {_USE_RNG}")
        if kept and all(self.fresh(case) == first for _ in range(3)):
            said = f"After other games it plays this one differently. It changes {listing(kept)}."
            return Fault(STATE, said + " Use view.memory." * isinstance(case.player, Adversary))
        said = "The same seed gave two results."
        return Fault(RANDOMNESS, f"{said} {_USE_RNG} Keep no state in other modules either.")


def _tallies(player: Any) -> dict[str, int]:
    """Counters and lengths. An attribute that each game merely overwrites keeps its own."""
    return {
        label: value if isinstance(value, int) else len(value)
        for label, value in attributes(player).items()
        if isinstance(value, int | list | dict | set)
    }
