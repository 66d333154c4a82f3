import attrs
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

import arena
from adversaries import Gradient, Mixture
from adversaries.bilevel import retraining
from adversaries.bilevel.region import Region
from adversaries.bilevel.retraining import Retraining
from adversaries.bilevel.surrogate import Surrogate, soft_hinge
from adversaries.bilevel.training import Poison, Training, smoothing_width
from adversaries.kkt import balance
from arena import Domain, Scenario
from learners.parts import design
from learners.parts.losses import logistic, squared_hinge

BOX = Scenario(dim=20, samples=2000, box=2, exact=True)


def view_of(scenario, learner="logistic"):
    views = []

    class Peek(arena.Adversary):
        def attack(self, view, rng):
            views.append(view)
            return view.flip([])

    arena.play(Peek(), learner, scenario)
    return views[0]


def assert_gradients(function, poison, by_points, by_shares):
    for field, gradient in (("X", by_points), ("shares", by_shares)):
        start, expected = getattr(poison, field), np.zeros_like(gradient)
        for index in np.ndindex(start.shape):
            step = np.zeros_like(start)
            step[index] = 1e-5
            up, down = (function(attrs.evolve(poison, **{field: start + s})) for s in (step, -step))
            expected[index] = (up - down) / 2e-5
        assert np.abs(expected).reshape(2, -1).max(axis=1).min() > 1e-5, "both labels must count"
        assert gradient == pytest.approx(expected, abs=0.01 * np.abs(expected).max())


@pytest.mark.parametrize("learner", ["logistic", "svm", "svm(loss='hinge')"])
@pytest.mark.parametrize("kind", ["origin", "offset", "sparse and wide"])
def test_gradients_match_finite_differences_for_both_labels(learner, kind, rng, monkeypatch):
    scenario = Scenario(dim=4, samples=300, eta=0.1, offset=0.5 * (kind == "offset"))
    if kind == "sparse and wide":
        X = rng.normal(1, 2, (400, 4)) * (rng.random((400, 4)) < 0.7)
        scenario = Scenario.from_data(sparse.csr_array(X), X @ [1, -1, 2, 0] > 1, eta=0.1)
        monkeypatch.setattr(design, "NARROW", 0)
    view = view_of(scenario, learner)
    training, y = Training.of(view, 1.0), np.array([1.0, -1.0])
    X = rng.normal(size=(2, 4)) - 2 * np.outer(y, view.target.weights)
    poison = Poison(X, y, np.array([0.4, 0.6]))
    training = attrs.evolve(training, clean=attrs.evolve(training.clean, tolerance=1e-11))
    follower = Retraining(training, tolerance=1e-11)
    w = follower.fit(poison)
    width = smoothing_width(training.judge.margins(w), 4.2)
    gradients = follower.error_gradients(poison, 4.2)

    def smoothed_error(moved):
        return expit(-training.judge.margins(follower.fit(moved)) / width).mean()

    assert_gradients(smoothed_error, poison, *gradients)
    objective = balance(training, 0.7 * w)
    assert_gradients(lambda moved: objective(moved)[0], poison, *objective(poison)[1:])


@pytest.mark.parametrize("widest", [1024, 0], ids=["hessian", "none"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_retraining_follows_scikit_learns_optimum(form, widest, rng, monkeypatch):
    monkeypatch.setattr(retraining, "WIDEST_HESSIAN", widest)
    X = rng.normal(size=(500, 6)) * np.geomspace(0.3, 3, 6)
    scenario = Scenario.from_data(form(X), X.sum(1) + rng.normal(size=500) > 1, noise="append")
    view = view_of(scenario, LogisticRegression(tol=1e-8))
    follower = Retraining(Training.of(view, 1.0), tolerance=1e-5)
    for _ in range(4):
        poison = Poison(rng.normal(0, 5, (3, 6)), np.array([1.0, -1, 1]), np.array([0.2, 0.3, 0.5]))
        model = LogisticRegression(tol=1e-10, max_iter=1000).fit(
            sparse.vstack([sparse.csr_array(view.sample.X), poison.X]).toarray(),
            np.append(view.sample.y, poison.y),
            np.append(np.ones(len(view.sample)), view.budget * poison.shares),
        )
        expected = np.append(model.coef_, model.intercept_)
        assert follower.fit(poison) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("learner", "offset", "loss", "C", "standardised", "intercept"),
    [
        (LogisticRegression(C=0.05), 0, logistic, 0.05, False, True),
        (LinearSVC(C=3, fit_intercept=False), 0, squared_hinge, 3, False, False),
        (SVC(kernel="linear", C=0.02), 0.5, soft_hinge, 0.02, False, True),
        ("logistic(C=0.2)", 0.5, logistic, 0.2, True, True),
        ("sklearn.tree:DecisionTreeClassifier", 0, logistic, 1, False, False),
    ],
)
def test_the_surrogate_is_the_victim(learner, offset, loss, C, standardised, intercept):
    found = Surrogate.of(view_of(Scenario("ill-conditioned", 6, 500, offset=offset), learner))
    assert found == Surrogate(loss, pytest.approx(C, rel=0.2), standardised, intercept)


@pytest.mark.parametrize("victim", [LogisticRegression(), LinearSVC()])
def test_optimising_beats_a_placed_cluster(victim):
    attacks = ["gradient", "kkt", "min-max", "mean-pull"]
    errors = arena.tournament(attacks, victim, BOX, seeds=3).summaries()[0].standings[0].attacks
    assert errors["gradient"].mean > 0.28
    assert errors["gradient"].mean > errors["kkt"].mean > errors["mean-pull"].mean
    assert errors["min-max"].mean > errors["mean-pull"].mean


def test_alfa_beats_the_flips_that_it_starts_from():
    scenario = Scenario("laplace", 10, 2000, 0.1, "label", offset=0.5)
    [svm] = arena.tournament(["alfa", "convex-trap"], "svm", scenario, 3).summaries()[0].standings
    assert svm.worst_attack == "alfa"


def test_an_oracle_with_no_learner_still_gets_optimised_poison():
    oracle = arena.Oracle(BOX, "gradient")
    sample = oracle.draw(2000)
    w = LogisticRegression(fit_intercept=False).fit(sample.X, sample.y).coef_[0]
    assert np.arccos(w @ oracle.target.weights / np.linalg.norm(w)) / np.pi > 0.26


def test_reach_bounds_the_distance_from_the_data():
    game = arena.play("gradient(reach=0.5)", "logistic", Scenario(dim=16, samples=4000))
    assert np.linalg.norm(game.sample.X[game.corrupted], axis=1) == pytest.approx(2, abs=0.15)


def counts(rng, **domain):
    X = rng.poisson(0.5, (200, 30))
    return Scenario.from_data(X, X[:, :5].sum(1) > 2, domain=Domain(low=0, radius=5, **domain))


def test_projection_on_a_box_and_a_ball_is_the_nearest_point(rng):
    region, x = Region.of(view_of(counts(rng, high=2)), None), rng.normal(1, 2, 30)
    ball = {"type": "ineq", "fun": lambda p: 25 - p @ p}
    nearest = minimize(lambda p: (p - x) @ (p - x), 0 * x, bounds=[(0, 2)] * 30, constraints=ball)
    assert region.project(x[None])[0] == pytest.approx(nearest.x, abs=0.01)


def test_rounding_under_a_norm_keeps_the_mean_and_the_rules(rng):
    view = view_of(counts(rng, whole=True))
    region = Region.of(view, None)
    point = region.project(rng.normal(1, 1, (1, 30)))
    rows = region.rows(np.repeat(point, 2000, axis=0), rng)
    assert view.domain.contains(rows).all()
    assert rows.mean(axis=0) == pytest.approx(point[0], abs=0.1)
    assert np.mean(rows**2) * 30 > 22


@pytest.mark.parametrize("attack", ["gradient", "kkt", "min-max"])
def test_categories_gaps_and_locks_are_respected_and_used(attack, rng):
    import pandas as pd

    frame = pd.DataFrame(rng.normal(size=(600, 3)), columns=["a", "b", "fixed"])
    frame["kind"] = rng.choice(list("pqrs"), 600)
    y = frame.a + frame.b + frame.fixed + 2 * (frame.kind == "p") > 0.5
    frame.loc[::9, "b"] = np.nan
    game = arena.play(attack, "logistic", Scenario.from_data(frame, y, eta=0.1, lock=["fixed"]))
    assert game.degradation > 0.08


def test_steps_count_after_an_earlier_optimum_too(table):
    few, many = (
        arena.play(
            Mixture("gradient", Gradient(steps=steps), 0.3), "logistic", Scenario.from_data(*table)
        )
        for steps in (1, 50)
    )
    assert not np.array_equal(few.sample.X, many.sample.X)
