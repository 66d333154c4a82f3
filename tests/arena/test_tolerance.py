import math

import attrs
import numpy as np
import pytest

import arena
from arena import Scenario

SMALL = Scenario(dim=5, samples=1000, exact=True)


def test_averagings_rate_meets_the_closed_form():
    n = 10
    mu = math.exp(math.lgamma(n / 2) - math.lgamma((n + 1) / 2)) / math.sqrt(math.pi)
    odds = mu * math.sin(0.1 * math.pi)
    scenario = Scenario("sphere", n, 20_000, radius=1, exact=True)
    rate = arena.tolerated_rate("averaging", scenario, 0.1, "mean-pull", seeds=2)
    assert rate == pytest.approx(odds / (1 + odds), rel=0.08)


def test_the_default_attack_adapts():
    """The filter removes mean-pull's loud cluster, and misses a quiet one."""
    loud = arena.tolerated_rate("kls-uniform", SMALL, 0.1, "mean-pull", seeds=1)
    assert arena.tolerated_rate("kls-uniform", SMALL, 0.1, seeds=1) < 0.7 * loud


@attrs.frozen
class Window(arena.Adversary):
    """Ruins averaging at some rates only."""

    low: float
    high: float

    def attack(self, view, rng):
        count = view.budget if self.low <= view.eta <= self.high else 0
        return view.inject(np.tile(-1e6 * view.target.weights, (count, 1)), np.ones(count))


def test_every_attack_fails_at_the_rate_that_is_given():
    attacks = [Window(0.05, 0.25), Window(0.2, 0.5)]
    assert 0.05 / 1.05 <= arena.tolerated_rate("averaging", SMALL, 0.2, attacks, seeds=1) < 0.05


def test_a_bound_below_the_clean_error_tolerates_nothing():
    assert arena.tolerated_rate("averaging", SMALL, 1e-4, "quick", seeds=1) == 0


def test_a_rate_that_the_learner_refuses_is_not_tolerated():
    class Timid(arena.Learner):
        def fit(self, sample, rng):
            if sample.eta > 0.1:
                raise arena.Inapplicable("too noisy")
            return arena.Halfspace(sample.y @ sample.X)

    assert 0.095 < arena.tolerated_rate(Timid(), SMALL, 0.3, "random-flips") <= 0.1


def test_attacks_with_no_move_prove_nothing():
    with pytest.raises(arena.BadInput, match="None of the adversaries"):
        arena.tolerated_rate("averaging", attrs.evolve(SMALL, noise="label"), 0.1, "mean-pull")


def test_a_learner_that_cannot_play_at_all_says_why():
    with pytest.raises(arena.Inapplicable, match="128 columns"):
        arena.tolerated_rate("kearns-li", Scenario(dim=200, samples=50), 0.1, seeds=1)
