import itertools

import numpy as np
import pytest

import arena
from adversaries import FarOutliers, MeanPull
from arena import Sample, Scenario
from learners import KLSUniform


def test_the_filter_holds_on_the_sphere_where_averaging_falls():
    grid = itertools.product([0, 1.2], [1.5, 2, 3], [0, 1])
    attacks = [MeanPull(), *(MeanPull(*parameters) for parameters in grid)]
    scenario = Scenario("sphere", 50, 5000, 0.05, radius=1)
    [summary] = arena.tournament(attacks, ["kls-uniform", "averaging"], scenario, 3).summaries()
    assert summary["kls-uniform"].worst.mean < 0.08
    assert summary["averaging"].worst.mean > 0.15


@pytest.mark.parametrize("offset", [0, 0.5])
@pytest.mark.parametrize("dim", [2, 40, 300])
@pytest.mark.parametrize("attack", [MeanPull(), FarOutliers(), FarOutliers(1e300)])
def test_loud_poison_is_removed(attack, dim, offset):
    game = arena.play(
        attack, "kls-uniform", Scenario(dim=dim, samples=6000, eta=0.1, offset=offset)
    )
    assert game.removed_corrupted >= 0.98 * game.corrupted.sum()
    assert game.removed_clean <= 0.05 * 6000
    assert game.degradation < 0.02


@pytest.mark.parametrize("distribution", ["sphere", "gaussian", "cube"])
def test_clean_data_is_mostly_left_alone(distribution):
    scenario = Scenario(distribution, 30, 3000, eta=0, stated_eta=0.1)
    removed = [r.removed_clean for r in arena.tournament("twin", "kls-uniform", scenario, 10)]
    assert np.mean(removed) < 15


def test_the_papers_constants_are_plain_averaging_at_ordinary_sizes():
    scenario = Scenario("sphere", 50, 5000, 0.1, radius=1)
    literal = arena.play("mean-pull", KLSUniform("paper"), scenario)
    assert not literal.removed.any()
    assert literal.classifier == arena.play("mean-pull", "averaging", scenario).classifier


def test_the_papers_filter_fires_in_high_dimension():
    scenario = Scenario("sphere", 1000, 10_000, 0.2, radius=1)
    game = arena.play(MeanPull(positive=1), KLSUniform("paper"), scenario)
    assert (game.removed == game.corrupted).all()


@pytest.mark.parametrize("constants", ["calibrated", "paper"])
def test_a_small_class_is_not_erased(constants, rng):
    X = np.vstack([rng.standard_normal((980, 200)), np.full((20, 200), 50.0)])
    y = np.append(-np.ones(980), np.ones(20))
    removed = KLSUniform(constants).fit(Sample(X, y, eta=0.2, through_origin=True), rng).distrusted
    assert 0 < removed[-20:].sum() < 20
