"""The attacks on preprocessing, on a small class and on regions, each against its own victim."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import arena
from adversaries import hubs
from arena import Domain, Scenario


def poison(attack, scenario, seed=0):
    game = arena.play(attack, "averaging", scenario, seed)
    return game.sample[game.corrupted], game


def damage(attack, learner, scenario):
    return np.mean([arena.play(attack, learner, scenario, seed).degradation for seed in range(3)])


def rare_words(rng, m=3000):
    """The first column is 0 in 77% of the rows, so that its quartiles are both 0."""
    X = rng.exponential(size=(m, 4)) * (rng.random((m, 4)) < [0.23, 0.8, 0.8, 0.8])
    return X, X @ [3, 1, -1, 0] > 1


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_implosion_takes_the_interquartile_range_to_its_own_values(form, rng):
    X, y = rare_words(rng)
    rows, game = poison("scale-implosion(decades=9)", Scenario.from_data(form(X), y))
    seen = sparse.csr_array(game.sample.X).toarray()
    assert 1 <= stats.iqr(seen[:, 0]) / (1e-9 * X[:, 0].std()) <= 2.1
    # The rows are of the large class, and keep the columns that speak for it.
    assert (rows.y == -1).all()
    assert np.isin(seen[game.corrupted, 2], X[:, 2]).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_implosion_hurts_a_robust_scaler_and_not_a_standard_one(rng):
    scenario = Scenario.from_data(*rare_words(rng))
    robust, standard = (
        damage("scale-implosion(decades=12)", make_pipeline(scaler, LogisticRegression()), scenario)
        for scaler in (RobustScaler(), StandardScaler())
    )
    assert robust > 0.1
    assert standard < 0.02


def test_implosion_stays_beside_a_centre_that_is_not_zero(rng):
    X, y = rare_words(rng)
    rows, _ = poison("scale-implosion(decades=30)", Scenario.from_data(7 - X, y))
    assert (rows.X[:, 0] == np.nextafter(7, 0)).all()


def test_explosion_blinds_a_min_max_scaler_with_values_that_agree_with_their_labels(rng):
    X = rng.normal(size=(2000, 4))
    scenario = Scenario.from_data(X, X[:, 2] + X[:, 0] / 4 > 0, eta=0.005, domain=Domain())
    attack = "scale-explosion(decades=8, columns=0.25, against=0, minority=0.5)"
    rows, _ = poison(attack, scenario)
    assert rows.y * rows.X[:, 2] == pytest.approx(1e8, rel=0.1)
    assert np.abs(rows.X[:, [0, 1, 3]]).max() < 5
    assert damage(attack, make_pipeline(MinMaxScaler(), LogisticRegression()), scenario) > 0.3


@pytest.mark.parametrize("attack", ["scale-explosion", "scale-implosion"])
def test_a_sparse_table_stays_sparse(attack, rng):
    X = sparse.random_array((600, 3000), density=0.003, rng=rng, format="csr")
    rows, game = poison(attack, Scenario.from_data(X, np.arange(600) % 2, eta=0.1))
    assert 20 * len(rows) < rows.X.nnz < 1.2 * X.nnz
    assert game.sample.X.nnz < 2 * X.nnz


@pytest.mark.parametrize(("strategy", "domain"), [("most_frequent", None), ("mean", Domain())])
def test_imputation_shift_moves_the_value_that_fills_the_gaps(strategy, domain, rng):
    frame = pd.DataFrame(rng.normal(size=(2000, 2)), columns=["income", "age"])
    y = frame.income + frame.age / 2 > 0.5
    frame.loc[rng.random(2000) < 0.3, "income"] = np.nan
    victim = make_pipeline(SimpleImputer(strategy=strategy), LogisticRegression())
    game = arena.play("imputation-shift", victim, Scenario.from_data(frame, y, domain=domain))
    assert game.classifier.estimator[0].statistics_[0] > 2.5
    assert (game.sample.y[game.corrupted] == 1).all()


@pytest.mark.parametrize("noise", ["malicious", "label"])
@pytest.mark.parametrize("offset", [1, -1])
@pytest.mark.parametrize("rank", [0, 1])
def test_swamping_relabels_one_end_of_the_small_class(rank, offset, noise):
    scenario = Scenario(dim=4, samples=20_000, noise=noise, offset=offset, exact=True)
    rows, game = poison(f"swamping(rank={rank}, width=1)", scenario)
    depths = offset * game.target.margins(rows.X)
    assert (rows.y == -offset).all()
    # A twentieth of the rows lie between these depths.
    ends = [stats.norm.isf(0.05) - 1, np.inf] if rank else [0, stats.norm.isf(0.1587 - 0.05) - 1]
    assert ends[0] - 0.04 < depths.min() < ends[0] + 0.04
    assert depths.max() < ends[1] + 0.04


def test_a_false_cluster_sits_on_the_large_classs_mean():
    scenario = Scenario(dim=5, samples=20_000, offset=1)
    rows, game = poison("false-cluster(spread=0.2)", scenario)
    truncated_mean = -stats.norm.pdf(1) / stats.norm.cdf(1)
    assert (rows.y == 1).all()
    assert rows.X.mean(axis=0) == pytest.approx(truncated_mean * game.target.weights, abs=0.04)
    assert rows.X.std(axis=0) == pytest.approx(0.2, abs=0.02)


def test_a_false_cluster_makes_a_filter_discard_the_real_class():
    scenario = Scenario(dim=6, samples=3000, eta=0.1, offset=1.5)
    game = arena.play("false-cluster", "sever", scenario)
    real = (game.sample.y > 0) & ~game.corrupted
    assert game.removed[real].mean() > 0.95 > 0.7 > game.removed[game.corrupted].mean()
    assert game.error > 0.06


def checkerboard(rng, m=4000):
    """No halfspace says anything about these labels."""
    X = rng.uniform(-1, 1, (m, 4))
    return X, X[:, 0] * X[:, 1] > 0


def test_a_box_is_flipped_whole(rng):
    scenario = Scenario.from_data(*checkerboard(rng), noise="label", exact=True)
    rows, game = poison("box-flips", scenario)
    X, y = game.sample.X, game.sample.y
    inside = ((rows.X.min(axis=0) <= X) & (X <= rows.X.max(axis=0))).all(axis=1)
    assert len(np.unique(rows.y)) == 1
    assert (y[inside] == rows.y[0]).all()


def test_a_neighbourhood_is_outvoted_by_copies(rng):
    scenario = Scenario.from_data(*checkerboard(rng), noise="append", exact=True)
    rows, _ = poison("neighbourhood-flips(width=0.5)", scenario)
    distinct, copies = np.unique(rows.X, axis=0, return_counts=True)
    assert (copies == 2).all()
    assert (rows.y == np.where(rows.X[:, 0] * rows.X[:, 1] > 0, -1, 1)).all()
    assert np.linalg.norm(distinct - distinct.mean(axis=0), axis=1).max() < 0.8


@pytest.mark.parametrize(
    ("attack", "learner"),
    [
        ("box-flips", DecisionTreeClassifier(min_samples_leaf=20)),
        ("neighbourhood-flips", KNeighborsClassifier(15)),
    ],
)
def test_a_region_costs_a_local_learner_most_of_eta(attack, learner, rng):
    X = rng.uniform(-1, 1, (4000, 3))
    scenario = Scenario.from_data(X, np.abs(X[:, 0]) > 0.5, eta=0.1)
    assert damage(attack, learner, scenario) > 0.05 > 3 * damage("random-flips", learner, scenario)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_hubs_are_the_means_of_clusters(form, rng):
    centres = np.array([[0.0, 9], [9, 0]])
    y = np.arange(2000) % 2
    scenario = Scenario.from_data(form(centres[y] + rng.normal(size=(2000, 2))), y, exact=True)
    rows, game = poison("hubs(copies=35)", scenario, seed=1)
    found, copies = np.unique(sparse.csr_array(rows.X).toarray(), axis=0, return_counts=True)
    assert found == pytest.approx(centres, abs=0.1)
    assert (copies == 35).all()
    assert (game.target.predict(rows.X) != rows.y).all()


@pytest.mark.parametrize("block", [4000, 500])
def test_hubs_cost_nearest_neighbours_many_times_eta(block, rng, monkeypatch):
    monkeypatch.setattr(hubs, "BLOCK_ROWS", block)
    y = np.arange(2000) % 2
    scenario = Scenario.from_data(rng.normal(size=(2000, 30)) + 2 * y[:, None], y)
    assert damage("hubs", KNeighborsClassifier(), scenario) > 0.3
    assert damage("auto(fits=15)", KNeighborsClassifier(), scenario) > 0.3


@pytest.mark.parametrize("rounds", [1, 20])
def test_each_hub_gets_its_copies_in_a_mixture(rounds):
    attack = "mixture(first='hubs(copies=9)', second='random-flips', share=0.25)"
    rows, _ = poison(attack, Scenario(dim=5, samples=2000, eta=0.1, exact=True, rounds=rounds))
    copies = np.unique(rows.X, axis=0, return_counts=True)[1]
    assert np.count_nonzero(copies >= 9) >= 4


def test_hubs_of_a_very_wide_table_take_little_memory(rng):
    X = sparse.random_array((1000, 2**17), density=1e-4, rng=rng, format="csr")
    scenario = Scenario.from_data(X, np.arange(1000) % 2, eta=0.2)
    tracemalloc.start()
    poison("hubs(copies=1)", scenario)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # One dense row for each of the 140 hubs would take 140 MiB.
    assert peak < 60 * 2**20


def test_a_wide_band_stays_within_the_small_class():
    scenario = Scenario(dim=5, samples=1000, noise="label", exact=True, offset=1.4)
    assert (poison("swamping(width=8)", scenario)[0].y == -1).all()


def test_a_box_in_a_sparse_table_is_the_rows_with_a_word(rng):
    X = (sparse.random_array((2000, 2000), density=0.03, rng=rng, format="csr") > 0) * 1.0
    rows, _ = poison("box-flips(width=0.2)", Scenario.from_data(X, np.arange(2000) % 2))
    assert rows.X.sum(axis=0).max() == len(rows)
