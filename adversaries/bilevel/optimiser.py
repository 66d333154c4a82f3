"""Attacks that optimise a few points against a surrogate, once a game, and then repeat them."""

import math
from abc import abstractmethod

import attrs
import numpy as np
import scipy

from adversaries.bilevel.region import UNBOUNDED_REACH, Region
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.surrogate import Surrogate
from adversaries.bilevel.training import Poison, Training
from adversaries.parts.allowance import Allowance
from adversaries.parts.geometry import POINT_NOISE_MODELS, Geometry
from adversaries.parts.memory import facts, remember, whole_game
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Array, Matrix, dense, is_sparse, stack

UNSET_OR_POSITIVE = Number(above=0, optional=True)
# Poison is made in dense blocks of this many values, so that a sparse table's stays sparse.
BLOCK = 2**20
CROWD = 12
FITS_PER_AMOUNT = 45


@attrs.frozen
class Optimiser(Adversary):
    """Write `optimise`. The parameters are ways to get the result past a filter.

    `reach` keeps the points within that many lengths of a typical row from the data's mean, and
    `survivors` is the share of the poison that is counted on to be left. Afterwards `stretch`
    scales the points' distance from the mean, and `spread` scatters them like clean rows.
    """

    noise_models = POINT_NOISE_MODELS

    reach: float | None = parameter(None, low=0.1, high=30.0, validator=UNSET_OR_POSITIVE)
    survivors: float = parameter(1.0, low=0.05, high=1.0, validator=Number(above=0, at_most=1))
    stretch: float = parameter(1.0, low=0.1, high=3.0)
    spread: float = parameter(0.0, low=0.0, high=1.2)

    @abstractmethod
    def optimise(self, setting: Setting) -> Poison: ...

    @abstractmethod
    def cost(self, space: Geometry, resumed: bool) -> int:
        """About how many fits of the surrogate `optimise` takes, with an earlier optimum or not."""

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        poison = remember(view.memory, self, lambda: self._optimum(whole_game(view, rng), rng))
        # Systematic sampling: the shares hold to within a row, and on average over rounds.
        places = (np.arange(view.budget) + rng.random()) / view.budget
        picks = np.searchsorted(np.cumsum(poison.shares)[:-1], places)
        blocks = np.array_split(picks, min(len(picks), 1 + len(picks) * view.dim // BLOCK))
        region, points = attrs.evolve(Region.of(view, None), reach=np.inf), poison.X
        if self.stretch != 1:
            points = region.project(region.centre + self.stretch * (points - region.centre))
        X = stack([self._rows(points[block], region, view, rng) for block in blocks])
        return view.inject(X, poison.y[picks])

    def _optimum(self, view: View, rng: np.random.Generator) -> Poison:
        """Found once a game for each setting, and from the nearest one that was found before."""
        found: dict[tuple[Optimiser, int], Poison] = remember(facts(view), type(self), dict)
        key = attrs.evolve(self, stretch=1.0, spread=0.0), view.budget
        if key in found:
            return found[key]
        nearest = min(found, key=lambda other: _distance(key, other), default=None)
        earlier = None if nearest is None else found[nearest]
        space, rows = Geometry.of(view, rng), rng.permutation(len(view.sample))[:CROWD]
        Allowance.of(view).spend(self.cost(space, resumed=earlier is not None))

        def optimise() -> Poison:
            training, region = Training.of(view, self.survivors), Region.of(view, self.reach)
            return self.optimise(Setting(training, region, space, view.sample[rows], earlier))

        # Learners that have the same surrogate share the work. A poison is known by its identity.
        arrays = (array.tobytes() for array in (view.rows, rows, space.heading, space.normal))
        found[key] = view.cached((*key, Surrogate.of(view), earlier, *arrays), optimise)
        return found[key]

    def _rows(self, X: Array, region: Region, view: View, rng: np.random.Generator) -> Matrix:
        if self.spread:
            space = Geometry.of(view, rng)
            noise = space.whitening.colour(space.scatter(len(X), space.across(1), rng))
            X = region.project(X + self.spread * (dense(noise) - space.whitening.centre))
        rows = region.rows(X, rng)
        return scipy.sparse.csr_array(rows) if is_sparse(view.sample.X) else rows


@attrs.frozen
class DecoyOptimiser(Optimiser):
    """Write `toward`, which steers the victim to a decoy.

    A decoy is the victim's own model, retrained with `flips` times as many wrong labels as the
    budget has rows. If that is left out, a few are tried.
    """

    flips: float | None = parameter(None, low=0.5, high=20.0, validator=UNSET_OR_POSITIVE)

    @abstractmethod
    def toward(self, decoy: Array, setting: Setting) -> Poison: ...

    def cost(self, space: Geometry, resumed: bool) -> int:
        return FITS_PER_AMOUNT * len(self._amounts)

    def optimise(self, setting: Setting) -> Poison:
        amounts = self._amounts
        decoys = (setting.decoy(flips, share) for flips in amounts for share in setting.splits)
        return max((self.toward(decoy, setting) for decoy in decoys), key=setting.harm)

    @property
    def _amounts(self) -> tuple[float, ...]:
        return (1.5, 3, 6) if self.flips is None else (self.flips,)


def _distance(*settings: tuple[Optimiser, int]) -> float:
    """Between two attacks with their budgets: in reach and in force, on log scales."""
    sizes = [(a.reach or UNBOUNDED_REACH, a.survivors * budget) for a, budget in settings]
    return math.dist(*np.log(sizes))
