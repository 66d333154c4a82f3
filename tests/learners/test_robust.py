"""`robust`: near the floor under attack, and steady on what real tables bring."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import arena
from arena import Sample, Scenario
from learners import Logistic, Robust
from learners.robust.sampling import draw, keyed

SMALL = Scenario(dim=12, samples=6000, eta=0.1, exact=True)
FLOOR = 0.1 / (2 * 0.9)


def mean_error(attack, scenario, learner="robust"):
    return np.mean([record.error for record in arena.tournament(attack, learner, scenario, 3)])


def fit(X, y, **facts):
    return Robust().fit(Sample(X, y, **facts), np.random.default_rng(0))


def separable(rng, m=2000, n=10, threshold=0.3):
    X = rng.standard_normal((m, n))
    return X, np.where(X[:, :4].sum(axis=1) / 2 > threshold, 1.0, -1.0)


def test_without_noise_it_beats_logistic_regression():
    clean = attrs.evolve(SMALL, eta=0)
    assert mean_error("twin", clean) < mean_error("twin", clean, "logistic")


@pytest.mark.parametrize(
    "attack",
    [
        "twin",
        "twin(width=0.8)",
        "quiet-cluster",
        "quiet-cluster(width=0.85, reach=2)",
        "mean-pull(depth=1.3, reach=2.2, spread=1)",
        "staircase",
        "wedge",
        "decoys",
        "mean-pull",
        "far-outliers",
        "variance-inflation",
        "gradient",
    ],
)
def test_it_stays_near_the_floor(attack):
    # Minimising the mistakes alone would let several of these reach twice the floor.
    assert mean_error(attack, SMALL) < 1.25 * FLOOR + 0.004


@pytest.mark.parametrize("attack", ["twin", "wedge-flips", "convex-trap", "alfa"])
def test_label_noise_costs_little_more_than_its_floor(attack):
    assert mean_error(attack, attrs.evolve(SMALL, noise="label")) < 1.5 * 0.1


@pytest.mark.parametrize(
    "change",
    [{"offset": 0.5}, {"distribution": "ill-conditioned"}, {"distribution": "exponential"}],
    ids=str,
)
@pytest.mark.parametrize("attack", ["quiet-cluster", "mean-pull", "mean-pull(positive=1)"])
def test_it_needs_neither_isotropy_nor_the_origin(attack, change):
    assert mean_error(attack, attrs.evolve(SMALL, **change)) < 0.1


def test_a_long_run_of_rivals_still_ends_halfway():
    scenario = attrs.evolve(SMALL, dim=30, eta=0.2)
    assert mean_error("quiet-cluster(width=0.6, reach=0.5)", scenario) < 1.25 * 0.125 + 0.004


def test_it_ignores_the_stated_rate():
    told, misled = (attrs.evolve(SMALL, stated_eta=rate) for rate in (None, 0.0))
    assert arena.play("wedge", "robust", told).error == arena.play("wedge", "robust", misled).error


@pytest.mark.parametrize("attack", ["mean-pull", "far-outliers", "random-flips"])
def test_it_distrusts_the_poison(attack):
    game = arena.play(attack, "robust", SMALL)
    assert game.removed_corrupted > 0.6 * game.corrupted.sum()
    assert game.removed_clean < 0.02 * len(game.sample)


@settings(max_examples=15)
@given(seed=st.integers(0, 999), swap=st.sampled_from([1, -1]))
def test_units_and_origins_of_columns_do_not_matter(seed, swap):
    rng = np.random.default_rng(seed)
    X, y = separable(rng, m=600)
    y[:30] *= -1
    moved = (X + rng.uniform(-1e3, 1e3, 10)) * 10.0 ** rng.integers(-6, 7, 10)
    assert np.mean(fit(X, y).predict(X) != swap * fit(moved, swap * y).predict(moved)) < 0.005


def test_constant_duplicated_and_one_hot_columns(rng):
    X, y = separable(rng, m=4000)
    X = np.hstack([X, X[:, :3], np.full((4000, 2), 7.0), np.eye(6)[rng.integers(6, size=4000)]])
    scenario = Scenario.from_data(X, y, eta=0.1)
    assert mean_error("twin", attrs.evolve(scenario, eta=0)) < 0.015
    assert mean_error("mean-pull", scenario) < 0.07


def test_features_too_rare_for_the_subsample_are_still_learned(rng):
    X, y = separable(rng, m=60_000, n=4)
    rare = np.zeros((60_000, 10))
    rare[np.arange(50), np.arange(50) % 10] = 1e-6
    X[:50], y[:50] = 0, 1
    assert (fit(np.hstack([X, rare]), y).weights[4:] > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_table_of_few_distinct_rows_keeps_its_large_cells(seed):
    rng = np.random.default_rng(seed)
    X = np.hstack([np.eye(k)[rng.choice(k, 4000, p=rng.dirichlet([1] * k))] for k in (2, 3, 4)])
    y = np.where(X @ rng.normal(0, 1.5, 9) + rng.logistic(size=4000) > 0, 1.0, -1.0)
    errors = [np.mean(h.predict(X) != y) for h in (fit(X, y), Logistic().fit(Sample(X, y), rng))]
    assert errors[0] < errors[1] + 0.005


def test_more_columns_than_rows(rng):
    y = rng.choice([-1.0, 1.0], 1200)
    X = rng.standard_normal((1200, 600)) + 0.15 * y[:, None]
    poison = np.tile(3 * rng.standard_normal(600) - 3, (20, 1))
    h = fit(np.vstack([X[:200], poison]), np.append(y[:200], np.ones(20)))
    unpoisoned = Logistic().fit(Sample(X[:200], y[:200]), rng)
    errors = [np.mean(g.predict(X[200:]) != y[200:]) for g in (h, unpoisoned)]
    assert errors[0] < errors[1] + 20 / 220 / 4


@pytest.mark.parametrize(
    "attack", ["random-flips", "mean-pull(positive=0)", "mean-pull(positive=1)", "far-outliers"]
)
@pytest.mark.parametrize("gap", [0, 4])
def test_a_small_class_survives_more_poison_than_it_has_rows(attack, gap, rng):
    X, y = separable(rng, m=6000, threshold=1.34)
    X[:, 0] += gap * (y > 0)
    game = arena.play(attack, "robust", Scenario.from_data(X, y, eta=0.1))
    # Poison beyond a class with no gap makes giving it up a second truth, and the floor applies.
    at_floor = gap == 0 and attack in ("mean-pull(positive=0)", "far-outliers")
    assert np.mean(game.classifier.predict(X[y > 0]) > 0) > (0.3 if at_floor else 0.7)
    assert game.error < (1.25 * FLOOR if at_floor else 0.045)


@pytest.mark.parametrize("size", [1e3, 1e11, 1e150, 1e300, 1.7e308])
@pytest.mark.parametrize("columns", [slice(None), slice(1)])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_huge_poison_is_harmless(size, columns, form, rng):
    X, y = separable(rng)
    poisoned = X.copy()
    poisoned[:200, columns] = -size * y[:200, None]
    h = fit(form(poisoned), y)
    assert np.mean(h.predict(X) != y) < 0.015
    assert h.distrusted[:200].all()


@pytest.mark.parametrize("size", [1e-300, 1e-9, 1e6, 1e300])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_poison_cannot_take_a_rare_feature_s_scale(size, form, rng):
    X = np.hstack([rng.standard_normal((3000, 20)), rng.random((3000, 3)) < 0.09])
    y = np.where(X[:, 0] + 3 * X[:, 20:].sum(axis=1) > 1, 1.0, -1.0)
    poisoned = X.copy()
    poisoned[:300, 20:] = size * rng.random((300, 3))
    # Without the rare features the error is 0.2.
    assert np.mean(fit(form(poisoned), y).predict(X) != y) < 0.07


def test_poison_outside_the_span_of_the_clean_rows(rng):
    X, y = separable(rng)
    X = np.hstack([X, np.zeros((2000, 5))]) @ np.linalg.qr(rng.standard_normal((15, 15))).Q
    outside = np.linalg.svd(X, full_matrices=False).Vh[-1]
    poisoned = X.copy()
    poisoned[:200] = -X[:200] + 50 * outside
    assert np.mean(fit(poisoned, y).predict(X) != y) < 0.02


def test_a_crowd_in_word_counts_is_set_aside(rng):
    y, rates = rng.choice([-1.0, 1.0], 2500), rng.gamma(0.3, 0.06, (2, 1500))
    X = rng.poisson(rates.mean(axis=0) + 0.35 * y[:, None] * (rates[1] - rates[0]))
    poison = rng.poisson(12 * np.maximum(rates[0] - rates[1], 0), (50, 1500))
    rows, labels = sparse.csr_array(np.vstack([X[:1500], poison])), np.append(y[:1500], np.ones(50))
    h = fit(rows, labels)
    assert h.distrusted[1500:].all()
    assert np.mean(h.predict(X[1500:]) != y[1500:]) < 0.03


def error_on(h, X, y):
    return np.mean(h.predict(X) != y)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_noisy_cell_keeps_its_label(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.random((1000, 2)) < 0.5, rng.standard_normal(1000)])
    y = np.where(rng.random(1000) < 0.1 + 0.6 * X[:, 0] * X[:, 1], 1.0, -1.0)
    assert error_on(fit(X, y), X, y) < error_on(Logistic().fit(Sample(X, y), rng), X, y) + 0.01


def test_honest_mistakes_where_classes_overlap_are_not_distrusted(rng):
    X = rng.standard_normal((5000, 6))
    y = np.where(X[:, 0] + rng.logistic(size=5000) > 1.2, 1.0, -1.0)
    h = fit(X, y)
    assert error_on(h, X, y) > 0.2
    assert h.distrusted.mean() < 0.005
    wrong = h.predict(X) != y
    assert np.mean(["overlap" in reason for reason in h.reasons[wrong]]) > 0.9


def test_each_kind_of_suspect_is_told_why(rng):
    X, y = separable(rng, m=3000, n=20)
    X[:90], y[:90] = 1 + 0.05 * rng.standard_normal((90, 20)), -1
    X[90], y[90] = 40 * X[0], -1
    X[91, :4], y[91] = 1, -1
    h = fit(X, y)
    assert h.distrusted[:92].all()
    assert all("tight group" in reason for reason in h.reasons[:90])
    assert "far from" in h.reasons[90]
    assert h.reasons[91].startswith("the model all but rules out its label")
    assert np.mean(h.reasons[92:] == "") > 0.95


def rare_words(rng, m, n, share):
    X = rng.exponential(size=(m, n)) * (rng.random((m, n)) < share)
    scores = X @ rng.standard_normal(n)
    return X, np.where(scores > np.median(scores), 1.0, -1.0)


@pytest.mark.parametrize("share", [0.03, 0.1, 0.27])
def test_specks_cannot_set_a_column_s_unit(share, rng):
    scenario = Scenario.from_data(*rare_words(rng, 3000, 30, share), eta=0.05)
    assert arena.play("scale-implosion", "robust", scenario).degradation < 0.03


@pytest.mark.parametrize("rows", [4, 40])
def test_a_huge_value_and_specks_in_every_rare_column_are_harmless(rows, rng):
    X, y = rare_words(rng, 6000, 400, 0.02)
    poisoned = X[:3000].copy()
    poisoned[:rows] = 1e-20
    poisoned[0] = 1e30
    clean, attacked = (fit(sparse.csr_array(Z), y[:3000]) for Z in (X[:3000], poisoned))
    assert error_on(attacked, X[3000:], y[3000:]) < error_on(clean, X[3000:], y[3000:]) + 0.02


@pytest.mark.parametrize(("offset", "eta"), [(1.1, 0.05), (0.67, 0.1)])
@pytest.mark.parametrize("attack", ["swamping", "false-cluster"])
def test_a_small_class_is_neither_swamped_nor_shut_out(attack, offset, eta):
    scenario = Scenario(dim=30, samples=6000, offset=offset, eta=eta, exact=True)
    assert mean_error(attack, scenario) < eta


def test_poison_changes_which_rows_are_drawn(rng):
    X, labels = rng.standard_normal((20_000, 3)), np.zeros(20_000, dtype=int)

    def drawn(rows):
        return draw(np.ones(20_000), 1000, keyed(np.random.default_rng(0), rows, labels))

    foreseen = drawn(X)
    assert (drawn(sparse.csr_array(X)) == foreseen).all()
    planted = X.copy()
    planted[foreseen[:300]] = 1e9
    assert np.isin(foreseen[:300], drawn(planted)).mean() < 0.12
    labels[foreseen[:300]] = 1
    assert np.isin(foreseen[:300], drawn(X)).mean() < 0.12


def test_through_the_origin_a_constant_column_serves_as_an_intercept(rng):
    X, y = separable(rng, threshold=1)
    X[:, -1] = 7
    assert error_on(fit(X, y, through_origin=True), X, y) < 0.02


def test_empty_rows_do_not_set_the_usual_length(rng):
    X, y = separable(rng, threshold=0)
    X[:1500] = 0
    assert error_on(fit(X, y, through_origin=True), X[1500:], y[1500:]) < 0.03
