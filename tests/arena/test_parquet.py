from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import arena
from arena import BadInput, Scenario
from arena.scenarios.files import limits


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(frame, by_pandas, name="t.parquet"):
    table = pa.Table.from_pandas(frame)
    parquet.write_table(table if by_pandas else table.replace_schema_metadata(), name)
    return name


@pytest.mark.parametrize("by_pandas", [True, False])
@pytest.mark.parametrize("values", [[1, 2, 3], [1, 2, None], [0.5, 1.5, 2.5], [True, False, None]])
def test_categories_of_numbers_stay_categories(rng, values, by_pandas):
    X = pd.DataFrame({"code": pd.Categorical(values * 30), "a": rng.normal(size=90)})
    y = pd.Categorical([0, 1, 0] * 30)
    name = write(X.assign(label=y), by_pandas)
    assert Scenario.from_file(name).source == Scenario.from_data(X, np.array(y)).source
    game = arena.play("twin", "logistic", Scenario.from_file(name, test_data=name))
    assert game.clean_error == 0
    assert arena.fit(name).model.predict(name).tolist() == y.tolist()
    game.export("back.parquet")
    assert Scenario.from_file("back.parquet").source.given.X.code.dtype == X.code.dtype


@pytest.mark.parametrize("first", [2**53 + 1, 2**60 + 1, -(2**60), 2**63 + 1])
@pytest.mark.parametrize("ending", ["parquet", "jsonl", "csv"])
def test_long_whole_numbers_with_a_gap_keep_their_digits(rng, first, ending):
    accounts = [None, *range(first, first + 39)]
    frame = pd.DataFrame({"a": rng.random(40), "account": pd.array(accounts), "y": [0, 1] * 20})
    write(frame, by_pandas=False)
    frame.to_csv("t.csv", index=False)
    frame.astype(object).to_json("t.jsonl", orient="records", lines=True)
    scenario = Scenario.from_file(f"t.{ending}")
    assert scenario.dim == 1
    assert list(map(int, scenario.source.given.X.account[1:])) == accounts[1:]
    arena.play("twin", "logistic", scenario).export("back.parquet")
    written = parquet.read_table("back.parquet")["account"].drop_null().to_pylist()
    assert len(set(map(int, written)) & set(accounts)) == len(written) > 20


@pytest.mark.parametrize("attack", ["random-flips", "mean-pull"])
def test_decimals_are_exported_as_decimals(rng, attack):
    prices = [None, *(Decimal(int(cents)).scaleb(-2) for cents in rng.integers(10**9, size=199))]
    price = pa.array(prices, pa.decimal128(12, 2))
    parquet.write_table(pa.table({"price": price, "y": [0, 1] * 100}), "t.parquet")
    scenario = Scenario.from_file(
        "t.parquet", eta=0.1, noise="label" if "flips" in attack else "malicious"
    )
    memory = Scenario.from_data(pd.DataFrame({"price": prices}), np.array([0, 1] * 100))
    assert scenario.source == memory.source
    game = arena.play(attack, "logistic", scenario)
    game.export("a.parquet")
    game.export_test("b.parquet")
    types = [parquet.read_schema(name).field("price").type for name in ("a.parquet", "b.parquet")]
    assert types[1] == price.type
    assert types[0] == price.type if "flips" in attack else pa.types.is_decimal(types[0])
    back = pd.read_parquet("a.parquet")
    assert set(back.price[~back.poisoned]) < set(prices)
    met = game.sample.schema.rows(game.sample.X).price
    np.testing.assert_array_equal(back.price.astype(float), met)


def test_views_of_text(people):
    people.to_parquet("plain.parquet")
    table = pa.Table.from_pandas(people)
    views = [f.with_type(pa.string_view()) if "string" in str(f.type) else f for f in table.schema]
    table = table.cast(pa.schema(views))
    parquet.write_table(table, "t.parquet")
    table.to_pandas(types_mapper=pd.ArrowDtype).to_parquet("pandas.parquet")
    tags = pa.array([["a"]] * len(table), pa.list_(pa.string_view()))
    parquet.write_table(table.append_column("tags", tags), "tags.parquet")
    expected = Scenario.from_file("plain.parquet", "outcome").source.rows.X
    for name in "t.parquet", "pandas.parquet", "tags.parquet":
        assert (Scenario.from_file(name, "outcome").source.rows.X == expected).all()


@pytest.mark.parametrize("keys", [["outcome"], ["town", "member"], ["age"], ["code"], ["zip"]])
def test_a_partitioned_folder_is_its_table(people, keys):
    people = people.assign(code=pd.Categorical(people.age % 3), zip=(people.age % 2).astype(str))
    people.to_parquet("whole.parquet")
    people.to_parquet("parts", partition_cols=keys)
    Path("parts/_SUCCESS").touch()
    parts, whole = (
        Scenario.from_file(n, "outcome").source.given for n in ("parts", "whole.parquet")
    )
    order = parts.X.id.argsort().to_numpy()
    pd.testing.assert_frame_equal(parts[order].X.reset_index(drop=True), whole.X)
    assert parts[order].labels.tolist() == whole.labels.tolist()


def test_a_folder_is_read_in_order_and_replays(rng):
    frame = pd.DataFrame({"a": rng.normal(size=48)})
    for number in range(12):
        Path(folder := f"parts/label={number // 6}").mkdir(parents=True, exist_ok=True)
        write(frame[4 * number :][:4], False, f"{folder}/part.{number}.parquet")
    scenario = Scenario.from_file("parts")
    assert scenario.source.given.X.a.tolist() == frame.a.tolist()
    assert scenario.source.given.labels.tolist() == [0] * 24 + [1] * 24
    [record] = arena.tournament("twin", "logistic", scenario, seeds=1).records
    assert arena.replay(record).error == record.error
    model = arena.fit("parts").model
    assert (model.predict("parts") == model.predict(frame)).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("parts/more.csv").write_text("a,y"), r"more\.csv is not Parquet"),
        (lambda: Path("parts/_delta_log").mkdir(), "old versions"),
        (lambda: write(pd.DataFrame({"a": [1]}), True, "parts/2.parquet"), "Only one of .*: y"),
        (lambda: Path("parts/1.parquet").unlink(), "no Parquet files"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused(spoil, message):
    Path("parts").mkdir()
    write(pd.DataFrame({"a": [1, 2] * 2, "y": [0, 1] * 2}), True, "parts/1.parquet")
    spoil()
    with pytest.raises(BadInput, match=message):
        Scenario.from_file("parts")


def test_the_limits_hold_for_all_parts_together(people, monkeypatch):
    people.to_parquet("parts", partition_cols=["age"])
    monkeypatch.setattr(limits, "MOST_CELLS", 1000)
    with pytest.raises(BadInput, match="parts is too large"):
        Scenario.from_file("parts", "outcome")


def test_long_codes_that_recur_are_categories_in_every_form(rng, tmp_path):
    codes = rng.integers(0, 4, 300)
    frame = pd.DataFrame({"shop": 2**60 + codes, "z": rng.normal(size=300), "label": codes % 2})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    scenarios = [arena.Scenario.from_file(tmp_path / name) for name in ("t.csv", "t.parquet")]
    scenarios.append(arena.Scenario.from_data(frame[["shop", "z"]], frame.label))
    assert [arena.play("twin", "logistic", s).clean_error for s in scenarios] == [0, 0, 0]
