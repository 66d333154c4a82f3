from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import arena
from arena import BadInput, Scenario

SPELLINGS = {
    "list": lambda x: str(x.tolist()),
    "compact": lambda x: str(x.tolist()).replace(" ", ""),
    "numpy": str,
    "repr": repr,
    "scalars": lambda x: str(list(x)),
    "nested": lambda x: str(x.reshape(2, -1)),
}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def embedded(rng, width=4, spell=SPELLINGS["list"], rows=30):
    X = rng.normal(size=(rows, width)).round(4)
    return X, pd.DataFrame({"v": map(spell, X), "label": np.where(X[:, 0] > 0, "up", "down")})


def matrix(name, *arguments, **options):
    return Scenario.from_file(name, *arguments, **options).source.rows.X.tolist()


@pytest.mark.parametrize("width", [2, 48, 1000])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_vector_in_a_cell_of_text(rng, spelling, width):
    X, frame = embedded(rng, width, SPELLINGS[spelling])
    frame.to_csv("t.csv", index=False)
    assert matrix("t.csv") == X.tolist()


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("spelling", ["list", "numpy"])
def test_long_vectors_hide_neither_separator_nor_header(rng, spelling, separator, header):
    with np.printoptions(threshold=6000):
        X, frame = embedded(rng, 6000, SPELLINGS[spelling], rows=12)
    frame.to_csv("t.data", sep=separator, header=header, index=False)
    assert matrix("t.data", 1) == X.tolist()


def test_every_format_gives_the_same_table(rng):
    X, frame = embedded(rng)
    frame.to_csv("t.csv", index=False)
    frame.to_excel("t.xlsx", index=False)
    frame.to_parquet("text.parquet")
    frame.assign(v=X.tolist()).to_json("t.jsonl", orient="records", lines=True)
    frame.assign(v=X.tolist()).to_parquet("t.parquet")
    names = "t.csv", "t.xlsx", "text.parquet", "t.jsonl", "t.parquet"
    assert len({Scenario.from_file(name).source for name in names}) == 1
    model = arena.fit("t.csv").model
    for name in names:
        assert (model.decision_function(name) == model.decision_function(X)).all()


@pytest.mark.parametrize("by_pandas", [False, True])
@pytest.mark.parametrize(
    "column",
    [
        pa.FixedShapeTensorArray.from_numpy_ndarray,
        lambda X: pa.FixedShapeTensorArray.from_numpy_ndarray(X.reshape(-1, 2, 2)),
        lambda X: pa.array(X.tolist(), pa.list_(pa.float64(), 4)),
        lambda X: pa.array(X.tolist(), pa.large_list(pa.float64())),
        lambda X: pa.array(X.reshape(-1, 2, 2).tolist()),
    ],
)
def test_parquets_tensors_and_lists(rng, column, by_pandas):
    X, frame = embedded(rng)
    if by_pandas:
        frame.assign(v=pd.arrays.ArrowExtensionArray(column(X))).to_parquet("t.parquet")
    else:
        parquet.write_table(pa.table({"v": column(X), "label": frame.label}), "t.parquet")
    assert matrix("t.parquet") == X.tolist()


def test_gaps():
    Path("t.csv").write_text('v,label\n"[0.5, nan]",a\n,b\nNone,a\n"[1.5, 2]",b\n')
    found = Scenario.from_file("t.csv").source.given.X
    np.testing.assert_equal(found.to_numpy(), [[0.5, np.nan], *[[np.nan] * 2] * 2, [1.5, 2]])


def test_positions_count_the_files_columns_and_a_vector_goes_whole(rng):
    X, frame = embedded(rng)
    frame.assign(w=frame.v, a=X[:, 1]).to_csv("t.csv", index=False)
    table = Scenario.from_file("t.csv", 1, drop=[2], lock=["v"], test_data="t.csv").source
    assert table.given.names == table.test.names == ["v_0", "v_1", "v_2", "v_3", "a"]
    assert table.lock == (0, 1, 2, 3)


def test_new_rows_are_spread_as_the_training_rows_were(rng):
    X, frame = embedded(rng, 2)
    frame = frame.assign(age=["[18, 25]", "[26, 40]"] * 15, tokens=[[1] * i for i in range(30)])
    frame.to_csv("t.csv", index=False)
    assert Scenario.from_file("t.csv").source.given.names == ["v_0", "v_1", "age", "tokens"]
    model = arena.fit("t.csv").model
    for rows in [0], [0] * 9:
        frame.iloc[rows].to_csv("new.csv", index=False)
        assert (model.decision_function("new.csv") == model.decision_function("t.csv")[rows]).all()
    frame.assign(v=np.c_[X, X].tolist()).to_parquet("long.parquet")
    with pytest.raises(BadInput, match="length 4, where one of length 2"):
        model.predict("long.parquet")
    with pytest.raises(BadInput, match="length 4, where one of length 2"):
        Scenario.from_file("t.csv", test_data="long.parquet")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[0.5, 1]", "a vector of length 2"),
        ("[0.5, 1", "no vector"),
        ("[1 2 ... 3]", "a vector that"),
    ],
)
def test_one_bad_vector_is_named(rng, cell, message):
    frame = embedded(rng)[1]
    frame.loc[7, "v"] = cell
    frame.to_csv("t.csv", index=False)
    with pytest.raises(BadInput, match=rf"'v' on line 9 of t\.csv has {message}"):
        Scenario.from_file("t.csv")


@pytest.mark.parametrize("spell", [str, repr, lambda x: str(np.sign(x).astype(int))])
def test_vectors_that_numpy_cut_short_are_refused_unless_dropped(rng, spell):
    X, frame = embedded(rng, 1536, spell, rows=300)
    frame.assign(a=X[:, 0]).to_csv("t.csv", index=False)
    with pytest.raises(BadInput, match=r"line 2 .* cut short with '\.\.\.'"):
        Scenario.from_file("t.csv")
    assert matrix("t.csv", drop=["v"]) == X[:, :1].tolist()


@pytest.mark.parametrize("header", ["v,label\n", ""])
def test_a_vector_that_its_commas_split_is_refused(header):
    Path("t.csv").write_text(header + "".join(f"[{i}.5, 1, 2],{i % 2}\n" for i in range(9)))
    with pytest.raises(BadInput, match="Put it in double quotes"):
        Scenario.from_file("t.csv", -1)
