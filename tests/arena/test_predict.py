import cProfile
import json
import pstats
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import arena
from arena import BadInput, TableWarning
from arena.core.encoding import Column, Encoding
from arena.fitting.inputs import Inputs
from arena.scenarios.files.sheet import Layout

STORED = Path(__file__).parents[1] / "stored/0.1.0"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model_of(*columns, weights=None):
    """Its score is the first number, plus ten times the second, and so on."""
    encoding = Encoding(tuple(Column(c, "number") if isinstance(c, str) else c for c in columns))
    halfspace = arena.Halfspace(10.0 ** np.arange(encoding.dim) if weights is None else weights)
    return arena.Model(halfspace, (0, 1), Inputs(encoding, Layout(len(columns), named=True)))


def scores(model, text, **options):
    Path("new.csv").write_text(text)
    return model.decision_function("new.csv", **options).tolist()


@pytest.mark.parametrize("names", [(2019, 2020), (0.5, 1.5), (1, 0), (-1, 2)])
@pytest.mark.parametrize("length", [1, 30])
def test_names_that_are_numbers_are_names(names, length, rng):
    X = pd.DataFrame(rng.normal(2020, 5, (60, 2)).round(2), columns=list(names))
    model = arena.fit(X, X[names[0]] > X[names[1]]).model
    rows = X[:length]
    expected, swapped = model.decision_function(rows.to_numpy()), rows.iloc[:, ::-1]
    swapped.to_csv("new.csv", index=False)
    swapped.assign(other=7).to_excel("new.xlsx", index=False, startrow=1)
    Path("titled.csv").write_text("By: me, today\n" + swapped.to_csv(index=False))
    for form in swapped, "new.csv", "new.xlsx", "titled.csv", swapped.to_dict("list"):
        assert model.decision_function(form) == pytest.approx(expected)


def test_a_first_row_that_may_be_names_or_data_is_refused():
    years, bits = model_of("2019", "2020"), model_of("0", "1")
    assert scores(years, "2019,2020\n", header=False) == [22219]
    assert scores(years, "5,2\n3,4\n") == [25, 43]
    for model, text in (years, "2019,2021\n3,4\n"), (bits, "1,0\n1,1\n0,0\n"):
        with pytest.raises(BadInput, match="Cannot tell"):
            scores(model, text)
    with pytest.raises(BadInput, match="'2020'"):
        years.predict(pd.DataFrame({2019: [1], 2021: [2]}))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("empty", [[0], [2], [4], [0, 1, 4]])
def test_an_empty_row_gets_an_answer(empty, header):
    rows = pd.DataFrame({"a": [5.5, 6, 7, 8, 9], "b": [4.5, 3, 2, 1, 5]})
    rows.loc[empty] = np.nan
    model, expected = model_of("a", "b"), (rows.a + 10 * rows.b).fillna(0).tolist()
    for gap in ["", "NA"] if header else [""]:
        assert scores(model, rows.to_csv(index=False, header=header, na_rep=gap)) == expected
    assert scores(model, rows.to_csv(index=False, header=header, sep="\t") + "\n\n") == expected
    if 4 not in empty:
        rows.to_excel("new.xlsx", index=False, header=header)
        assert model.decision_function("new.xlsx").tolist() == expected


def test_a_blank_line_is_no_row_unless_rows_have_one_cell():
    with pytest.warns(TableWarning, match="blank, and get no answer: 3"):
        assert scores(model_of("a", "b"), "a,b\n1,2\n\n3,4\n") == [21, 43]
    assert scores(model_of("a"), 'a\n1\n\n3\n""\n\n') == [1, 0, 3, 0]


@pytest.mark.parametrize(
    "dates",
    [
        pd.to_datetime(["2020", "2021"]),
        pd.to_datetime(["2020", None], utc=True),
        pd.to_datetime(["2020", "2021"]).astype("category"),
        pd.to_datetime(["2020", "2021"]).date,
        pd.to_timedelta([1, 2], unit="D"),
        ["2020-01-01", "2021-01-01"],
    ],
    ids=["naive", "utc", "category", "objects", "durations", "text"],
)
def test_dates_are_no_numbers(dates, rng):
    rows, plain = pd.DataFrame({"a": dates, "b": dates}), rng.normal(size=(40, 2))
    rows.to_parquet("new.parquet")
    for model in model_of("a", "b"), arena.fit(plain, plain[:, 0] > 0).model:
        for form in rows, rows.to_numpy(), "new.parquet":
            with pytest.raises(BadInput, match="must hold numbers; it has dates"):
                model.predict(form)


def test_numbers_are_no_durations(rng):
    X = pd.DataFrame({"wait": pd.to_timedelta(rng.integers(99, size=40), unit="h")})
    arena.fit(X, X.wait > X.wait.median()).save("out")
    model = arena.Model.load("out")
    assert scores(model, X[:3].assign(n=1).to_csv()) == model.decision_function(X[:3]).tolist()
    with pytest.raises(BadInput, match="must hold durations"):
        model.predict({"wait": 3})


def test_a_column_that_is_all_empty_or_unseen_is_named(recwarn):
    model = model_of("a", Column("c", "category", ["p", "q", None]))
    model.predict({"a": [1, None], "c": ["p", "new"]})
    assert not recwarn
    with pytest.warns(TableWarning, match="are empty: a, c"):
        model.predict({"a": [None, "NA"], "c": ["", None]})
    with pytest.warns(TableWarning, match="only unseen categories: c"):
        scores(model, "a,c\n1,new\n2,\n")


def test_rows_as_dicts():
    model, row = model_of("a", Column("c", "category", ["p", "q"])), {"c": "q", "a": 3}
    for rows in row, [row], {"c": ["q"], "a": [3]}:
        assert model.decision_function(rows).tolist() == [103]
    with pytest.raises(BadInput, match="same length"):
        model.predict({"c": ["q"], "a": [3, 4]})


@pytest.mark.parametrize("form", ["frame", "array", "dict", "file"])
def test_the_work_grows_linearly_with_the_columns(form):
    def calls(count):
        numbers = [f"n{j}" for j in range(count)]
        codes = [Column(f"c{j}", "category", ["1", "2"]) for j in range(count)]
        model = model_of(*numbers, *codes, weights=np.ones(3 * count))
        row = {column.name.upper(): 1 for column in model.inputs.encoding.columns}
        (frame := pd.DataFrame([row])).to_csv("new.csv", index=False)
        rows = {"frame": frame, "array": frame.to_numpy(), "dict": row, "file": "new.csv"}[form]
        with cProfile.Profile() as profile:
            assert model.decision_function(rows).tolist() == [2 * count]
        return pstats.Stats(profile).total_calls

    calls(2)
    assert calls(400) < 4.2 * calls(100)


def test_a_model_of_format_1_is_saved_in_format_2():
    model = arena.Model.load(STORED / "models/customers")
    model.save("model.json")
    assert json.loads(Path("model.json").read_text())["format"] == 2
    assert arena.Model.load("model.json") == model


def test_an_empty_last_field_never_shifts_the_columns():
    model = model_of("a", "b")
    Path("rows.csv").write_text("1,2,\n3,4,\n5,6,\n")
    for label in 2, 0:
        inputs = Inputs(model.inputs.encoding, Layout(3, label))
        labelled = arena.Model(model.halfspace, (0, 1), inputs)
        if label == 2:
            assert labelled.decision_function("rows.csv", header=False).tolist() == [21, 43, 65]
        else:
            with pytest.raises(BadInput, match="2 columns, or 3 with the last empty"):
                labelled.predict("rows.csv", header=False)


def test_a_header_of_other_years_is_not_scored():
    Path("rows.csv").write_text("2021,2022\n-1.5,1.5\n1.5,-1.5\n")
    with pytest.raises(BadInput, match="names the columns or holds data"):
        model_of("2019", "2020").predict("rows.csv")


@pytest.mark.parametrize("first", ["-,-", "-,"])
def test_a_first_row_of_dashes_is_not_skipped_in_silence(first):
    Path("rows.csv").write_text(f"a,b\n{first}\n1,1\n-1,1\n")
    with pytest.warns(TableWarning, match="Skipped 1 row below the header"):
        assert model_of("a", "b").decision_function("rows.csv").tolist() == [11, 9]
