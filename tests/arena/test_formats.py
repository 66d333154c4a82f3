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


@pytest.mark.parametrize("ending", ["parquet", "csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("name", ["__index_level_0__", "level_0", "Unnamed: 0.1", "...1", "_c0"])
def test_a_shuffled_row_index_is_no_feature(rng, name, ending):
    frame = pd.DataFrame({"noise": rng.random(200).round(3), name: range(200)})
    frame = frame.assign(label=frame[name] // 100).sample(120, random_state=0, ignore_index=True)
    writers = {"parquet": frame.to_parquet, "csv": frame.to_csv, "xlsx": frame.to_excel}
    writers["jsonl"] = lambda name: frame.to_json(name, orient="records", lines=True)
    writers[ending](f"t.{ending}")
    table = Scenario.from_file(f"t.{ending}").source
    assert table.kinds == {"noise": "number", name: "identifier"}


@pytest.mark.parametrize("names", [["sample"], ["group", None]])
def test_the_index_of_a_parquet_file_is_a_feature_unless_it_numbers_the_rows(rng, names):
    frame = pd.DataFrame({"group": rng.integers(2, size=200), "sample": range(200)})
    frame = frame.assign(level_3=rng.poisson(30, 200), label=frame["sample"] // 100)
    frame = frame.sample(120, random_state=0).set_index(["group", "sample"][-len(names) :])
    frame.rename_axis(names).to_parquet("t.parquet")
    assert Scenario.from_file("t.parquet").source.columns("number") == ["group", "level_3"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", [{"lines": True}, {}, {"indent": 2}])
def test_json_records(people, form, encoding):
    text = people.to_json(orient="records", force_ascii=False, **form)
    Path("t.csv").write_text(text, encoding)
    given = Scenario.from_file("t.csv", "outcome").source.given
    pd.testing.assert_frame_equal(given.X, people.drop(columns="outcome"))
    assert given.labels.tolist() == people.outcome.tolist()


def test_json_lines_may_lack_keys_and_order_them_freely():
    Path("t.jsonl").write_text(
        '{"a": 1, "label": 0}\n\n{"label": 1, "b": "x\u2028y", "a": NaN}\n{"a": 2}\n'
        '{"label": 0, "b": null}\n{"a": 0.1, "label": 1}\n',
        "utf-8",
    )
    given = Scenario.from_file("t.jsonl").source.given
    assert given.lines.tolist() == [1, 3, 5, 6]
    assert given.X.fillna({"a": -1, "b": ""}).values.tolist() == [
        [1, ""],
        [-1, "x\u2028y"],
        [-1, ""],
        [0.1, ""],
    ]


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "values"])
def test_json_of_another_shape_is_refused(people, orient, indent):
    people.to_json("t.data", orient=orient, indent=indent)
    with pytest.raises(BadInput, match=r"JSON.* one object a row"):
        Scenario.from_file("t.data", -1)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{"a": 1, "y": 0}\n{"a": 2, "y\n', 2),
        ("{'a': 1, 'y': 0}\n" * 4, 1),
        ("# Made up\n" + '{"a": 1, "y": 0}\n{"a": 2, "y": 1}\n' * 4, 1),
        ("[1, 0]\n[2, 1]\n" * 2, 2),
    ],
)
def test_lines_that_are_not_json_objects_are_refused(text, line):
    Path("t.txt").write_text(text)
    with pytest.raises(BadInput, match=f"Line {line} .* JSON"):
        Scenario.from_file("t.txt", -1)


def workbook(cells, **formats):
    """Six rows of `a`, `b` and `label` on a second sheet, with some cells written over."""
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("notes").write("B2", "=1+1")
        sheet = book.add_worksheet("data")
        for line, row in enumerate([["a", "b", "label"], *([i, i, i % 2] for i in range(6))]):
            sheet.write_row(line, 0, row)
        for place, cell in cells.items():
            if isinstance(cell, tuple):
                sheet.write_formula(place, cell[0], None, cell[1])
            else:
                sheet.write(place, cell, book.add_format(formats))
    return "t.xlsx"


@pytest.mark.parametrize("stored", [0, ""])
@pytest.mark.parametrize("places", [["B4"], ["C4"], [f"B{line}" for line in range(2, 8)]])
def test_a_formula_that_was_never_computed_is_refused(places, stored):
    with pytest.raises(BadInput, match=f"Cell {places[0]} .* never computed"):
        Scenario.from_file(workbook(dict.fromkeys(places, ("=A4*2", stored))))


def test_a_formula_that_is_computed_or_unused_is_harmless():
    expected = Scenario.from_file(workbook({})).source
    assert Scenario.from_file(workbook({"B2": ("=A2", 0), "B3": ("=A3", 1)})).source == expected
    assert (
        Scenario.from_file(workbook({"A8": "Total", "B8": ("=SUM(B2:B7)", 0)})).source == expected
    )
    assert Scenario.from_file(workbook({"B4": ("=A4", 0)}), drop=["b"]).dim == 1


def test_formulas_as_excel_stores_them():
    expected = Scenario.from_file(workbook({})).source
    with zipfile.ZipFile(workbook({"B2": ("=A2", 0), "B3": ("=A3", 1)})) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile("excel.xlsx", "w") as book:
        for name, xml in parts.items():
            xml = xml.replace(b' fullCalcOnLoad="1"', b"")
            xml = xml.replace(b"<f>A2</f>", b'<f t="shared" ref="B2:B3" si="0">A2</f>')
            book.writestr(name, xml.replace(b"<f>A3</f>", b'<f t="shared" si="0"/>'))
    assert Scenario.from_file("excel.xlsx").source == expected


@pytest.mark.parametrize(("value", "style"), [(45000, "yyyy-mm-dd"), (0.5, "hh:mm"), (3, "[h]:mm")])
def test_a_date_among_numbers_is_refused(value, style):
    with pytest.raises(BadInput, match=r"Line 4 .* a date or a time in column 'b'"):
        Scenario.from_file(workbook({"B4": value}, num_format=style))


@pytest.mark.parametrize("separator", [",", "\t", " ", ",\t", " , "])
@pytest.mark.parametrize("comment", ["", " % it's {1, 2}", "\t% 5%", "%note"])
def test_arff_with_tabs_and_comments(separator, comment):
    lines = ["@relation\tr", "@attribute\ta\tnumeric", "@attribute\tc\t{'p, q'|r}"]
    lines += ["@attribute class{yes|no}", "@data", "1|'p, q'|yes", "2|r|no", "?|r|yes"]
    lines = [line.replace("|", separator) for line in lines] + ["{0\t4,\t2 no}"]
    Path("t.arff").write_text("".join(f"{line}{comment}\n" for line in lines))
    given = Scenario.from_file("t.arff").source.given
    assert given.X.a.fillna(0).tolist() == [1, 2, 0, 4]
    assert given.X.c.tolist() == ["p, q", "r", "r", "p, q"]
    assert given.labels.tolist() == ["yes", "no"] * 2


def test_a_percent_sign_in_an_arff_value_starts_no_comment():
    text = "@relation r\n@attribute s string\n@attribute class {5%,'9 %'}\n@data\n"
    Path("t.arff").write_text(text + "'a % b',5% % note\n1%,'9 %'\n" * 2)
    given = Scenario.from_file("t.arff").source.given
    assert (given.X.s.tolist()[:2], given.labels.tolist()[:2]) == (["a % b", "1%"], ["5%", "9 %"])
    Path("t.arff").write_text(text + "a,7%d\n")
    with pytest.raises(BadInput, match=r"7%d not found .* line 5"):
        Scenario.from_file("t.arff")


def test_libsvm_indices_may_come_in_any_order():
    Path("t.txt").write_text("+1 qid:1 3:0.5 1:2 # 9:9\n-1\t2:1\t1:-1e1\n" * 2)
    assert (
        Scenario.from_file("t.txt").source.rows.X.toarray().tolist()
        == [
            [2, 0, 0.5],
            [-10, 1, 0],
        ]
        * 2
    )


@pytest.mark.parametrize("row", ["1 2:1 1:1 2:3", "1 2:1 3", "1,2 1:1", "1 -1:2", "1 1:x"])
def test_a_bad_line_of_libsvm_is_named(row):
    Path("t.svm").write_text(f"0 1:1\n\n{row}\n0 1:1\n")
    with pytest.raises(BadInput, match=r"Line 3 of t\.svm"):
        Scenario.from_file("t.svm")
