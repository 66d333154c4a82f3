import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from sklearn.datasets import dump_svmlight_file

import arena
from arena import BadInput, Scenario
from arena.scenarios.files import limits


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def to_arff(frame, name):
    kinds = {"town": "{Zürich, Oslo, Lima}", "member": "{True,False}", "outcome": "{left,stayed}"}
    kinds |= {"joined": 'DATE "yyyy-MM-dd"', "remark": "string", "age": "INTEGER"}
    head = [f"@attribute\t'{column}'\t{kinds.get(column, 'real')}" for column in frame]
    rows = frame.to_csv(header=False, index=False, na_rep="?")
    Path(name).write_text("\n".join(["% Made up", "@relation people", *head, "@data", rows]))


WRITERS = {
    "t.tsv": lambda frame, name: frame.to_csv(name, sep="\t", decimal=","),
    "t.xlsx": lambda frame, name: frame.astype({"joined": "M8[s]"}).to_excel(name, startrow=2),
    "t.parquet": lambda frame, name: frame.astype({"town": "category"}).to_parquet(name),
    "t.arff": to_arff,
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_format_changes_no_result(people, name):
    people = people.drop(columns="member") if name == "t.arff" else people
    WRITERS[name](people, name)
    Path(name).rename("t.data")
    scenarios = (
        Scenario.from_file("t.data", "outcome"),
        Scenario.from_data(people.drop(columns="outcome"), people.outcome),
    )
    read, given = (arena.play("mean-pull", "logistic", scenario) for scenario in scenarios)
    assert (read.sample.X == given.sample.X).all()
    assert read.class_errors == given.class_errors


def test_embeddings(rng):
    X, y = rng.normal(size=(40, 5)).astype("float16"), np.array(["cat", "dog"] * 20)
    np.savez("t.npz", X=X, y=y.astype("S"))
    pd.DataFrame({"vector": list(X.astype("float32")), "label": y}).to_parquet("t.parquet")
    for name in "t.npz", "t.parquet":
        table = Scenario.from_file(name).source
        assert (table.rows.X == X).all()
        assert table.given.labels.tolist() == y.tolist()


@pytest.mark.parametrize(
    ("position", "ids"),
    [(0, np.arange(99) * 7), (2, np.arange(99)), (1, 2**60 - np.arange(99))],
)
def test_an_identifier_is_left_out_of_a_matrix_as_of_a_csv(rng, position, ids):
    features, y = rng.integers(9, size=(99, 2)), np.arange(99) < 40
    X = np.insert(features, position, ids, axis=1)
    np.savez("t.npz", X=X, y=y)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("t.csv", index=False)
    for scenario in *map(Scenario.from_file, ["t.npz", "t.csv"]), Scenario.from_data(X, y):
        assert scenario.source.rows.X.tolist() == features.tolist()
    expected = arena.fit(features, y).model.decision_function(features).tolist()
    for rows in X, "t.npz":
        assert arena.fit("t.npz").model.decision_function(rows).tolist() == expected


def test_an_identifier_in_a_sparse_table_must_be_dropped(rng):
    dump_svmlight_file(np.c_[rng.random(50), range(50)], np.arange(50) < 20, "t.svm")
    with pytest.raises(BadInput, match=r"Column 1 of t\.svm, counting from 0, numbers the rows"):
        Scenario.from_file("t.svm")
    assert Scenario.from_file("t.svm", drop=[1]).dim == 1


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_files_share_one_width(zero_based, rng):
    X, T = np.array([[0, 1.5, 0], [0, 2, 0]]), np.array([[3, 0, 0], [0, 0, 4.0]])
    dump_svmlight_file(X, [1, -1], "a.train", zero_based=zero_based, comment="Made up")
    dump_svmlight_file(T, [-1, 1], "a.test", zero_based=zero_based)
    table = Scenario.from_file("a.train", test_data="a.test").source
    assert (table.rows.X.toarray() == X).all()
    assert (table.split(rng)[1].X.toarray() == T).all()
    assert table.given.lines.tolist() == [5, 6]


def test_the_sheet_is_the_one_that_names_the_label(people):
    with pd.ExcelWriter("t.xlsx") as book:
        people.drop(columns="outcome").to_excel(book, sheet_name="new")
        people[::4].to_excel(book, sheet_name="old")
    assert len(Scenario.from_file("t.xlsx", "outcome").source.given) == 100
    assert len(Scenario.from_file("t.xlsx", "member", sheet="New").source.given) == 400
    with pytest.raises(BadInput, match="--sheet: new, old"):
        Scenario.from_file("t.xlsx", "member")


def test_text_stays_text_where_the_format_has_types():
    X, y = np.array([[0.5, 1], [1.5, 2]] * 2), np.array(["0", "1"] * 2)
    np.savez("t.npz", X=X.astype(str), y=y)
    pd.DataFrame(X).rename(columns=str).assign(y=y).to_parquet("t.parquet")
    for name in "t.npz", "t.parquet":
        table = Scenario.from_file(name).source
        assert table.rows.X.tolist() == X.tolist()
        assert table.given.labels.tolist() == y.tolist()


def test_arff_declares_its_categories(rng):
    Path("t.arff").write_text(
        "@RELATION\tr\n@attribute Class {NA,EU} % where\n@attribute a real [0.0, 9.0]\n"
        "@attribute z {NA,1,2}\n@data\nNA,1,NA\nEU,2,1\n?,3,2\nEU,4,?\n"
    )
    Path("t.csv").write_text("Class,a,z\nEU,5,1\n")
    table = Scenario.from_file("t.arff", test_data="t.csv").source
    assert table.given.labels.tolist() == ["NA", "EU", "EU"]
    assert table.rows.X.tolist() == [[1, 1, 0, 0], [2, 0, 1, 0], [4, 0, 0, 1]]
    held_out = table.split(rng)[1]
    assert held_out.X.sum() == 5 + 1


@pytest.mark.parametrize("label", ["kind", -1])
def test_merged_cells_count_in_each_of_their_rows(label):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Sizes")
        sheet.merge_range("C1:C2", "kind")
        sheet.write_row("A2", ["a", "b"])
        sheet.merge_range("A3:A6", "p")
        sheet.write_column("B3", [1, 2, 3, 4])
        sheet.merge_range("C3:C4", "x")
        sheet.merge_range("C5:C6", "y")
    rows = Scenario.from_file("t.xlsx", label).source.given
    assert rows.X.to_dict("list") == {"a": ["p"] * 4, "b": [1, 2, 3, 4]}
    assert rows.labels.tolist() == ["x", "x", "y", "y"]


def test_a_style_far_from_the_table_is_harmless(people):
    with pd.ExcelWriter("t.xlsx") as writer:
        people.to_excel(writer, sheet_name="all")
        writer.sheets["all"].write_blank("XFD9999", None, writer.book.add_format({"bold": True}))
    assert len(Scenario.from_file("t.xlsx", "outcome").source.given) == 400


def test_a_pickle_is_never_loaded():
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    np.savez("t.npz", X=np.ones((2, 1)), y=np.array([Trap(), Trap()]))
    with pytest.raises(BadInput, match=r"y in t\.npz is pickled"):
        Scenario.from_file("t.npz")
    assert not Path("sprung").exists()


def test_small_files_that_claim_too_much_are_refused():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with zipfile.ZipFile("huge.npz", "w") as archive, archive.open("X.npy", "w") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    Path("wide.svm").write_text("1 1:1\n0 2000000000:1\n")
    Path("wide.csv").write_text("1," * 200_000)
    text = pa.DictionaryArray.from_arrays(np.zeros(10**5, "int32"), ["x" * 10**6])
    parquet.write_table(pa.table({"text": text}), "echo.parquet", store_schema=False)
    for name in "echo.parquet", "far.xlsx", "huge.npz", "wide.svm", "wide.csv":
        with pytest.raises(BadInput, match=f"{name} is too large"):
            Scenario.from_file(name)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_has_its_limits(people, name, monkeypatch):
    WRITERS[name](people, name)
    monkeypatch.setattr(limits, "MOST_CELLS", 1000)
    monkeypatch.setattr(limits, "MOST_WORKBOOK_BYTES", Path(name).stat().st_size)
    with pytest.raises(BadInput, match="too large"):
        Scenario.from_file(name, "outcome")
