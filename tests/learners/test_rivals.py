import attrs
import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import QuantileRegressor

import arena
from arena import Sample, Scenario
from arena.players.registry import as_learner
from learners import KKMSL1, KearnsLi, KKMSPairs, Trimmed

GAUSSIAN = Scenario(dim=50, samples=20_000, eta=0.05)
ATTACKS = [
    "mean-pull",
    "far-outliers(distance=300, scatter=2, positive=1)",
    "twin",
    "mean-pull(depth=0.15, reach=1.2, spread=1)",
    "mean-pull(depth=0.2, reach=2, positive=1)",
]


@pytest.mark.parametrize(
    ("name", "bound"), [("abl", 0.07), ("dks", 0.07), ("sever", 0.09), ("hr-pca", 0.07)]
)
def test_the_later_learners_hold(name, bound):
    [summary] = arena.tournament(ATTACKS, name, GAUSSIAN, seeds=[7]).summaries()
    assert summary[name].worst.mean <= bound


@pytest.mark.parametrize("name", ["abl", "dks"])
def test_localisation_is_blind_to_the_scale(name, rng):
    learner = as_learner(name)
    sample = arena.Oracle(Scenario(dim=8, samples=2000), "twin").draw(2000)
    normals = [learner.fit(attrs.evolve(sample, X=sample.X * c), rng).weights for c in (1, 1e-6)]
    assert normals[0] == pytest.approx(normals[1], abs=1e-6)


def test_trimming_removes_flipped_labels():
    game = arena.play("random-flips", Trimmed(), Scenario(dim=5, samples=3000, eta=0.1, exact=True))
    assert game.removed.sum() == 300
    assert game.removed_corrupted > 280


def test_kearns_li_misses_the_poison_that_ruins_averaging():
    scenario = Scenario("sphere", 10, 3000, 0.02)
    errors = [
        arena.play("mean-pull(reach=3.9)", name, scenario).error
        for name in ("kearns-li", "averaging")
    ]
    assert errors[0] < 0.7 * errors[1]


def test_kearns_lis_dual_program_solves_the_primal(rng):
    from learners.kearns_li import _widest_margin

    Z, (k, n) = rng.standard_normal((40, 3)) + 0.8, (40, 3)
    box = np.hstack(
        [np.vstack([np.eye(n), -np.eye(n)]), -np.ones((2 * n, 1)), np.zeros((2 * n, k))]
    )
    rules = np.vstack([np.hstack([-Z, np.zeros((k, 1)), -np.eye(k)]), box])
    limits, bounds = [-1] * k + [0] * 2 * n, [(None, None)] * n + [(0, None)] * (k + 1)
    least = linprog([0] * n + [0.01] + [1] * k, rules, limits, bounds=bounds).fun
    w = _widest_margin(Z)
    assert np.abs(w).max() / 100 + np.maximum(1 - Z @ w, 0).sum() == pytest.approx(least)


def test_kkms_l1_is_median_regression(rng):
    sample = arena.Oracle(Scenario("cube", 3, 400, 0.1, noise="label"), "twin").draw(400)
    fitted = KKMSL1(degree=2).fit(sample, rng)
    features = fitted.monomials(sample.X)
    exact = QuantileRegressor(alpha=0, fit_intercept=False).fit(features, sample.y.copy())
    losses = [np.abs(features @ w - sample.y).mean() for w in (fitted.coefficients, exact.coef_)]
    assert features.shape[1] == 10
    assert losses[0] == pytest.approx(losses[1], rel=0.01)


def test_kkms_l1_is_no_halfspace(rng):
    X = rng.standard_normal((2000, 2))
    y = np.sign(X[:, 0] * X[:, 1])
    assert np.mean(KKMSL1(degree=2).fit(Sample(X, y), rng).predict(X) != y) < 0.1


@pytest.mark.parametrize(
    ("learner", "shape", "eta", "limit"),
    [
        (KKMSL1(degree=3), (10, 50), 0, "2,000 monomials.*has 23,426"),
        (KearnsLi(), (10, 100), 0.05, r"eta \* dim <= 3.5; got 5.0"),
        (KearnsLi(), (10, 300), 0, "128 columns"),
        (KKMSPairs(), (3_000_000, 3), 0, "m²n"),
        ("dunagan-vempala", (10, 3000), 0, "2,048 columns"),
    ],
)
def test_a_costly_learner_states_its_limit(learner, shape, eta, limit):
    with pytest.raises(arena.Inapplicable, match=limit):
        arena.play("twin", learner, Scenario(dim=shape[1], samples=shape[0], eta=eta))
