"""The whole search: survey the portfolio, then give ever fewer leaders the fits that are left."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, combinations, cycle, repeat

import attrs
import numpy as np

from adversaries.mixture import Mixture
from adversaries.parts.allowance import Allowance
from adversaries.parts.geometry import Geometry, on_table
from adversaries.search.climb import Climb
from adversaries.search.portfolio import families, in_turn
from adversaries.search.trials import OutOfFits, Plan, Rehearsals, Trial
from adversaries.search.variation import spread_out
from arena import Adversary
from arena.core.matrices import Array
from arena.engine.oracle import Bystander
from arena.players.contracts import SearchReport
from arena.players.registry import name_of

SURVEY = 0.45
"""The most of the fits that the portfolio may take, once `LEAST_SURVEY` are spent."""
LEAST_SURVEY = 25
STAGES = ((6, 0.35), (3, 0.45), (1, 1.0))
"""How many leaders climb, and on what share of the fits that are left."""
RUIN = 0.99
"""An error beyond which there is nothing to gain."""
LEAST_CLIMB = 6
GUEST_SETTINGS = 8
CHECKING, LEAST_CHECKS = 0.05, 5
"""The share of the fits that is kept to check the winner against a randomised learner."""
SURROGATE_FITS = 180
"""The attacks may fit their surrogates this often, and once more for every four rehearsals."""


class Search:
    def __init__(self, rehearsals: Rehearsals, rng: np.random.Generator) -> None:
        self.rehearsals, view = rehearsals, rehearsals.view
        self._view, self._rng = view, rng
        self._space, self._seed = Geometry.of(view, rng), int(rng.integers(2**63))
        self._climbs: dict[Hashable, Climb] = {}
        self._randomised = False

    @property
    def best(self) -> Trial:
        return self._leaders()[0].best

    @cached_property
    def winner(self) -> Trial:
        """The trial to play once the search has ended: the best, less its standard error."""
        trials = [climb.best for climb in self._leaders()]
        variances = [np.var(trial.scores, ddof=1) for trial in trials if len(trial.scores) > 1]
        variance = np.mean(variances) if variances else 0.0
        return max(trials, key=lambda trial: trial.harm - math.sqrt(variance / len(trial.scores)))

    @property
    def plans(self) -> list[Plan]:
        """Those of the families' leaders, the best first."""
        return [climb.best.plan for climb in self._leaders()]

    def explore(self, guests: Sequence[Adversary]) -> None:
        """Search every family, and the ranges of these other attacks."""
        with self._within_limits():
            self._survey(guests)
            self._refine()

    def resume(self, plans: Iterable[Plan]) -> None:
        """Search around these plans alone."""
        with self._within_limits():
            for family, plan in enumerate(plans):
                self._enter(family, plan)
            self._refine()

    def report(self) -> SearchReport:
        best, progress = self.winner, self.rehearsals.progress
        late_gain = max(best.harm - progress[3 * len(progress) // 4], 0)
        return SearchReport(name_of(best.plan.attack), self.rehearsals.used, best.error, late_gain)

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        allowance = Allowance.of(self._view).limited(SURROGATE_FITS + self.rehearsals.fits / 4)
        with allowance, suppress(OutOfFits):
            yield

    def _survey(self, guests: Sequence[Adversary]) -> None:
        view, rehearsals = self._view, self.rehearsals
        clean = rehearsals.run(Plan(Bystander(), self._space, self._seed))
        queues = families(view, linear=clean is not None and clean.linear)
        # Early, so that few fits still reach them, but not first, since one might use them all.
        queues[1:1] = [[guest, *spread_out(guest, GUEST_SETTINGS, self._rng)] for guest in guests]
        # On a table the first round keeps the random heading, so that learners share its work.
        opening = repeat(self._space, len(queues) if on_table(view) else 0)
        # Errors in one direction add up, so the first aim is where the learner already leans.
        if clean is not None and clean.answer is not None:
            self._space = self._space.aimed(clean.answer)
        entries = in_turn(
            [(index, attack) for attack in queue] for index, queue in enumerate(queues)
        )
        for (family, attack), space in zip(entries, chain(opening, self._headings()), strict=False):
            self._enter(family, Plan(attack, space, self._seed))
            if rehearsals.used >= max(SURVEY * rehearsals.fits, min(len(queues), LEAST_SURVEY)):
                break

    def _headings(self) -> Iterator[Geometry]:
        """On isotropic data one is as good as another. Otherwise try some, and follow the best."""
        space = self._space
        if space.isotropic:
            yield from cycle([space])
        # The axes come in order of variance, and each end of that order misleads some learner.
        axes = np.eye(space.dim)[np.array([-1, 0, -2, space.dim // 2, -3]) % space.dim]
        # The direction of a real row leads to the rows like it, which poison can outvote.
        sample = self._view.sample[self._rng.integers(len(self._view.sample), size=10)]
        rows = -sample.y[:, None] * space.coordinates(sample.X)
        for direction in cycle(in_turn([[space.heading, *axes, *-axes], [*rows]])):
            yield space.aimed(direction)
            for _ in range(2):
                yield space if self.best.answer is None else space.aimed(self.best.answer)

    @cached_property
    def _imbalance(self) -> Array:
        """The way in which the clean rows near the boundary happen to pull.

        A learner that is exact on clean data does not show it, but gives way there first.
        """
        view, space = self._view, self._space
        near = np.abs(space.heights(view.sample.X, view)) < 3 * np.pi * view.eta
        if view.noise == "malicious":
            near[view.rows] = False
        band = view.sample[near]
        return band.y @ space.coordinates(band.X)

    def _refine(self) -> None:
        rehearsals = self.rehearsals
        for most, share in STAGES:
            self._check_luck()
            kept = self._randomised * max(LEAST_CHECKS, CHECKING * rehearsals.fits)
            fits = round(share * (rehearsals.fits - rehearsals.used - kept))
            leaders = self._leaders()[: max(1, min(most, fits // LEAST_CLIMB))]
            for climb in leaders:
                climb.randomised, end = self._randomised, rehearsals.used + fits // len(leaders)
                # Bounded, since a step that leads nowhere new costs no fit.
                for _ in range(5 * fits):
                    if climb.best.harm >= RUIN:
                        return
                    if rehearsals.used >= end:
                        break
                    climb.advance()
            if len(leaders) >= 3:
                self._mix()
        while self._randomised:
            rehearsals.score(self.best)

    def _mix(self) -> None:
        for first, second in combinations(self.plans[:3], 2):
            if not isinstance(first.attack, Mixture) and not isinstance(second.attack, Mixture):
                mixture = Mixture(first.attack, second.attack, 0.6)
                self._enter(Mixture, attrs.evolve(first, attack=mixture))

    def _check_luck(self) -> None:
        """If the learner's answer to one move varies, the leader may only have been lucky."""
        while len((best := self.best).errors) == 1:
            self.rehearsals.score(best)
            if max(best.errors) > 1.01 * min(best.errors):
                self._randomised = True
            if not self._randomised:
                return

    def _enter(self, family: Hashable, plan: Plan) -> Trial | None:
        """Try a plan, and keep it if it leads its family."""
        trial, leader = self.rehearsals.run(plan), self._climbs.get(family)
        if trial is not None and (leader is None or trial.harm > leader.best.harm):
            climb = self._climbs[family] = Climb(trial, self.rehearsals, self._rng)
            climb.hints.append(self._imbalance)
        return trial

    def _leaders(self) -> list[Climb]:
        return sorted(self._climbs.values(), key=lambda climb: -climb.best.harm)
