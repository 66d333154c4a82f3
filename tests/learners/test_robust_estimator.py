import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import arena
from learners import RobustLinearClassifier


@pytest.fixture
def counts(rng):
    X = rng.poisson(3, (1200, 8))
    y = np.where(X[:, :3].sum(axis=1) > X[:, 3:6].sum(axis=1), "spam", "ham")
    y[:60] = "spam"
    return X, y


def peak_bytes(X, y):
    tracemalloc.start()
    try:
        RobustLinearClassifier().fit(X, y)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def failing(estimator):
    reason = "it needs an intercept, and LogisticRegression fails it too without one"
    return {} if estimator.fit_intercept else {"check_class_weight_classifiers": reason}


@parametrize_with_checks(
    [RobustLinearClassifier(), RobustLinearClassifier(fit_intercept=False)],
    expected_failed_checks=failing,
)
def test_it_keeps_the_estimator_contract(estimator, check):
    check(estimator)


def test_it_ranks_the_poison_first_and_withstands_it():
    scenario = arena.Scenario(dim=10, samples=3000, eta=0.08, offset=0.5)
    game = arena.play("mean-pull", RobustLinearClassifier(), scenario)
    ranked = np.argsort(-game.classifier.estimator.suspicion_)
    assert game.corrupted[ranked[: game.corrupted.sum()]].mean() > 0.98
    assert game.error < 0.02 < 0.2 < arena.play("mean-pull", LogisticRegression(), scenario).error


def test_its_attributes_give_its_predictions(counts):
    X, y = counts
    model = RobustLinearClassifier().fit(X, y)
    scores = X @ model.coef_[0] + model.intercept_[0]
    assert model.decision_function(X) == pytest.approx(scores)
    assert (model.predict(X) == np.where(scores > 0, "spam", "ham")).all()
    assert model.score(X[60:], y[60:]) > 0.99
    assert RobustLinearClassifier(fit_intercept=False).fit(X, y).intercept_ == [0]


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("form", [np.array, np.asfortranarray, pd.DataFrame, sparse.coo_matrix])
def test_every_form_of_a_table_gives_one_model(form, dtype, counts):
    X, y = counts
    if (form, dtype) == (sparse.coo_matrix, np.float16):
        pytest.skip("scipy has no such matrix")
    model, plain = (
        RobustLinearClassifier().fit(rows, y) for rows in (form(X.astype(dtype)), X * 1.0)
    )
    assert model.coef_ == pytest.approx(plain.coef_, abs=1e-3)
    assert model.suspicion_ == pytest.approx(plain.suspicion_, abs=1e-3)


def test_it_works_in_a_pipeline_in_a_grid_search(rng):
    X = rng.standard_normal((600, 2))
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), RobustLinearClassifier())
    grid = {"robustlinearclassifier__fit_intercept": [False, True]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, (X**2).sum(axis=1) > 1.4)
    assert search.best_params_ == {"robustlinearclassifier__fit_intercept": True}
    assert search.best_score_ > 0.97


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_digits])
def test_on_a_clean_table_it_is_as_good_as_logistic_regression(load):
    X, y = load(return_X_y=True)
    ours, theirs = (
        cross_val_predict(
            model, X, y, cv=StratifiedKFold(4, shuffle=True, random_state=0), method="predict_proba"
        )
        for model in (
            RobustLinearClassifier(),
            make_pipeline(StandardScaler(), LogisticRegression()),
        )
    )
    assert np.mean(ours.argmax(axis=1) == y) > np.mean(theirs.argmax(axis=1) == y) - 0.012
    assert log_loss(y, ours) < 1.15 * log_loss(y, theirs)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_crowd_cannot_confuse_two_of_many_classes(form, rng):
    y = np.arange(4000) % 5
    X = 4 * np.eye(20)[y] + rng.standard_normal((4000, 20))
    poisoned, labels = X[:2000].copy(), y[:2000].copy()
    poisoned[:100], labels[:100] = 12 * np.eye(20)[0] + 0.2 * rng.standard_normal((100, 20)), 1
    ours, theirs = (
        model.fit(form(poisoned), labels)
        for model in (RobustLinearClassifier(), LogisticRegression())
    )
    assert ours.coef_.shape == (5, 20)
    assert ours.distrusted_[:100].all()
    assert ours.score(X[2000:], y[2000:]) > 0.975 > 0.965 > theirs.score(X[2000:], y[2000:])


def test_probabilities_are_those_of_a_logistic_model(rng):
    X = rng.standard_normal((20_000, 3))
    chances = expit(2 * X[:, 0] - X[:, 1] - 1)
    model = RobustLinearClassifier().fit(X, rng.random(20_000) < chances)
    assert np.abs(model.predict_proba(X)[:, 1] - chances).mean() < 0.015
    assert model.predict_proba(X)[:, 1] == pytest.approx(expit(model.decision_function(X)))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 5}])
def test_class_weights_move_the_boundary_as_in_logistic_regression(class_weight, rng):
    X = rng.standard_normal((6000, 4))
    y = (2 * X[:, 0] + rng.logistic(size=6000) > 3.5) * 1
    ours, theirs = (
        model(class_weight=class_weight).fit(X, y).predict(X)
        for model in (RobustLinearClassifier, LogisticRegression)
    )
    assert ours.mean() > 1.5 * y.mean()
    assert np.mean(ours != theirs) < 0.03


@pytest.mark.parametrize(
    ("settings", "weights", "cause"),
    [
        ({}, -1, "none below 0"),
        ({}, [1, 2], "1,200 numbers"),
        ({"class_weight": {"spam": 0}}, None, "two classes with weight above zero"),
        ({"class_weight": {"spam": -1}}, None, "at least 0"),
    ],
)
def test_bad_weights_are_refused(counts, settings, weights, cause):
    with pytest.raises(ValueError, match=cause):
        RobustLinearClassifier(**settings).fit(*counts, sample_weight=weights)


def test_text_is_not_taken_for_a_truth_value(counts):
    with pytest.raises(ValueError, match="fit_intercept must be True or False"):
        RobustLinearClassifier(fit_intercept="no").fit(*counts)


def test_a_large_matrix_is_not_copied(rng):
    X = rng.standard_normal((300_000, 100), dtype=np.float32)
    assert peak_bytes(X, X[:, 0] + 0.3 * rng.standard_normal(len(X)) > 0) < X.nbytes


def test_sparse_rows_stay_sparse(rng):
    X = sparse.random_array((4000, 100_000), density=2e-4, format="csr", rng=rng)
    assert peak_bytes(X, X @ rng.standard_normal(100_000) > 0) < 4000 * 100_000 * 8 / 30


def test_scikit_learn_loads_only_with_the_estimator():
    code = "import sys, learners; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
