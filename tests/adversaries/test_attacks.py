import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import linprog

import arena
from adversaries import Chaser, Decoys, MeanPull, Mixture, VarianceInflation
from adversaries.parts.labelling import Pool
from arena import Scenario


def poison(adversary, scenario, seed=0):
    game = arena.play(adversary, "averaging", scenario, seed)
    return game.sample[game.corrupted], game.target


@pytest.mark.parametrize(("n", "eta"), [(10, 0.1), (50, 0.05), (50, 0.02), (200, 0.05)])
def test_mean_pull_meets_the_closed_form_on_averaging(n, eta):
    mu = math.exp(math.lgamma(n / 2) - math.lgamma((n + 1) / 2)) / math.sqrt(math.pi)
    scenario = Scenario("sphere", n, 100_000, eta, radius=1, exact=True)
    expected = math.asin(eta / ((1 - eta) * mu)) / math.pi
    assert arena.play("mean-pull", "averaging", scenario).error == pytest.approx(
        expected, abs=0.012
    )


@pytest.mark.parametrize(("distribution", "sigma"), [("gaussian", 1), ("sphere", 1 / 4)])
def test_mean_pulls_parameters_are_in_standard_deviations(distribution, sigma):
    attack = MeanPull(depth=0.5, reach=3, spread=0.7, positive=0.25)
    rows, target = poison(attack, Scenario(distribution, 16, 20_000, 0.2, exact=True))
    Z = rows.y[:, None] * rows.X / sigma
    assert Z @ target.weights == pytest.approx(-0.5)
    assert np.linalg.norm(Z.mean(axis=0)) == pytest.approx(math.hypot(0.5, 3), abs=0.02)
    assert np.sqrt(np.linalg.eigvalsh(np.cov(Z.T))[2:]) == pytest.approx(0.7, abs=0.06)
    assert np.mean(rows.y > 0) == 0.25


def test_depth_is_measured_from_a_boundary_off_the_origin():
    rows, target = poison(MeanPull(depth=0.5, reach=3), Scenario(dim=6, offset=1))
    assert rows.y * (rows.X @ target.weights + target.bias) == pytest.approx(-0.5)


@pytest.mark.parametrize("directions", [1, 4])
def test_variance_is_inflated_in_that_many_directions(directions):
    attack = VarianceInflation(directions, reach=10, depth=0)
    rows, _ = poison(attack, Scenario(dim=12, samples=4000, eta=0.1, exact=True))
    expected = [0] * (12 - directions) + [100 / directions] * directions
    assert np.linalg.eigvalsh(rows.X.T @ rows.X / len(rows)) == pytest.approx(expected, abs=1e-9)


def test_decoys_are_loud_and_move_no_mean():
    attack = Decoys(MeanPull(0, 1.8), share=0.4, reach=20, depth=0)
    rows, _ = poison(attack, Scenario(dim=12, samples=4000, eta=0.1, exact=True))
    loud = np.linalg.norm(rows.X, axis=1) > 10
    assert loud.sum() == 160
    assert rows.y[loud] @ rows.X[loud] == pytest.approx(0, abs=1e-9)
    assert np.linalg.norm(rows.y[~loud] @ rows.X[~loud] / 240) == pytest.approx(1.8, abs=0.05)


def test_far_outliers_are_far_and_wrong():
    rows, target = poison("far-outliers(distance=50)", Scenario(dim=8))
    assert rows.y * (rows.X @ target.weights) == pytest.approx(-50)
    assert len(np.unique(rows.X, axis=0)) == len(rows)


@pytest.mark.parametrize("noise", ["malicious", "nasty", "label", "append"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"offset": 0.5}, {"distribution": "exponential"}, {"distribution": "ill-conditioned"}],
)
def test_the_twin_explains_the_data_as_well_as_the_target(noise, settings):
    scenario = Scenario(dim=4, samples=6000, eta=0.15, noise=noise, **settings)
    game = arena.play("twin", "averaging", scenario)
    X, y, corrupted = game.sample.X, game.sample.y, game.corrupted
    assert (game.target.predict(X[corrupted]) != y[corrupted]).all()
    # Of the halfspaces that agree with all of the poison, take the one nearest the target. Nearness
    # means something only once the data is whitened.
    root = np.linalg.cholesky(np.cov(X[~corrupted].T))
    X, f = X @ np.linalg.inv(root).T, np.append(root.T @ game.target.weights, game.target.bias)
    Z = y[corrupted, None] * np.column_stack([X[corrupted], np.ones(corrupted.sum())])
    distance = np.block([[np.eye(5), -np.eye(5)], [-np.eye(5), -np.eye(5)]])
    rules = np.vstack([np.hstack([-Z, 0 * Z]), distance])
    limits = np.concatenate([np.zeros(len(Z)), f, -f])
    found = linprog([0] * 5 + [1] * 5, rules, limits, [[*f, *[0] * 5]], [f @ f], (None, None)).x
    twin_mistakes = np.sum(arena.Halfspace(found[:4], found[4]).predict(X) != y)
    assert twin_mistakes == pytest.approx(corrupted.sum(), rel=0.12)


def test_the_twins_direction_cannot_be_guessed():
    scenario = Scenario(dim=2, samples=100, eta=0.2, target=arena.Halfspace([1, 0]))
    pulls = [(rows.y @ rows.X)[1] for rows, _ in (poison("twin", scenario, s) for s in range(60))]
    assert stats.binomtest(sum(pull > 0 for pull in pulls), 60).pvalue > 1e-3


@pytest.mark.parametrize("rank", [0, 1])
def test_boundary_flips_take_the_nearest_or_the_farthest(rank):
    scenario = Scenario(dim=4, samples=500, eta=0.1, noise="label", exact=True, offset=0.5)
    game = arena.play(f"boundary-flips(rank={rank})", "averaging", scenario)
    by_distance = game.corrupted[np.argsort(np.abs(game.target.margins(game.sample.X)))]
    assert by_distance[-50:].all() if rank else by_distance[:50].all()


def polar(rows, target):
    """Each y·x by its angle behind the boundary, in the plane of the target and the mean pull."""
    Z = rows.y[:, None] * rows.X
    depth = -Z @ target.weights
    across = Z.mean(axis=0) + depth.mean() * target.weights
    side = Z @ across / np.linalg.norm(across)
    return np.arctan2(depth, side), np.hypot(depth, side)


WIDE = Scenario(dim=5, samples=10_000, eta=0.1, exact=True)


@pytest.mark.parametrize("tilt", [1, 4])
def test_a_wedge_has_its_width_tilt_and_radius(tilt):
    angles, radii = polar(*poison(f"wedge(width=2, tilt={tilt}, radius=3, spread=0)", WIDE))
    assert stats.kstest(angles, stats.powerlaw(tilt, scale=2 * math.pi / 9).cdf).pvalue > 1e-3
    assert stats.kstest(radii, stats.rayleigh(scale=3).cdf).pvalue > 1e-3


def test_a_staircase_has_even_steps_of_growing_size():
    angles, _ = polar(*poison("staircase(steps=3, width=0.9, growth=4, spread=0)", WIDE))
    steps, sizes = np.unique(angles.round(9), return_counts=True)
    assert steps == pytest.approx(np.array([0.3, 0.6, 0.9]) * math.pi / 9)
    assert sizes == pytest.approx(np.array([1, 2, 4]) * 1000 / 7, abs=1)


@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
@pytest.mark.parametrize("rounds", [1, 500])
def test_a_mixture_splits_the_budget_and_turns_its_second_part(noise, rounds):
    attack = Mixture(MeanPull(0, 20), Mixture(MeanPull(0, 50), "random-flips"), 0.2, turn=60)
    rows, _ = poison(attack, Scenario(dim=5, samples=2500, eta=0.2, noise=noise, rounds=rounds))
    Z = rows.y[:, None] * rows.X
    first, second = (Z[np.isclose(np.linalg.norm(Z, axis=1), length)] for length in (20, 50))
    shares = np.array([len(first), len(second)]) / len(Z)
    assert shares == pytest.approx([0.2, 0.4], abs=0.005 if rounds == 1 else 0.06)
    assert first @ second[0] == pytest.approx(20 * 50 / 2)


def test_a_mixture_of_flips_flips_no_row_twice():
    attack = "mixture(first='convex-trap', second='convex-trap')"
    assert len(poison(attack, Scenario(samples=500, eta=0.1, noise="label", exact=True))[0]) == 50


def test_flipping_a_whole_wedge_leaves_data_that_a_false_halfspace_explains():
    scenario = Scenario(dim=3, samples=4000, eta=0.1, noise="label")
    game = arena.play("wedge-flips(width=1)", "svm(C=100)", scenario)
    assert np.mean(game.classifier.predict(game.sample.X) != game.sample.y) < 0.012
    assert game.error == pytest.approx(0.1, abs=0.015)


def test_the_convex_trap_hurts_a_convex_loss_and_not_a_localised_one():
    scenario = Scenario(dim=5, samples=4000, eta=0.05, noise="label")
    assert arena.play("convex-trap", "logistic", scenario).error > 0.06
    assert arena.play("convex-trap", "abl", scenario).error < 0.02


def test_eviction_adds_to_an_attacks_harm():
    scenario = Scenario(dim=5, samples=4000, noise="nasty")
    plain, evicting = (
        arena.play(attack, "logistic", scenario).error
        for attack in ("wedge(width=2.5, tilt=3)", "eviction")
    )
    assert evicting > 1.15 * plain


def test_the_chaser_stays_just_behind_the_latest_hypothesis():
    turns = []

    class Watched(arena.Adversary):
        def attack(self, view, rng):
            turns[:] = view.history
            return Chaser(depth=0.25).attack(view, rng)

    game = arena.play(Watched(), "logistic", Scenario(dim=5, samples=4000, rounds=10, offset=0.5))
    for earlier, later in pairwise(turns):
        normal, bias = earlier.hypothesis.normal_form()
        assert later.move.y * (later.move.X @ normal + bias) == pytest.approx(-0.25)
    assert game.error > 1.5 * game.rounds[0].error


@pytest.mark.parametrize("attack", ["alfa", "convex-trap", "wedge-flips"])
def test_a_game_of_many_rounds_ranks_its_rows_once(attack, monkeypatch):
    calls, plane = [], Pool.plane
    monkeypatch.setattr(Pool, "plane", lambda *given: calls.append(given) or plane(*given))
    game = arena.play(attack, "perceptron", Scenario(dim=4, samples=100, rounds=50, eta=0.2))
    assert game.corrupted.sum() > 10
    assert len(calls) == 1
