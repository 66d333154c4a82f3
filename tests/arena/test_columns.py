import json
import shlex
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import arena
from arena import BadInput, Scenario, TableWarning
from arena.cli import main
from arena.report.outline import Outline
from arena.report.reproduce import commands

ROWS = 120
COMPOSED, DECOMPOSED = (normalize(form, "café") for form in ("NFC", "NFD"))
WRITERS = {
    "t.csv": lambda frame: frame.to_csv("t.csv", index=False),
    "t.parquet": lambda frame: frame.to_parquet("t.parquet"),
    "t.xlsx": lambda frame: frame.to_excel("t.xlsx", index=False),
}
NUMBERS = np.random.default_rng(1).normal(2000, 1500, ROWS).round(2)
GAPS = np.arange(ROWS) % 10 == 3
SECONDS = np.abs(NUMBERS).round() * 30
FORMS = {
    "text": pd.Series(NUMBERS).astype("str"),
    "objects": pd.Series(NUMBERS).astype("str").astype(object),
    "arrow": pd.Series(NUMBERS).astype("str").astype(pd.ArrowDtype(pa.string())),
    "blanks": pd.Series(NUMBERS).astype("str").mask(GAPS, " "),
    "money": pd.Series([f"${x:,.2f}" for x in np.abs(NUMBERS)]),
    "commas": pd.Series([f"{x:.2f}%".replace(".", ",") for x in NUMBERS]).mask(GAPS, "n/a"),
    "digits": pd.Series(["1", "2", "3"] * 40),
    "truths": pd.Series(["true", "false", "false"] * 40),
    "padded": pd.Series(["007", "012", "120"] * 40),
    "spaces": pd.Series(["red", " red", "blue", "?", None] * 24),
    "accents": pd.Series([COMPOSED, "tea", DECOMPOSED] * 40),
    "dates": pd.Series(["2020-01-01", "2021-01-01", "?"] * 40),
    "nothing": pd.Series(["", "NA"] * 60),
    "durations": pd.Series(pd.to_timedelta(SECONDS, unit="s")).mask(GAPS),
    "days": pd.Series(pd.to_timedelta(SECONDS // 900, unit="D")),
    "lists": pd.Series([[x, x % 7, 0.5] for x in NUMBERS.tolist()]).mask(GAPS, None),
    "tokens": pd.Series([[int(x), 7] for x in NUMBERS]),
    "printed": pd.Series([str([x, 0.5, x % 7]) for x in NUMBERS.tolist()]),
    "arrays": pd.Series([np.array([x, int(x) % 7]) for x in NUMBERS]),
}
CONVERTED = [
    form for form in FORMS if form not in ("padded", "spaces", "accents", "dates", "nothing")
]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def base(rng):
    X = pd.DataFrame({"a": rng.normal(size=ROWS).round(3)})
    return X, pd.Series(np.where(X.a + NUMBERS / 1500 > 1.5, "yes", "no"), name="label")


@pytest.fixture
def shops(rng):
    """The label depends on the shop, and not on the size of its code."""
    shop = rng.integers(1, 7, 240)
    return pd.DataFrame({"a": rng.normal(size=240), "shop": shop, "label": shop % 2})


def command(text):
    return CliRunner().invoke(main, shlex.split(text), catch_exceptions=False)


def spying(seen):
    keep = FunctionTransformer(lambda frame: (seen.append(frame), frame[["a"]])[-1])
    return make_pipeline(keep, LogisticRegression())


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_the_same_in_memory_as_in_a_file(base, form, name):
    X, y = base[0].assign(b=FORMS[form]), base[1]
    # pandas would write durations to a workbook as bare numbers of days.
    in_text = name == "t.xlsx" and X.b.dtype.kind == "m"
    WRITERS[name](X.astype({"b": "str"} if in_text else {}).assign(label=y))
    scenarios = Scenario.from_data(X, y), Scenario.from_file(name)
    given, read = (arena.play("mean-pull", "logistic", scenario) for scenario in scenarios)
    assert scenarios[0].source.kinds == scenarios[1].source.kinds
    assert given.sample.X.tolist() == read.sample.X.tolist()
    assert given.class_errors == read.class_errors
    assert (given.sample.dim == 1) == (form in ("dates", "nothing"))


@pytest.mark.parametrize("form", CONVERTED)
def test_a_users_model_gets_a_converted_column_in_its_own_form(base, form):
    X, seen = base[0].assign(b=FORMS[form], id=range(ROWS)), []
    model = make_pipeline(make_column_transformer((spying(seen)[0], list(X))), LogisticRegression())
    scenario = Scenario.from_data(X, base[1], eta=0.2)
    game = arena.play("mean-pull", model, scenario)
    training, test = seen[-2:]
    for rows in training[~game.corrupted], test:
        pd.testing.assert_frame_equal(rows, X.iloc[rows.id].set_axis(rows.index))
    # Read again, the poison has the values that the adversary chose.
    again = Scenario.from_data(training, game.sample.y).source.given.X
    assert game.sample.schema.encoding.apply(again) == pytest.approx(game.sample.X)


@pytest.mark.parametrize("form", CONVERTED)
def test_new_rows_are_converted_as_the_training_rows_were(base, form, rng):
    X, y = base[0].assign(b=FORMS[form]), base[1]
    training, test = Scenario.from_data(X, y, test=(X[::-1], y[::-1])).source.split(rng)
    assert sorted(test.X.tolist()) == sorted(training.X.tolist())
    found = arena.fit(X, y)
    found.save("out")
    expected = found.suspects.sort_values("row").predicted.tolist()
    X.to_parquet("new.parquet")
    for rows in X, "new.parquet":
        assert arena.Model.load("out").predict(rows).tolist() == expected


@pytest.mark.parametrize("form", ["money", "durations", "arrays"])
def test_a_converted_column_is_exported_whole(base, form):
    X, y = base[0].assign(b=FORMS[form]), base[1]
    game = arena.play("mean-pull", LogisticRegression(max_iter=999), Scenario.from_data(X, y))
    for name in "out.csv", "out.parquet":
        game.export(name)
        back = Scenario.from_file(name, drop="poisoned").source.given.X
        assert game.sample.schema.encoding.apply(back) == pytest.approx(game.sample.X)
    assert list(pd.read_parquet("out.parquet")) == ["a", "b", "label", "poisoned"]


def test_text_that_needs_no_change_stays_as_it_is(base):
    X = base[0].assign(
        region=["NA", "EU", " AS"] * 40,
        drink=[DECOMPOSED, "tea"] * 60,
        terms=["30 days", "60 days"] * 60,
        note=["", "NA", *(f"call {i} " for i in range(ROWS - 2))],
        key=[str(1000 + i) for i in range(ROWS)],
    )
    pd.testing.assert_frame_equal(Scenario.from_data(X, base[1]).source.given.X, X)


def test_unclear_numbers_in_memory_are_refused_as_in_a_file(base):
    X, y = base
    with pytest.raises(BadInput, match="Line 3 of the table has 'many' in column 'b'"):
        Scenario.from_data(X.assign(b=FORMS["text"].mask(GAPS, "many")), y)
    X = X.assign(b=["1,234", "5"] * 60)
    with pytest.raises(BadInput, match="decimal="):
        Scenario.from_data(X, y)
    assert Scenario.from_data(X, y, decimal=",").source.rows.X[0, 1] == 1.234
    model = arena.fit(X, y, decimal=",").model
    numbers = X.assign(b=[1.234, 5] * 60)
    assert (model.decision_function(X) == model.decision_function(numbers)).all()


def test_a_vector_must_keep_its_length(base):
    X, y = base[0].assign(v=FORMS["arrays"]), base[1]
    longer = X.assign(v=FORMS["lists"])
    with pytest.raises(BadInput, match="length 3, where one of length 2"):
        Scenario.from_data(X, y, test=(longer, y))
    with pytest.raises(BadInput, match="length 3, where one of length 2"):
        arena.fit(X, y).model.predict(longer)


def test_a_saved_index_is_left_out_in_memory_too(base, rng):
    X = base[0].assign(level_0=rng.permutation(ROWS) * 3)
    assert Scenario.from_data(X, base[1]).source.kinds["level_0"] == "identifier"


def test_positions_of_codes_count_a_vector_once(base):
    base[0].assign(v=FORMS["lists"], c=[1, 2, 3] * 40, label=base[1]).to_csv("t.csv", index=False)
    table = Scenario.from_file("t.csv", test_data="t.csv", categorical=2).source
    assert table.columns("category") == ["c"]


def test_a_lock_counts_the_users_columns_and_holds_a_whole_vector(base):
    X = base[0].assign(v=FORMS["arrays"], c=NUMBERS)
    locks = [Scenario.from_data(X, base[1], lock=name).source.lock for name in ("v", 2)]
    assert locks == [(1, 2), (3,)]


def test_every_column_that_is_left_out_is_named_in_a_warning(base, recwarn):
    X, y = base
    Scenario.from_data(X.assign(b=FORMS["text"]), y)
    assert not recwarn
    X = X.assign(
        id=range(ROWS), ragged=[[1], [1, 2]] * 60, **dict.fromkeys("stuvwxz", "2020-01-01")
    )
    X.assign(label=y).to_parquet("t.parquet")
    for make in Scenario.from_data, arena.fit:
        with pytest.warns(TableWarning, match=r"id \(identifier\), ragged .* z \(timestamp\)"):
            make(X, y)
    with pytest.warns(TableWarning, match=r"Left out .*: id \(identifier\)"):
        Scenario.from_file("t.parquet")
    X.assign(label=y)[["a", "label"]].to_csv("t.csv")
    with pytest.warns(TableWarning, match="row names"):
        Scenario.from_file("t.csv")


def test_indexes_that_disagree(base):
    X, y = base
    for make in Scenario.from_data, arena.fit, lambda *test: Scenario.from_data(X, y, test=test):
        with pytest.raises(BadInput, match=r"different orders.*y\.loc\[X\.index\]"):
            make(X, y.sort_values())
        with pytest.warns(TableWarning, match="different indexes"):
            make(X.set_axis(X.index + 5), y)
    assert Scenario.from_data(X[::-1], y[::-1]) == Scenario.from_data(X[::-1], y[::-1].to_numpy())


def test_codes_are_pointed_out_and_can_be_declared(shops, recwarn):
    X, y = shops[["a", "shop"]], shops.label
    for name in WRITERS:
        WRITERS[name](shops)
    declared = [Scenario.from_file(name, categorical=["SHOP"]) for name in WRITERS]
    declared += [Scenario.from_data(X, y, categorical="shop")]
    declared += [Scenario.from_data(X.astype({"shop": "str"}), y, categorical=[1])]
    declared += [Scenario.from_data(X.to_numpy(), y, categorical=[-1])]
    assert not recwarn
    assert [arena.play("twin", "logistic", s).clean_error for s in declared] == [0] * 6
    with pytest.warns(TableWarning, match="may be codes: shop. .*categorical="):
        assert arena.play("twin", "logistic", Scenario.from_data(X, y)).clean_error > 0.2
    assert "codes: shop. If so, use --categorical" in command("fit --data t.csv").stderr


def test_a_users_model_gets_codes_as_codes(shops):
    X, y, seen = shops[["a", "shop"]].replace({"shop": {6: 600}}), shops.label, []
    test = X.assign(shop=X.shop.where(X.index > 0, np.nan).mask(X.index == 1, 7))
    scenario = Scenario.from_data(X, y, 0.2, (test, y), categorical="shop")
    arena.play("mean-pull", spying(seen), scenario)
    assert {str(frame.shop.dtype) for frame in seen[::2]} == {"int64"}
    assert all(set(frame.shop) == set(X.shop) for frame in seen[::2])
    assert seen[-1].shop.equals(test.shop)
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["shop"]))
    assert arena.play("twin", make_pipeline(columns, LogisticRegression()), scenario).error < 0.3


def test_codes_are_read_as_they_are_written(rng):
    codes = ["250.1", "250.10", "V57", "", *(f"{i}.5" for i in range(300))] * 2
    Path("t.csv").write_text("n,label,c\n" + "".join(f"0,{len(c) % 2},{c}\n" for c in codes))
    Path("test.csv").write_text("label,c\n0,250.10\n1,250.1\n")
    table = Scenario.from_file("t.csv", test_data="test.csv", drop=0, categorical=2).source
    assert table.dim == 304
    assert table.test.X.c.tolist() == ["250.10", "250.1"]
    assert table.split(rng)[1].X.sum() == 2


def test_codes_are_kept_in_records_commands_and_models(shops):
    shops.to_csv("t.csv", index=False)
    options = "--data t.csv --categorical 1"
    game = json.loads(command(f"run {options} -a twin -l svm --seeds 1 --json --out run").stdout)
    assert game["clean_error"] == 0
    assert command(f"replay run {game['id']}").exit_code == 0
    [again] = commands(Outline(arena.Results.load("run")))
    assert "--categorical 1" in again
    assert json.loads(command(again.removeprefix("arena") + " --json").stdout)["id"] == game["id"]
    command(f"fit {options}")
    model = arena.Model.load("t-fit")
    for rows in "t.csv", shops, shops.astype(float), shops.astype("str"), shops.to_numpy():
        assert model.predict(rows).tolist() == shops.label.tolist()
    assert "goes with --data" in command("run --categorical 1").stderr


def test_what_cannot_be_categorical(shops):
    shops.to_csv("t.csv", index=False)
    with pytest.raises(BadInput, match="Did you mean 'shop'"):
        Scenario.from_file("t.csv", categorical="shops")
    with pytest.raises(BadInput, match="'label' cannot be categorical"):
        Scenario.from_file("t.csv", categorical="label")
    with pytest.raises(BadInput, match="sparse"):
        Scenario.from_data(sparse.csr_array(shops.to_numpy()), shops.label, categorical=[1])
    with pytest.raises(BadInput, match="nested values"):
        Scenario.from_data(shops.assign(a=[[0.5]] * 240), shops.label, categorical="a")


@pytest.mark.parametrize("name", [None, *WRITERS])
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_one_word_in_two_unicode_forms(name, dtype, rng):
    words = pd.Series([COMPOSED, "tea", DECOMPOSED, "tea"] * 10, dtype=dtype)
    training = pd.DataFrame({COMPOSED: words, "n": 0.5, "label": words})
    test = pd.DataFrame({DECOMPOSED: [DECOMPOSED, "tea"], "n": 0.5, "label": [DECOMPOSED, "tea"]})
    if name is None:
        rows, new = ((t.drop(columns="label"), t.label) for t in (training, test))
        scenario, model = (
            Scenario.from_data(*rows, test=new, lock=DECOMPOSED),
            arena.fit(*rows).model,
        )
    else:
        WRITERS[name](training)
        test.to_csv(test := "test.csv", index=False)
        scenario = Scenario.from_file(name, "label", [DECOMPOSED, "tea"], test_data=test)
        model = arena.fit(name, "label").model
    assert (scenario.dim, scenario.samples) == (3, 40)
    assert arena.play("twin", "logistic", scenario).clean_error == 0
    assert model.predict(test).tolist() == [COMPOSED, "tea"]


def test_two_columns_whose_names_differ_only_in_unicode_form(base):
    with pytest.raises(BadInput, match="more than one column"):
        Scenario.from_data(pd.DataFrame({COMPOSED: NUMBERS, DECOMPOSED: NUMBERS}), base[1])


def test_test_rows_may_mark_gaps_otherwise(base, rng):
    X, y = base[0].assign(b=["?", "p"] * 60), base[1]
    test = X.assign(b=[None, "p", "", "p"] * 30)
    training, held_out = Scenario.from_data(X, y, test=(test, y)).source.split(rng)
    assert sorted(held_out.X.tolist()) == sorted(training.X.tolist())


def test_test_rows_cannot_have_dates_for_numbers(base):
    X, y = base
    for training in X, X.to_numpy(), sparse.csr_array(X.to_numpy()):
        with pytest.raises(BadInput, match="dates"):
            Scenario.from_data(training, y, test=(X.assign(a=pd.Timestamp("2020")), y))
