import json

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import arena
from arena import Scenario
from arena.core.encoding import Encoding

ATTACKS = ["mean-pull", "far-outliers", "twin", "random-flips"]


def on(frame, **settings):
    return Scenario.from_data(frame.drop(columns="outcome"), frame.outcome, **settings)


def as_given(sample):
    return sample.schema.rows(sample.X, sample.given)


def spying(seen):
    """A model that keeps each frame that it meets, needs its ids, and uses its ages."""
    return make_pipeline(
        FunctionTransformer(lambda frame: (frame["id"], seen.append(frame), frame[["age"]])[-1]),
        LogisticRegression(),
    )


def test_identifiers_timestamps_and_text_stay_out_of_the_matrix(people):
    table = on(people.assign(stamp=pd.to_datetime(people.joined), blank=np.nan)).source
    assert table.columns("number", "category") == ["age", "income", "town", "member"]
    assert table.rows.dim == table.dim == 1 + 2 + 4 + 1


ROWS = np.arange(400)
SCATTERED = ROWS * 7919 % 100_003


@pytest.mark.parametrize(
    ("name", "position", "values", "kind"),
    [
        ("customer", 0, ROWS * 7, "identifier"),
        ("line", 2, ROWS, "identifier"),
        ("Order No.", 2, ROWS * 7, "identifier"),
        ("patientID", 2, ROWS // 3, "identifier"),
        ("id", 2, np.where(ROWS == 5, np.nan, SCATTERED), "identifier"),
        ("Unnamed: 0.1", 2, ROWS % 250, "identifier"),
        ("hash", 2, 2**60 + ROWS % 30, "identifier"),
        ("created_at", 2, 1.7e9 + SCATTERED / 2, "timestamp"),
        ("date", 2, 20240101 + ROWS // 20, "timestamp"),
        ("mass", 0, ROWS * 1e30, "number"),
        ("price", 0, SCATTERED, "number"),
        ("price", 2, ROWS * 7, "number"),
        ("body mass index", 2, ROWS % 30, "number"),
        ("store_id", 2, ROWS % 5, "number"),
        ("time", 2, ROWS // 2, "number"),
    ],
)
def test_numbers_that_name_or_date_a_row_are_told_from_measurements(
    people, name, position, values, kind
):
    people = people.drop(columns="id")
    people.insert(position, name, values)
    assert on(people).source.kinds[name] == kind


def test_an_encoding_is_plain_data(people):
    rows = on(people).source.rows
    encoding = Encoding.from_dict(json.loads(json.dumps(attrs.asdict(rows.schema.encoding))))
    assert (encoding.apply(people) == rows.X).all()
    assert (encoding.apply(people.assign(town="Rome"))[:, 2:6] == 0).all()


def test_test_rows_shape_no_encoding_but_reach_the_users_model_as_they_are(people):
    X, y, seen = people.drop(columns="outcome"), people.outcome, []
    strange = X.assign(town="Rome", income=1e6, age=X.age.where(X.index > 0))
    plain, odd = (arena.play("twin", "logistic", on(people, test=(T, y))) for T in (X, strange))
    assert plain.sample.schema == odd.sample.schema
    assert plain.classifier == odd.classifier
    arena.play("twin", spying(seen), on(people, test=(strange, y)))
    assert (seen[1].town == "Rome").all()
    assert np.isnan(seen[1].age[0])


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_test_rows_may_spell_a_category_otherwise(people, dtype):
    people, seen = people.astype({"town": dtype}), []
    X = people.drop(columns="outcome")
    loud = X.assign(town=X.town.str.upper().astype(dtype))
    arena.play("twin", spying(seen), on(people, test=(loud, people.outcome)))
    assert seen[1].town.equals(X.town)


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize("noise", ["malicious", "append"])
def test_a_users_model_gets_the_rows_as_given(people, dtype, noise):
    people, seen = people.astype({"town": dtype, "age": "Int16"}), []
    game = arena.play("mean-pull", spying(seen), on(people, eta=0.1, noise=noise, rounds=2))
    frame, X = seen[-2], people.drop(columns="outcome")
    assert frame.dtypes.equals(X.dtypes)
    clean = frame[~game.corrupted]
    pd.testing.assert_frame_equal(clean, X.iloc[clean.id - 1001].set_axis(clean.index))
    assert frame.remark.isin(X.remark).all()


@pytest.mark.parametrize("adversary", ATTACKS)
def test_poison_is_a_valid_row(people, adversary):
    game = arena.play(adversary, "logistic", on(people, eta=0.2, noise="append"))
    poison = as_given(game.sample)[game.corrupted]
    assert poison.age.dtype == np.int64
    assert poison.age.between(18, 79).all()
    assert poison.income.dropna().between(people.income.min(), people.income.max()).all()
    assert (np.sort(game.sample.X[:, 2:6]) == [0, 0, 0, 1]).all()


@pytest.mark.parametrize("adversary", ATTACKS)
@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
def test_locked_columns_keep_a_real_rows_values(people, adversary, noise):
    lock = ["income", "town"]
    game = arena.play(adversary, "logistic", on(people, eta=0.2, noise=noise, lock=lock))
    rows = as_given(game.sample)
    assert game.corrupted.any()
    assert rows[lock].equals(people[lock].iloc[rows.id - 1001].reset_index(drop=True))
    assert rows.id.is_unique == (noise != "append")


def test_a_lock_holds_on_a_sparse_table(table):
    scenario = Scenario.from_data(sparse.csr_array(table[0]), table[1], eta=0.1, lock=[0, -2])
    poisoned = arena.play("far-outliers", "logistic", scenario).sample.X.toarray()
    clean = arena.play("twin", "logistic", attrs.evolve(scenario, eta=0)).sample.X.toarray()
    assert np.flatnonzero((poisoned == clean).all(axis=0)).tolist() == [0, 7, 8]


def test_the_referee_refuses_invented_values_in_a_locked_column(people):
    class Forger(arena.Adversary):
        def attack(self, view, rng):
            rows = view.sample[view.rows]
            return view.replace(view.rows, rows.X + 0.001 * view.domain.locked, rows.y)

    with pytest.raises(arena.RuleViolation, match="locked columns"):
        arena.play(Forger(), "logistic", on(people, lock=["income"]))


def test_a_users_domain_speaks_of_the_users_columns(people):
    domain = arena.Domain(low=[30, 0], high=[40, 0])
    game = arena.play("mean-pull", "svm", on(people[["age", "town", "outcome"]], domain=domain))
    assert as_given(game.sample).age[game.corrupted].between(30, 40).all()


@pytest.mark.parametrize("adversary", ATTACKS)
@pytest.mark.parametrize("learner", ["logistic", LinearDiscriminantAnalysis()], ids=str)
def test_names_change_no_result(people, adversary, learner):
    renamed = people.replace({"left": "z", "stayed": "a", "Oslo": "Aarhus"})
    first, second = (arena.play(adversary, learner, on(t, eta=0.1)) for t in (people, renamed))
    assert first.error == second.error
    assert first.class_errors["left"] == second.class_errors["z"]


@pytest.mark.parametrize("dtype", ["float16", "int8", "Int64", bool, object])
def test_a_columns_type_changes_no_result(table, dtype):
    X = pd.DataFrame(table[0][:, 2:8].round()).astype(dtype)
    games = [
        arena.play("mean-pull", "logistic", Scenario.from_data(form, table[1]))
        for form in (X, X.to_numpy(float))
    ]
    assert (games[0].sample.X == games[1].sample.X).all()


@pytest.mark.parametrize(
    "pair",
    [(0.5, 1.5), (1, "a"), (b"a", b"b"), ((1, 2), (3, 4)), pd.to_datetime(["2020", "2021"])],
    ids=str,
)
def test_labels_of_any_type(table, pair):
    X, y = table
    renamed = pd.Series([pair[int(label == "spam")] for label in y])
    plain, odd = (
        arena.play("twin", LinearDiscriminantAnalysis(), Scenario.from_data(X[:, :5], labels))
        for labels in (y, renamed)
    )
    assert odd.class_errors == {
        pair[0]: plain.class_errors["ham"],
        pair[1]: plain.class_errors["spam"],
    }


def test_a_missing_label_is_never_a_class(people):
    people.loc[[0, 1], "outcome"] = [None, " "]
    with pytest.warns(UserWarning, match="missing in 2 rows"):
        assert len(on(people).source.rows) == 398


def test_a_pipeline_may_use_a_column_that_the_matrix_leaves_out(people):
    people["remark"] += " " + people.outcome
    words = make_column_transformer((CountVectorizer(), "remark"), (OneHotEncoder(), ["town"]))
    game = arena.play("twin", make_pipeline(words, LogisticRegression()), on(people))
    assert game.clean_error == 0


def test_only_a_model_that_cannot_take_the_table_gets_it_encoded(people):
    scenario = on(people[["age", "income", "town", "outcome"]].astype({"town": "category"}))
    bare, able = LogisticRegression(max_iter=999), HistGradientBoostingClassifier(max_iter=9)
    assert "got the matrix" in arena.play("twin", bare, scenario).note
    assert arena.play("twin", able, scenario).note is None
    picky = make_pipeline(make_column_transformer(("passthrough", [1])), bare)
    with pytest.raises(ValueError, match="NaN"):
        arena.play("twin", picky, scenario)


def test_class_errors_and_the_constant_classifier(people):
    class Stubborn(arena.Learner):
        def fit(self, sample, rng):
            return arena.Halfspace(np.zeros(sample.dim), -1)

    results = arena.tournament("twin", [Stubborn(), "logistic"], on(people), seeds=2)
    [summary], share = results.summaries(), (people.outcome == "left").mean()
    assert results[0].class_errors == results[0].clean_class_errors == {"left": 1, "stayed": 0}
    assert summary.constant.mean == results[0].error == pytest.approx(share, abs=0.01)
    assert summary["Stubborn"].classes["left"].worst.mean == 1
    for game in results:
        parts = game.class_errors["left"], game.class_errors["stayed"]
        weights = game.constant_error, 1 - game.constant_error
        assert game.error == pytest.approx(np.dot(parts, weights))
    assert all(word in results.table() for word in ("constant", "left", "stayed"))


def test_an_identifier_reaches_only_a_model_that_asks_for_it(rng):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.tree import DecisionTreeClassifier

    frame, y = pd.DataFrame({"id": range(400), "a": rng.normal(size=400)}), np.arange(400) < 200
    scenario, tree = Scenario.from_data(frame, y, eta=0.1), DecisionTreeClassifier()
    bare = arena.play("mean-pull", tree, scenario)
    assert bare.clean_error > 0.35
    assert "id" in bare.note
    asking = make_pipeline(make_column_transformer(("passthrough", ["id"])), tree)
    assert arena.play("mean-pull", asking, scenario).clean_error < 0.02
