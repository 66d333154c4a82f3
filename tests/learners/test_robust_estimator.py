import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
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


@parametrize_with_checks([RobustLinearClassifier(), RobustLinearClassifier(fit_intercept=False)])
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


def test_more_classes_are_named_and_work_one_against_the_rest(rng):
    y = np.arange(300) % 3
    X = 8 * np.eye(3)[y] + rng.standard_normal((300, 3))
    with pytest.raises(ValueError, match="3 classes: 0, 1"):
        RobustLinearClassifier().fit(X, y)
    assert OneVsRestClassifier(RobustLinearClassifier()).fit(X, y).score(X, y) > 0.99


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
