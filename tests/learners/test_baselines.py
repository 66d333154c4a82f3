"""The baselines against scikit-learn, which is an independent reference."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import arena
from arena import Sample, Scenario
from learners import SVM, Averaging, Logistic, Perceptron

ATTACKS = ["twin", "mean-pull", "far-outliers"]
SCENARIOS = {
    "origin": Scenario(dim=10, samples=3000),
    "clean": Scenario(dim=10, samples=3000, eta=0),
    "offset": Scenario(dim=10, samples=3000, offset=0.7),
    "ill-conditioned": Scenario("ill-conditioned(condition=1e6)", dim=30, samples=3000),
    "wide": Scenario(dim=1100, samples=200),
    "table": Scenario.from_file("breast-cancer"),
}


def assert_same_scores(hypothesis, reference, sample, tolerance):
    expected = reference.fit(sample.X.copy(), sample.y.copy()).decision_function(sample.X)
    gap = sample.X @ hypothesis.weights + hypothesis.bias - expected
    assert np.linalg.norm(gap) < tolerance * np.linalg.norm(expected)


def draw(scenario, attack):
    return arena.Oracle(scenario, attack).draw(scenario.samples)


@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
@pytest.mark.parametrize(("ours", "theirs"), [(Logistic, LogisticRegression), (SVM, LinearSVC)])
def test_the_answers_are_scikit_learns(ours, theirs, scenario, attack, rng):
    sample = draw(scenario, attack)
    reference = theirs(fit_intercept=not sample.through_origin, tol=1e-8, max_iter=10**5)
    if not sample.through_origin:
        reference = make_pipeline(StandardScaler(), reference)
    assert_same_scores(ours().fit(sample, rng), reference, sample, 0.003)


@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("scale", [1, 1000])
def test_a_column_on_its_own_scale_does_not_end_the_descent_early(scale, attack, rng):
    sample = draw(Scenario(dim=40, samples=6000), attack)
    sample = Sample(sample.X * [scale, *[1] * 39], sample.y, through_origin=True)
    reference = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    assert_same_scores(Logistic().fit(sample, rng), reference, sample, 0.001)


@pytest.mark.parametrize("attack", ["twin", "mean-pull"])
@pytest.mark.parametrize(
    ("free_bias", "reference"),
    [
        (True, SVC(kernel="linear", C=0.05)),
        (False, LinearSVC(loss="hinge", C=0.05, max_iter=10**6)),
    ],
)
def test_the_plain_hinge_on_unscaled_columns(free_bias, reference, attack, rng):
    sample = draw(Scenario("laplace", 8, 800, offset=0.5), attack)
    ours = SVM(C=0.05, loss="hinge", standardise=False, free_bias=free_bias).fit(sample, rng)
    assert_same_scores(ours, reference, sample, 0.01)


@pytest.mark.parametrize("learner", [Logistic(), SVM()])
@pytest.mark.parametrize("size", [1e4, 1e9, 1e300])
def test_a_huge_row_on_the_right_side_changes_nothing(learner, size, rng):
    sample = draw(SCENARIOS["origin"], "twin")
    normal = learner.fit(sample, rng).normal_form()[0]
    row = size * (normal + 0.2 * rng.standard_normal(10))
    more = Sample(np.vstack([sample.X, row]), np.append(sample.y, 1), through_origin=True)
    assert learner.fit(more, rng).normal_form()[0] == pytest.approx(normal, abs=2e-3)


@pytest.mark.parametrize("averaged", [True, False])
def test_the_perceptron_is_scikit_learns(averaged, rng):
    sample = draw(SCENARIOS["origin"], "mean-pull")
    rule = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1}
    reference = SGDClassifier(**rule, average=averaged, shuffle=False, fit_intercept=False)
    reference.partial_fit(sample.X.copy(), sample.y.copy(), classes=[-1, 1])
    expected = reference.coef_[0] / np.linalg.norm(reference.coef_)
    assert Perceptron(averaged).fit(sample, rng).normal_form()[0] == pytest.approx(expected)


def test_the_perceptrons_updates_add_up_to_its_fit(rng):
    sample, learner = draw(SCENARIOS["origin"], "twin"), Perceptron()
    hypothesis = learner.fit(sample[:1], rng)
    for rows in (slice(1, 2), slice(2, 700), slice(700, None)):
        hypothesis = learner.update(hypothesis, sample[rows], rng)
    assert hypothesis.weights == pytest.approx(learner.fit(sample, rng).weights)


def test_the_perceptron_learns_a_table_one_row_a_round(table):
    scenario = Scenario.from_data(*table, eta=0, rounds=630)
    assert arena.play("twin", "perceptron", scenario).error < 0.08


def test_averaging_is_the_mean_of_y_times_x(rng):
    sample = draw(SCENARIOS["origin"], "far-outliers")
    assert Averaging().fit(sample, rng).weights == pytest.approx(sample.y @ sample.X / 3000)
