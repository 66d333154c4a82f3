"""The steps of `robust`, each against a closed form or a slow reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from learners.robust.compromise import compromise
from learners.robust.features import Features
from learners.robust.hypothesis import Hypothesis, log_loss, signs_of
from learners.robust.regression import Regression
from learners.robust.turning import ANGLES, Turner, Turning
from learners.robust.units import Units


def features_of(X, intercept=True):
    rows = np.arange(len(X))
    return Features.of(X, next(Units.readings(X, rows, len(X), intercept)), intercept, rows)


def regress(X, labels):
    ones = np.ones(len(X))
    return Regression(features_of(X), signs_of(labels, labels.max() + 1), ones, ones).solve()


def halfspace(weights, X, labels):
    return Hypothesis.of(np.append(weights, 0)[None], X, signs_of(labels * 1, 2))


def turned(angle, n):
    return np.array([np.cos(angle), np.sin(angle), *np.zeros(n - 2)])


@pytest.mark.parametrize("classes", [2, 4])
def test_the_plain_fit_is_scikit_learn_s_on_standardised_columns(classes, rng):
    X = rng.standard_normal((800, 5)) * [1, 10, 0.1, 1, 1] + 3
    labels = (X[:, :classes] / X[:, :classes].std(0) - 3 / X[:, :classes].std(0)).argmax(axis=1)
    labels[:100] = rng.integers(classes, size=100)
    Z = StandardScaler().fit_transform(X)
    theirs = LogisticRegression(tol=1e-8).fit(Z, labels).predict_proba(Z)[np.arange(800), labels]
    h = regress(X, labels)
    assert np.exp(-log_loss(h.scores, h.signs)[0]) == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("floor", [0, 1])
def test_pulls_are_the_slopes_of_the_loss(classes, floor, rng):
    signs = signs_of(rng.integers(classes, size=20), classes)
    scores, step = rng.normal(0, 4, signs.shape), 1e-6 * rng.standard_normal(signs.shape)
    (before, pulls), (after, _) = (log_loss(S, signs, floor) for S in (scores, scores + step))
    assert after - before == pytest.approx(-(pulls * signs * step).sum(axis=0), abs=1e-10)


def test_held_out_mistakes_are_about_those_of_leaving_each_row_out(rng):
    X = rng.standard_normal((150, 60))
    labels = (X[:, 0] + X[:, 1] > 0) * 1
    left_out = [
        LogisticRegression().fit(np.delete(X, i, 0), np.delete(labels, i)).predict(X[[i]])[0]
        for i in range(150)
    ]
    h = regress(X, labels)
    assert not h.wrong.any()
    assert h.wrong_held_out.sum() == pytest.approx(np.sum(left_out != labels), rel=0.3)


def test_a_turning_counts_the_mistakes_at_every_angle(rng):
    X, ones = rng.standard_normal((2000, 10)), np.ones(2000)
    h, v = (halfspace(w, X, X[:, 0] > 0) for w in rng.standard_normal((2, 10)))
    turning = Turning.toward(h, v, ones)
    counted = [
        np.sum((X @ turning.at(a).weights[0, :-1] > 0) != (X[:, 0] > 0)) for a in ANGLES[::97]
    ]
    assert turning.mistakes(ones)[::97] == pytest.approx(counted, abs=1e-6)


def test_mistakes_in_a_wedge_lead_back_and_random_ones_nowhere(rng):
    X, ones = rng.standard_normal((20_000, 10)), np.ones(20_000)
    turner = Turner.of(features_of(X, intercept=False), ones, ones, rng)
    bent = halfspace(turned(0.2, 10), X, X[:, 0] > 0)
    for turning in turner.turnings(bent):
        assert turning.lean == pytest.approx(20_000 * 0.2 / np.pi, rel=0.2)
        assert turning.best(ones).wrong.sum() < bent.wrong.sum() / 5
    noisy = halfspace(turned(0, 10), X, X[:, 0] + 0.3 * rng.standard_normal(20_000) > 0)
    assert all(turning.lean < 0.05 * noisy.wrong.sum() for turning in turner.turnings(noisy))


@pytest.mark.parametrize(("wrong", "share"), [(0.5, 0.5), (0.25, 0.1)])
def test_a_compromise_leans_by_the_squares_of_the_mistakes(wrong, share, rng):
    X = rng.standard_normal((50_000, 2))
    first, second = X[:, 0] > 0, X @ turned(0.4, 2) > 0
    labels = np.where(rng.random(50_000) < wrong, second, first)
    f, g = (halfspace(turned(angle, 2), X, labels) for angle in (0, 0.4))
    [[along, across, _]] = compromise(f, g, np.ones(50_000)).weights
    assert np.arctan2(across, along) == pytest.approx(0.4 * share, abs=0.015)


@given(seed=st.integers(0, 9999), size=st.sampled_from([1, 1e3, 1e20]))
def test_a_compromise_loses_few_more_rows_than_only_the_better_one_gets_wrong(seed, size):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((400, 4)) * (rng.random((400, 4)) < [1, 1, 0.3, 0.05])
    labels = X[:, 0] + rng.standard_normal(400) > 0
    pair = rng.standard_normal((2, 4)) * [[1, 1, 1, 1], [1, 1, size, size]] + [1, 0, 0, 0]
    f, g = sorted((halfspace(w, X, labels) for w in pair), key=lambda h: h.wrong.sum())
    lost = compromise(f, g, np.ones(400)).wrong & ~f.wrong
    assert lost.sum() <= 1.5 * (np.sum(f.wrong & ~g.wrong) + 1)
