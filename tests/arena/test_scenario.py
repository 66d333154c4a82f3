import attrs
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import arena
from arena import BadInput, Scenario


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"eta": 0.5}, "eta must be .* below 0.5; got 0.5"),
        ({"eta": -0.1}, "eta must be"),
        ({"eta": float("nan")}, "eta must be"),
        ({"eta": "0.1"}, "eta must be"),
        ({"dim": 2.5}, "dim must be a whole number"),
        ({"samples": 0}, "samples must be"),
        ({"distribution": "gausian"}, "Did you mean 'gaussian'"),
        ({"distribution": "student-t(df=2)"}, "df must be .* above 2"),
        ({"noise": "labels"}, "Did you mean 'label'"),
        ({"target": arena.Halfspace([1, 2])}, "2 weights; dim is 50"),
        ({"samples": 5, "rounds": 6}, "rounds must be at most samples"),
        ({"radius": 0}, "radius must be"),
        ({"exact": "no"}, "exact must be True or False"),
        ({"samples": 10**12}, "does not fit in memory"),
        ({"samples": 10, "dim": 10**400}, "does not fit in memory"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(BadInput, match=message):
        Scenario(**settings)


@pytest.mark.parametrize(
    ("settings", "floor"),
    [
        ({}, 0.1 / 1.8),
        ({"distribution": "sphere", "radius": 1}, 0.1 / 1.8),
        ({"noise": "nasty"}, 0.1),
        ({"noise": "label", "box": 0.1}, 0.1),
        ({"rounds": 5}, 0.1 / 1.8),
        ({"noise": "label", "rounds": 5}, None),
        ({"noise": "append"}, None),
        ({"distribution": "sphere", "radius": 0.9}, None),
        ({"distribution": "cube"}, None),
        ({"box": 2}, None),
        ({"target": "sparse"}, None),
        ({"exact": True}, None),
        ({"offset": 1}, None),
        ({"dim": 1}, None),
    ],
)
def test_the_floor_is_given_only_where_it_is_proven(settings, floor):
    assert Scenario(eta=0.1, **settings).floor == pytest.approx(floor)


def test_the_split_is_seeded_stratified_and_complete(table):
    X, y = table
    source = Scenario.from_data(X, y).source
    training, held_out = source.split(np.random.default_rng(1))
    assert sorted([*training.X[:, 0], *held_out.X[:, 0]]) == sorted(X[:, 0])
    assert (held_out.y > 0).sum() == round(0.3 * (y == "spam").sum())
    assert len(training) == source.training_size == 630
    assert (training.X == source.split(np.random.default_rng(1))[0].X).all()
    assert set(training.X[:, 0]) != set(source.split(np.random.default_rng(2))[0].X[:, 0])


def test_neither_player_learns_anything_from_the_test_set(table):
    X, y = table
    seen = []

    class Spy(arena.Adversary):
        def attack(self, view, rng):
            seen.append((view.domain, view.target, view.error(view.fit(view.sample))))
            return view.flip(view.rows)

    games = [
        arena.play(Spy(), "logistic", Scenario.from_data(X, y, test=test))
        for test in [(X, y), (-5 * X[::2], y[::2])]
    ]
    assert seen[0] == seen[1]
    assert seen[0][0] == arena.Domain.observed(X)
    assert games[0].classifier == games[1].classifier
    wrong = games[1].classifier.predict(-5 * X[::2]) != np.where(y[::2] == "spam", 1, -1)
    assert games[1].error == wrong.mean()


@pytest.mark.parametrize("adversary", ["mean-pull", "twin", "random-flips"])
def test_a_tables_form_changes_no_result(table, adversary):
    X, y = table
    X = np.round(X * [1, 1000, 1, 1, 9, 9, 9, 9, 1])
    forms = [(X, y), (X.astype(np.int32), list(y)), (pd.DataFrame(X), pd.Series(y == "spam"))]
    errors = {
        arena.play(adversary, "svm", Scenario.from_data(*form, eta=0.1)).error for form in forms
    }
    assert len(errors) == 1


def test_a_table_is_copied(table):
    X, y = table
    scenario = Scenario.from_data(X, y)
    before = arena.play("twin", "logistic", scenario).error
    X[:] = 0
    assert arena.play("twin", "logistic", scenario).error == before


def test_a_sparse_table_stays_sparse(rng):
    X = sparse.random_array((600, 200_000), density=2e-4, rng=rng, format="csr")
    X = sparse.hstack([X, rng.poisson(1, (600, 3))], format="csr")
    y = X[:, [-1]].toarray().ravel() > 0
    scenario = Scenario.from_data(X, y, eta=0.1, noise="append")
    game = arena.play("far-outliers", "kls-uniform", scenario)
    assert sparse.issparse(game.sample.X)
    assert game.sample.X.nnz < 2 * X.nnz


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [1, 1, 1, 1]}, "only one class, 1"),
        ({"y": [1, 2, 3, 1]}, r"3 classes \(1, 2, 3\)"),
        ({"y": [None] * 4}, "No row .* has a label"),
        ({"y": [0, 0, 0, 1]}, "Class 1 has one row"),
        ({"y": [0, 1, 0]}, "4 rows but 3 labels"),
        ({"X": [[1], [2], [np.inf], [4]]}, "Row 2 has an infinite value in column 0"),
        ({"X": sparse.csr_array([[1], [2], [np.nan], [4]])}, "Column 0 .* has a missing"),
        ({"X": pd.DataFrame({"day": ["2024-01-05"] * 4})}, r"No column .* day \(timestamp\)"),
        ({"lock": ["age"]}, "no column to lock named 'age'"),
        ({"X": [1, 2, 3, 4]}, "must be a matrix"),
        ({"test": ([[1, 2]], [0])}, "test set has 2 columns"),
        ({"test": ([[1]], [5])}, "label 5"),
        ({"test": 1.5}, "test must be"),
        ({"domain": arena.Domain(low=[0, 0])}, "domain has 2 columns"),
        ({"offset": 1}, "setting for a table named 'offset'"),
    ],
)
def test_bad_tables_name_their_cause(arguments, message):
    with pytest.raises(BadInput, match=message):
        Scenario.from_data(**{"X": [[1], [2], [3], [4]], "y": [0, 1, 0, 1]} | arguments)


def test_test_columns_are_matched_by_name(table):
    X, y = pd.DataFrame(table[0], columns=list("abcdefghi")), table[1]
    same, reversed_ = (Scenario.from_data(X, y, test=(T, y)) for T in (X, X.iloc[:, ::-1]))
    assert same == reversed_
    assert attrs.evolve(same, eta=0.2) != same
