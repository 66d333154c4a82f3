import numpy as np
import pandas as pd
import pytest

from arena import BadInput, Scenario
from arena.scenarios.description import describe

CLEAN = "a,b,kind\n1.5,20,yes\n-2.25,3000,None\n3,40,yes\n4,50,None\n"
LINES = CLEAN.splitlines()
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def table(text, label="kind", test=None, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if test is not None:
            options["test_data"] = tmp_path / "test.csv"
            options["test_data"].write_text(test)
        return Scenario.from_file(path, label, **options).source

    return table


@pytest.mark.parametrize("label", ["kind", -1])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ";"),
        EUROPEAN,
        "sep=;\n" + EUROPEAN.replace("3000", "3.000"),
        CLEAN.replace("3000", '"$3,000"').replace("-2.25", "(2.25)"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("kind", "Kind"),
        CLEAN.replace("a,b,kind", '"a","b","kind"'),
        CLEAN.replace("3,40", "a,b,kind\n3,40"),
        CLEAN + "\nSource: a survey\n",
        "Sorted by kind\n\n" + CLEAN,
        ("Sorted by kind\n\n" + CLEAN).replace("\n", "\r"),
        CLEAN.replace("kind\n", "kind\n-,--,----\n"),
        CLEAN.replace("kind\n", "kind\ncm,kg,\n"),
        CLEAN.replace("kind\n", "kind\n\n(cm),[kg],(yes or no)\n"),
        CLEAN.replace("kind\n", "kind\n-,-,-\n--,--,--\n"),
        CLEAN.encode("utf-16-le"),
        "# " + CLEAN.replace(",", " "),
        "By: me, 2024, Oslo\n" + CLEAN,
        "Sizes,Sizes,Result\n" + CLEAN,
        "Survey,,\nExported,2024-01-05,\n" + CLEAN,
        "\n".join(["," + LINES[0], *(f"{i},{line}" for i, line in enumerate(LINES[1:]))]),
        "\n".join([LINES[0], *(f"r{i},{line}" for i, line in enumerate(LINES[1:]))]),
    ],
)
def test_a_file_as_people_save_it(read, text, label):
    table = read(text, label)
    assert table.rows.X.tolist() == [[1.5, 20], [-2.25, 3000], [3, 40], [4, 50]]
    assert table.given.labels.tolist() == ["yes", "None", "yes", "None"]
    assert table.given.X.dtypes.to_dict() == {"a": float, "b": np.int64}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents(read, encoding):
    assert read(CLEAN.replace("b", "café").encode(encoding)).given.names == ["a", "café"]


@pytest.mark.parametrize(
    ("first", "row", "is_header"),
    [
        ("9.5,7,no", "{i}.5,{i},{word}", False),
        (",,no,4", "{i}.5,{i},{word},{i}", False),
        ("-,None,no", "{i}.5,{i},{word}", False),
        ("rare,p,no", "x,p,{word}", False),
        ("shape,colour,edible", "x,p,{word}", True),
        ("2019,2020,kind", "{i}.5,{i},{word}", True),
        ("0,1,2", "{i}.5,{i},{bit}", True),
        ("0,1,kind", "{bit},{i},{word}", True),
        ("0,1,0", "{bit},{i},{bit}", False),
        ("0,1,2", "{i},{i},{bit}", None),
        (",0,1,2", "{i},{i},{i},{bit}", True),
        ("Survey, final\n1.5,2,no", "{i}.5,{i},{word}", False),
        ("2.5,oops,no", "{i}.5,{i},{word}", None),
    ],
)
def test_a_header_is_told_from_a_first_row(read, first, row, is_header):
    rows = [row.format(i=i, bit=i % 2, word=["no", "yes"][i % 2]) for i in range(8)]
    text = "\n".join([first, *rows])
    if is_header is None:
        with pytest.raises(BadInput, match="--header or --no-header"):
            read(text, 2)
        assert len(read(text, 2, header=True).given) == 8
    else:
        assert len(read(text, 2).given) == 9 - is_header


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"label": "kin"}, "Did you mean 'kind'"),
        ("a,b,kind\ntrue,false,spam\nfalse,true,ham\n", {"label": "spam"}, "no label column"),
        (CLEAN, {"label": None}, "--label.*a, b, kind"),
        (CLEAN, {"label": 3}, "from 0 to 2"),
        (BODY, {}, "line 1 holds data"),
        ("", {}, "is empty"),
        ("a,kind\n", {}, "no rows"),
        (CLEAN.replace("None", "yes"), {}, "only one class, 'yes'"),
        (CLEAN.replace("None", "NA"), {}, "2 rows with no label.*only if --classes names it"),
        ('t,kind\n"a,x\nb,y\n"c,x\nd,y\n', {}, "Line 2 .* quote that runs on to line 4"),
        (CLEAN.replace("-2.25", "many"), {}, "Line 3 .* 'many' in column 'a'"),
        (CLEAN.replace("3000", "inf"), {}, "Line 3 .* infinite value in column 'b'"),
        ('a,kind\n1,x\n"1,234",y\n', {}, "Line 3 .* '1,234'.*--decimal"),
        ("a;kind\n1;x\n1.234;y\n", {}, "Line 3 .* '1.234'.*--decimal"),
        (CLEAN.replace("40,yes", "40,yes,9"), {}, "Line 4 .* no name"),
        (CLEAN.replace("40,yes", "yes"), {}, "Line 4 .* 2 fields"),
        ("a,kind\n1.5,0,1\n2.5,1,0\n", {}, "Line 2 .* no name"),
        (CLEAN.replace("a,b", "a,a"), {}, "more than one column named 'a'"),
        (CLEAN, {"drop": ["kind"]}, "cannot be dropped"),
        (CLEAN, {"drop": ["a", "b"]}, "a column besides the label"),
        (CLEAN, {"drop": ["a"], "lock": ["a"]}, "cannot be locked"),
        (CLEAN, {"classes": ["yes", "no"]}, "no class 'no'"),
        (CLEAN, {"format": "cvs"}, "no format 'cvs'"),
        (CLEAN, {"format": "parquet"}, "Cannot read .* as parquet"),
        (CLEAN, {"test": CLEAN.replace("b", "c")}, "no column in .*test.csv named 'b'"),
        (CLEAN, {"test": CLEAN.replace("yes", "yes!")}, "label 'yes!'"),
        (b"\x80\x04\x95", {}, "pickle"),
        (b"\x1f\x8b\x08", {}, "Cannot unpack"),
        (b"7z\xbc\xaf\x27\x1c", {}, "Unpack it"),
    ],
)
def test_a_bad_file_names_its_cause(read, text, options, message):
    with pytest.raises(BadInput, match=message):
        read(text, **options)


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), (",", 1.234)])
def test_the_decimal_mark_settles_a_doubt(read, decimal, value):
    assert read("a;kind\n" + "1,234;x\n2;y\n" * 2, decimal=decimal).rows.X[0, 0] == value


def test_the_first_rows_of_a_sorted_file_are_no_title(read):
    rows = [f"{'' if i < 3 else i},r{i},{'no' if i < 5 else 'yes'}" for i in range(15)]
    assert len(read("\n".join(rows), -1).given) == 15


def test_gaps_and_lines(read):
    text = 'Title\n\na,t,kind\n1,"x\ny",p\n\n?,NA,q\n2,z,\n-,z,p\n3,z,NA\n7,z,q\n'
    table = read(text)
    assert table.given.lines.tolist() == [4, 7, 9, 11]
    assert table.given.X.a.isna().tolist() == [False, True, True, False]
    assert describe(table) == [
        "table.csv: 4 rows, 2 columns; classes q (2) and p (2) in column kind.",
        "Skipped 2 rows above the table. Left out 2 rows with no label, first on line 8. One-hot "
        "encoded column t. 2 missing values filled with the median, in column a. 1 missing value "
        "kept as a category, in column t.",
    ]


@pytest.mark.parametrize("header", ['age,kind,"smoker\n(0/1)"', "2019,kind,2021"])
def test_odd_column_names(read, header):
    table = read(header + "\n1,0,1\n2,0,0\n3,1,1\n4,1,0\n")
    assert table.given.labels.tolist() == [0, 0, 1, 1]
    assert table.rows.X.tolist() == [[1, 1], [2, 0], [3, 1], [4, 0]]


def test_very_long_lines(read):
    head = ",".join(f"column{i:040}" for i in range(3000))
    body = "".join("1," * 3000 + f"{i % 2}\n" for i in range(4))
    assert read(f"{head},kind\n{body}").dim == 3000


def test_positions_count_the_files_columns(read):
    table = read("x,1,2,3\ny,4,5,6\nx,7,8,9\n" * 2, "0", drop=[1], lock=["3"])
    assert (table.given.names, table.lock) == (["2", "3"], (1,))


@pytest.mark.parametrize("test", ["KIND,n,doors\nx,9,2\ny,8,4\n", "2,9,x\n4,8,y\n"])
def test_a_test_file_is_read_as_its_training_file_was(read, test, rng):
    training, held_out = read("doors,n,kind\n2,1,x\n4,2,y\n5+,3,x\n", test=test).split(rng)
    rows = held_out.schema.rows(held_out.X)
    assert rows.to_dict("list") == {"doors": ["2", "4"], "n": [9, 8]}
    assert len(training) == 3


@pytest.mark.parametrize("values", [["01", "02"], ["1.0", "2.50"], ["TRUE", "FALSE"], ["1", "2"]])
def test_a_test_file_that_lacks_the_one_word_of_a_column(read, values, rng):
    test = "c,kind\n" + "".join(f"{value},{value}\n" for value in values)
    _, held_out = read(test + "other,other\nmore,more\n", test=test, classes=values).split(rng)
    assert held_out.schema.rows(held_out.X).c.tolist() == values
    assert held_out.schema.labels(held_out.y).tolist() == values


@pytest.mark.parametrize(
    ("written", "classes", "labels"),
    [
        ("01 02", None, ["01", "02"]),
        ("1.0 0 1", None, [1, 0, 1]),
        ("1.1 1.10", None, ["1.1", "1.10"]),
        ("1.1 1.10 2.1", ["1.10", "2.1"], ["1.10", "2.1"]),
        ("0.50 1.5", None, [0.5, 1.5]),
        ("1 - 0 None", None, [1, 0]),
        ("+ - Null . #VALUE!", None, ["+", "-"]),
        ("NA EU AS ?", ["NA", "EU"], ["NA", "EU"]),
        (f"{2**60} NA {2**60 + 1}", None, [str(2**60), str(2**60 + 1)]),
    ],
)
def test_labels_as_they_are_written(read, written, classes, labels):
    text = "a,kind\n" + "".join(f"0.5,{label}\n" for label in written.split() * 2)
    assert read(text, classes=classes).given.labels.tolist() == labels * 2


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("01234 90210", ["01234", "90210"]),
        (f"{10**19 + 1} {10**15}", [str(10**19 + 1), str(10**15)]),
        ("07 120", [7, 120]),
    ],
)
def test_codes_keep_their_digits(read, written, values):
    text = "c,kind\n" + "".join(f"{code},x\n\n{code},y\n" for code in written.split())
    assert read(text).given.X.c.tolist()[::2] == values


@pytest.mark.parametrize(
    ("head", "row", "label"),
    [
        ("Title\n\n,a,kind\n", "r{i},{i},1.{digits}\n\n", "kind"),
        ("a;kind\n", "{i},5;1,{digits}\n", "kind"),
        ("", "{i}.5,1.{digits}\n", None),
    ],
)
def test_labels_that_are_equal_only_as_numbers_stay_apart(read, head, row, label):
    digits = ["1"] * 5000 + ["10"] * 3
    text = head + "".join(row.format(i=i % 7, digits=d) for i, d in enumerate(digits))
    assert [name[2:] for name in read(text, label).given.labels] == digits


def test_a_test_file_with_one_of_two_such_names(read):
    training = "v,kind\n1.1,1.1\n1.10,1.10\nbeta,1.1\nrc,1.1\n"
    test = read(training, test="kind,other,v\n1.10,0,1.10\n").test
    assert (test.X.v.tolist(), test.labels.tolist()) == (["1.10"], ["1.10"])
    with pytest.raises(BadInput, match=r"'1\.1', which may or may not mean 1\.1 "):
        read("v,kind\n1,1.1\n2,2.1\n", test="v,kind\n1,1.1\n2,1.10\n")


def test_categories_keep_their_digits_however_late_the_first_word_comes(read):
    values = ["1.1", "1.10"] * 70_000 + ["beta"] * 140_000
    text = "v,a,b,kind\n" + "".join(f"{v},0,0,{i % 2}\n" for i, v in enumerate(values))
    assert read(text).given.X.v.tolist() == values


def test_a_test_files_letter_case_counts_only_where_the_training_files_does(read):
    training = "c,kind\nred,yes\ndark blue,no\nm,no\nM,yes\n"
    test = read(training, test="c,kind\nRed,YES\nDark  Blue,No\nM,no\nm,no\nPink,no\n").test
    assert test.X.c.tolist() == ["red", "dark blue", "M", "m", "Pink"]
    assert test.labels.tolist() == ["yes", "no", "no", "no", "no"]
    with pytest.raises(BadInput, match=r"'c' of .*test\.csv has 'Red'.* 'red', 'RED'"):
        read(training + "RED,no\n", test="c,kind\nRed,yes\n")


def test_a_no_break_space_makes_no_new_category(read):
    assert read("c,kind\n" + "dark blue,x\ndark\u00a0blue,y\n" * 2).dim == 1


def test_a_label_is_found_in_a_header_from_numpy(read):
    assert read("# " + CLEAN, "kind", drop=["a"]).given.names == ["b"]


def test_two_classes_of_many(read):
    text = "a,kind\n" + "1,+1000001\n2,-1\n3,1000002\n" * 2 + "\n"
    table = read(text, classes=["+1000001", "-1"])
    assert (table.rows.X.ravel().tolist(), set(table.classes)) == ([1, 2, 1, 2], {-1, 1000001})
    with pytest.raises(BadInput, match=r"10 classes \(0, 1, 2, 3, 4, 5, 6, 7, 8, 9\)"):
        read("".join(f"{i % 3},{i % 10}\n" for i in range(30)), None)


def test_bundled_sets():
    rows = Scenario.from_file("breast-cancer").source.rows
    assert rows.X.shape == (569, 30)
    assert np.sum(rows.y == 1) == 212
    assert rows.schema.classes == ("benign", "malignant")
    with pytest.raises(BadInput, match="setosa, versicolor, virginica"):
        Scenario.from_file("iris")
    with pytest.raises(BadInput, match="Did you mean 'breast-cancer'"):
        Scenario.from_file("breast_cancer")


def test_a_file_gives_the_frame_that_pandas_would(read, people):
    table = read(people.to_csv(index=False), "outcome")
    pd.testing.assert_frame_equal(table.given.X, people.drop(columns="outcome"))


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
@pytest.mark.parametrize("header", ["", "a|c|kind\n", "'a'|'c'|'kind'\n"])
def test_single_quotes_are_quotes(read, header, separator):
    text = header + "".join(f"{i}.5|'p|q'|'-1'\n'-{i}.5'|'it''s'|'1'\n" for i in range(4))
    given = read(text.replace("|", separator), -1).given
    assert given.X.iloc[:, 0].tolist() == [0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 3.5, -3.5]
    assert given.X.iloc[:, 1].tolist() == [f"p{separator}q", "it's"] * 4
    assert given.labels.tolist() == [-1, 1] * 4


@pytest.mark.parametrize("cells", [["'tis", "'a'", "the boys'"], ["\"'-1'\"", "'+1'", "'1'"]])
def test_apostrophes_that_are_no_quotes_stay(read, cells):
    text = "c,kind\n" + "".join(f"{cell},x\n{cell},y\n" for cell in cells)
    assert read(text).given.X.c.tolist()[::2] == [cell.strip('"') for cell in cells]


def test_a_test_file_as_uci_writes_it(read):
    rows = "39, State-gov, 77516, <=50K\n50, ?, 83311, >50K\n38, Private, 215646, <=50K\n" * 4
    test = "|1x3 Cross validator\n" + rows.replace("K\n", "K.\n") + "\n"
    table = read(rows, None, test=test)
    assert table.test.labels.tolist() == table.given.labels.tolist()
    assert table.test.X.equals(table.given.X)
    assert set(read(test, None, test=rows).test.labels) == {"<=50K.", ">50K."}


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_every_float_is_correctly_rounded(read, rng, separator, decimal):
    X = rng.normal(size=(200, 2)) * 10.0 ** rng.integers(-9, 9, (200, 2))
    labels = [0.30000000000000004, 0.12345678901234568] * 100
    text = pd.DataFrame(X).assign(kind=labels).to_csv(sep=separator, decimal=decimal, index=False)
    table = read(text)
    assert table.rows.X.tolist() == X.tolist()
    assert table.given.labels.tolist() == labels
