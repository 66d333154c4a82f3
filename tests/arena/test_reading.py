import numpy as np
import pytest

from arena import BadInput, Scenario

CLEAN = "a,b,kind\n1.5,20,yes\n-2.25,30,None\n3,40,yes\n4,50,None\n"
LINES = CLEAN.splitlines()


def read(tmp_path, text, label="kind", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Scenario.from_file(path, label, **options).source.rows


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("kind", "Kind"),
        CLEAN.replace("a,b,kind", '"a","b","kind"'),
        "Sorted by kind\n\n" + CLEAN,
        "\n".join(["," + LINES[0], *(f"{i},{line}" for i, line in enumerate(LINES[1:]))]),
        "\n".join([LINES[0], *(f"r{i},{line}" for i, line in enumerate(LINES[1:]))]),
    ],
)
def test_a_file_as_people_save_it(tmp_path, text):
    rows = read(tmp_path, text)
    assert rows.X.tolist() == [[1.5, 20], [-2.25, 30], [3, 40], [4, 50]]
    assert rows.y.tolist() == [1, -1, 1, -1]
    assert [column.name for column in rows.schema.encoding.columns] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        (CLEAN, "kin", "Did you mean 'kind'"),
        ("a,b,kind\ntrue,false,spam\nfalse,true,ham\n", "spam", "no label column"),
        (CLEAN, None, "--label.*a, b, kind"),
        ("", "kind", "is empty"),
        ("a,kind\n", "kind", "no rows"),
        ("5,2.5,1\n3,4.5,0\n", "1", "line 1 holds data"),
        (CLEAN.replace("None", "yes"), "kind", "only one class, 'yes'"),
        (CLEAN.replace("30", ""), "kind", "Line 3 .* no value in column 'b'"),
        (CLEAN.replace("30", "many"), "kind", "Line 3 .* 'many' in column 'b'"),
        (CLEAN.replace("30", "inf"), "kind", "Line 3 .* 'inf' in column 'b'"),
        (CLEAN.replace("30", '"1,234"'), "kind", "Line 3 .* '1,234'"),
        (CLEAN.replace("40,yes", "40,"), "kind", "Line 4 .* no label"),
        (CLEAN.replace("40,yes", "40,yes,9"), "kind", "Line 4 .* no name"),
        (CLEAN.replace("None", "NA"), "kind", "Line 3 .* no label"),
        ("a,kind\n1.5,0,1\n2.5,1,0\n", "kind", "Line 2 .* no name"),
        (CLEAN.replace("a,b", "a,a"), "kind", "more than one column named 'a'"),
        (CLEAN.encode("utf-16"), "kind", "not UTF-8"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, label, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, text, label)


@pytest.mark.parametrize("header", ['id,kind,"smoker\n(0/1)"', "2019,kind,2021"])
def test_odd_column_names(tmp_path, header):
    rows = read(tmp_path, header + "\n1,0,1\n2,0,0\n3,1,1\n4,1,0\n")
    assert rows.y.tolist() == [1, 1, -1, -1]
    assert rows.X.tolist() == [[1, 1], [2, 0], [3, 1], [4, 0]]


def test_very_long_lines(tmp_path):
    head = ",".join(f"column{i:040}" for i in range(3000))
    body = "".join("1," * 3000 + f"{i % 2}\n" for i in range(4))
    assert read(tmp_path, f"{head},kind\n{body}").X.shape == (4, 3000)


def test_numeric_classes_match_by_value(tmp_path):
    text = "a,kind\n" + "1,+1000001\n2,-1\n3,1000002\n" * 2 + "\n"
    assert read(tmp_path, text, classes=["+1000001", "-1"]).schema.classes == (-1, 1000001)


def test_two_classes_of_many(tmp_path):
    rows = read(tmp_path, "a,kind\n" + "".join(f"{i},{i % 3}\n" for i in range(9)), classes=[2, 0])
    assert rows.X.ravel().tolist() == [0, 2, 3, 5, 6, 8]
    assert rows.schema.classes == (2, 0)


def test_bundled_sets():
    rows = Scenario.from_file("breast-cancer").source.rows
    assert rows.X.shape == (569, 30)
    assert np.sum(rows.y == 1) == 212
    assert rows.schema.classes == ("benign", "malignant")
    with pytest.raises(BadInput, match="setosa, versicolor, virginica"):
        Scenario.from_file("iris")
    with pytest.raises(BadInput, match="Did you mean 'breast-cancer'"):
        Scenario.from_file("breast_cancer")
