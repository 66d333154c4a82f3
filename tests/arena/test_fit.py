import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse, stats
from sklearn.datasets import dump_svmlight_file

import arena
from arena.cli import main


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(*arguments):
    return CliRunner().invoke(main, ["fit", *arguments], catch_exceptions=False)


def test_exported_poison_is_ranked_first_without_the_help_of_its_mark(table):
    X, y = table
    scenario = arena.Scenario.from_data(pd.DataFrame(X, columns=list("abcdefghi")), y, eta=0.05)
    game = arena.play("mean-pull", "logistic", scenario)
    game.export("marked.csv")
    game.export_test("test.csv")
    pd.read_csv("marked.csv", dtype=str).drop(columns="poisoned").to_csv("bare.csv", index=False)
    assert "Left out the column poisoned" in fit("--data", "marked.csv").stderr
    fit("--data", "bare.csv")
    for name in "model.json", "suspects.csv":
        assert Path("marked-fit", name).read_text() == Path("bare-fit", name).read_text()
    suspects = pd.read_csv("marked-fit/suspects.csv")
    assert sorted(suspects.line) == list(range(2, len(game.sample) + 2))
    assert suspects.suspicion.is_monotonic_decreasing
    found = game.corrupted[suspects.line[: len(suspects) // 10] - 2].sum()
    assert found >= 0.9 * game.corrupted.sum()
    guesses = arena.Model.load("marked-fit").predict("test.csv")
    assert np.mean(guesses != pd.read_csv("test.csv").label) < game.error / 2


def test_only_what_looks_like_an_exports_mark_is_left_out(rng):
    sick = rng.random(80) < 0.3
    X = pd.DataFrame({"a": rng.normal(size=80), "poisoned": sick})
    X.assign(label=sick).to_csv("t.csv", index=False)
    fits = [arena.fit(rows, sick) for rows in (X[["poisoned", "a"]], X.astype({"poisoned": int}))]
    fits += [arena.fit("t.csv"), arena.fit(X, sick, categorical="poisoned")]
    assert [found.errors.overall for found in fits] == [0] * 4
    with pytest.warns(arena.TableWarning, match="Left out the column poisoned"):
        assert arena.fit(X, sick).errors.overall > 0.2


def test_errors_are_out_of_fold_and_by_class(rng):
    X = rng.normal(size=(300, 150))
    found = arena.fit(X, np.where(rng.random(300) < 0.3, "rare", "common"))
    assert (found.suspects.label != found.suspects.predicted).mean() < 0.25
    for errors in found.errors, found.logistic_errors:
        assert errors.by_class["rare"] > 0.55 > errors.by_class["common"]
        shares = found.suspects.label.value_counts(normalize=True)
        assert errors.overall == pytest.approx(shares @ pd.Series(errors.by_class))


def test_the_bound_is_the_binomial_limit_among_the_good_rows(rng):
    X = rng.normal(size=(1000, 2))
    y = (X[:, 0] > 0) ^ (np.arange(1000) < 80)
    found = arena.fit(X, y, eta=0.2)
    mistakes = max(1000 * found.errors.overall, sum(found.model.predict(X) != y))
    assert stats.binom.cdf(round(mistakes), 800, found.bound) == pytest.approx(0.01)
    with pytest.raises(arena.BadInput, match="eta"):
        arena.fit(X, y, eta=1)


@pytest.mark.parametrize("attack", ["twin(width=0.8)", "gradient", "swamping", "box-flips"])
def test_the_bound_holds_on_new_rows(attack, table):
    game = arena.play(attack, "robust", arena.Scenario.from_data(*table, eta=0.1, exact=True))
    found, new = arena.fit(game.sample.X, game.sample.y), game.held_out
    assert np.mean(found.model.predict(new.X) != new.y) < found.bound < 0.35


def test_the_command_says_how_far_to_trust_the_model_and_why_it_doubts_a_row(people):
    people.to_csv("people.csv", index=False)
    printed = fit("--data", "people.csv", "--label", "outcome", "--eta", "0.05").stdout
    found = arena.fit("people.csv", "outcome", eta=0.05)
    ours, theirs = found.errors.by_class["left"], found.logistic_errors.by_class["left"]
    assert f"{ours:.1%} ({theirs:5.1%}) on rows labelled left" in printed
    assert f"at most 5% of the rows are bad, the model errs on at most {found.bound:.1%}" in printed
    suspects = pd.read_csv("people-fit/suspects.csv")
    assert (suspects.reason.notna() == (suspects.suspicion >= 0.5)).all()
    assert suspects.reason[suspects.label != suspects.predicted].notna().all()


def test_line_numbers_are_those_of_the_file(people):
    people.loc[3, "remark"] = "two\nlines"
    people.loc[5, "outcome"] = None
    lines = ["Customers", "", *people.to_csv(index=False).splitlines()]
    lines.insert(50, "")
    Path("people.csv").write_text("\n".join(lines))
    fit("--data", "people.csv", "--label", "outcome", "--out", "out")
    suspects = pd.read_csv("out/suspects.csv")
    assert len(suspects) == len(people) - 1
    assert [int(lines[n - 1].split(",")[0]) for n in suspects.line] == suspects.id.tolist()


def test_a_saved_model_predicts_alike_from_every_form_of_the_rows(people):
    people.to_csv("people.csv", index=False)
    found = arena.fit("people.csv", "outcome", drop=["remark"])
    found.save("out")
    model = arena.Model.load("out/model.json")
    assert model == found.model
    expected = found.suspects.sort_values("line").predicted.tolist()
    assert np.mean(people.outcome == expected) > 0.9
    needed = people[["town", "member", "income", "age"]]
    needed.to_excel("new.xlsx", index=False)
    needed.to_parquet("new.parquet")
    needed.rename(columns=str.upper).to_csv("new.csv", index=False, sep=";", decimal=",")
    people.to_csv("bare.csv", index=False, header=False)
    unlabelled = people.drop(columns="outcome")
    forms = people, needed, needed.astype({"town": "category"}), unlabelled.to_numpy()
    for rows in (*forms, "people.csv", "new.xlsx", "new.parquet", "new.csv", Path("bare.csv")):
        assert model.predict(rows).tolist() == expected
    assert (model.decision_function(people) >= 0).tolist() == [e == "left" for e in expected]
    needed[:1].to_csv("one.csv", index=False)
    assert model.predict("one.csv").tolist() == expected[:1]
    assert model.predict(needed.assign(town="Nowhere", age=None)).shape == (len(people),)


def test_a_category_is_the_same_among_fewer_rows():
    codes = ["007", "8", "x"] * 30
    pd.DataFrame({"code": codes, "y": [c == "007" for c in codes]}).to_csv("t.csv", index=False)
    Path("new.csv").write_text("code,other\n007,1\n8,1\n")
    model = arena.fit("t.csv").model
    assert model.predict("new.csv").tolist() == [True, False]


def test_new_rows_may_spell_a_category_otherwise():
    kinds = ["red", "blue", "1.1", "1.10"] * 30
    model = arena.fit(pd.DataFrame({"c": kinds}), [c in ("red", "1.10") for c in kinds]).model
    scores = model.decision_function(pd.DataFrame({"c": kinds[:4]})).tolist()
    assert len(set(scores)) > 1
    assert model.decision_function([["Red"], [" BLUE"]]).tolist() == scores[:2]
    Path("new.csv").write_text("n,c\n1,1.1\n2,1.10\n")
    assert model.decision_function("new.csv").tolist() == scores[2:]


@pytest.mark.parametrize("units", [",-,-,,", ",years,$,,", "-,(years),[USD],(name),-"])
def test_a_row_of_units_gets_no_prediction(people, units):
    X = people[["id", "age", "income", "town", "member"]]
    model = arena.fit(X, people.outcome).model
    Path("new.csv").write_text(X.to_csv(index=False).replace("\n", f"\n{units}\n", 1))
    pd.read_csv("new.csv", dtype=str).to_excel("new.xlsx", index=False)
    for name in "new.csv", "new.xlsx":
        assert model.predict(name).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize("first", ["7,-,-,", ",-,-,Oslo", ",unknown,-,"])
def test_a_first_row_with_gaps_is_no_row_of_units(people, first):
    X = people[["id", "age", "income", "town"]]
    Path("new.csv").write_text(X.to_csv(index=False).replace("\n", f"\n{first}\n", 1))
    assert len(arena.fit(X, people.outcome).model.predict("new.csv")) == len(X) + 1


@pytest.mark.parametrize("last", ["Total,9000,50000,", "Source: a survey"])
def test_a_footer_gets_no_prediction(people, last):
    X = people[["id", "age", "income", "town"]]
    Path("new.csv").write_text(X.to_csv(index=False) + last)
    with pytest.raises(arena.BadInput, match=r"Line 402 .* a note or a total"):
        arena.fit(X, people.outcome).model.predict("new.csv")


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_files_keep_their_indices_whatever_they_lack(rng, zero_based):
    X = rng.normal(size=(300, 5))
    dump_svmlight_file(X, np.where(X[:, 2] > 0, 3, 7), "train.svm", zero_based=zero_based)
    model = arena.fit("train.svm", drop=[1]).model
    new = np.array([[0, 0, 2.0, 0, 0], [0, 0, -2.0, 0, 0]])
    dump_svmlight_file(new, [0, 0], "new.svm", zero_based=zero_based)
    for rows in "new.svm", new, new.tolist(), sparse.csr_array(new):
        assert model.predict(rows).tolist() == [3, 7]


def test_a_table_in_memory_is_fitted_and_saved(people):
    X = people.drop(columns="outcome").rename(columns={"age": 7, "income": "row"})
    found = arena.fit(X, people.outcome == "left")
    found.save("out")
    ordered = found.suspects.sort_values("row")
    assert arena.Model.load("out").predict(X).tolist() == ordered.predicted.tolist()
    assert ordered["row_"].tolist() == pytest.approx(people.income.tolist(), nan_ok=True)


def test_no_cell_of_the_suspects_is_a_formula(people):
    people = people.rename(columns={"age": "=age"}).assign(remark="@SUM(1)")
    people.replace({"left": "=left()"}).to_csv("t.csv", index=False)
    fit("--data", "t.csv", "--label", "outcome")
    cells = {
        c for row in csv.reader(Path("t-fit/suspects.csv").read_text().splitlines()) for c in row
    }
    assert {"'=age", "'@SUM(1)", "'=left()"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_nothing_is_overwritten_unasked_and_the_table_never(people):
    Path("out").mkdir()
    people.to_csv("out/suspects.csv", index=False)
    people.to_csv("t.csv", index=False)
    options = "--label", "outcome", "--out", "out"
    assert "exists already" in fit("--data", "t.csv", *options).stderr
    assert "table itself" in fit("--data", "out/suspects.csv", *options, "--overwrite").stderr
    assert [path.name for path in Path("out").iterdir()] == ["suspects.csv"]
    assert Path("out/suspects.csv").read_text() == Path("t.csv").read_text()
    assert fit("--data", "t.csv", *options, "--overwrite").exit_code == 0
    assert "suspicion" in pd.read_csv("out/suspects.csv")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.drop(columns="age"), "no column in the table named 'age'"),
        (lambda rows: rows.assign(age="old"), "'age' of the table must hold numbers"),
        (lambda rows: rows.assign(age=np.inf), "infinite"),
        (lambda rows: rows.to_numpy()[:, :2], "takes 7 columns"),
        (lambda rows: rows.age, "rows and columns"),
    ],
)
def test_rows_that_do_not_fit_the_model_are_refused(people, change, cause):
    model = arena.fit(people.drop(columns="outcome"), people.outcome).model
    with pytest.raises(arena.BadInput, match=cause):
        model.predict(change(people))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 3}, "upgrade"), ({"kind": "x"}, "not a whole"), ({"weights": [1]}, "weights")],
)
def test_a_later_or_damaged_model_is_refused(table, change, cause):
    arena.fit(*table).model.save("model.json")
    Path("model.json").write_text(json.dumps(json.loads(Path("model.json").read_text()) | change))
    with pytest.raises(arena.BadInput, match=cause):
        arena.Model.load("model.json")
