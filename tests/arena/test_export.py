import csv
import json
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from scipy import sparse

import arena
from arena import Scenario
from arena.cli import main

MODEL = """
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

def make(rounds=9):
    columns = make_column_transformer(
        (OneHotEncoder(), ["town"]),
        (FunctionTransformer(lambda x: x / 2), make_column_selector("age|income")),
        (FunctionTransformer(lambda x: x.str.len().to_frame()), "remark"),
    )
    trees = RandomForestClassifier(rounds, random_state=0, class_weight={"left": 2, "stayed": 1})
    return make_pipeline(columns, trees)

pipeline = make()
"""
# pandas calls its reader of workbooks in an outdated way.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda name: pd.read_excel(name, engine="calamine"),
    "parquet": pd.read_parquet,
}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(text):
    return CliRunner().invoke(main, text.split(), catch_exceptions=False)


def recorded(options):
    return json.loads(command(f"run -a mean-pull --seeds 1 --json --out run {options}").stdout)


@pytest.mark.parametrize(
    ("ending", "name"), [("csv", "pipeline"), ("xlsx", "make()"), ("parquet", "make(rounds=9)")]
)
def test_refitting_on_the_export_gives_the_reported_error(people, ending, name):
    people = people[["id", "outcome", "age", "income", "town", "joined", "remark"]]
    people.to_csv("people.csv", index=False)
    Path("model.py").write_text(MODEL)
    game = recorded(f"--data people.csv --label outcome --eta 0.2 --lock age -l model.py:{name}")
    run = command(f"replay run {game['id']} --export a.{ending} --export-test b.{ending}")
    assert run.exit_code == 0
    training, test = READERS[ending](f"a.{ending}"), READERS[ending](f"b.{ending}")
    assert list(training) == [*people, "poisoned"]
    assert training.poisoned.sum() == game["corrupted"] > 0
    clean = training[~training.poisoned].drop(columns="poisoned")
    pd.testing.assert_frame_equal(clean, people.iloc[clean.id - 1001].set_axis(clean.index))
    exec(MODEL, defined := {})
    wrong = defined["pipeline"].fit(training, training.outcome).predict(test) != test.outcome
    assert wrong.mean() == game["error"] != game["clean_error"]
    assert wrong.groupby(test.outcome).mean().to_dict() == game["class_errors"]


@pytest.mark.parametrize("ending", ["libsvm", "npz", "tsv"])
def test_a_matrix_is_exported_whole(table, ending):
    scenario = Scenario.from_data(sparse.csr_array(table[0]), 1 * (table[1] == "spam"))
    game = arena.play("mean-pull", "logistic", scenario)
    game.export(f"a.{ending}")
    back = Scenario.from_file(f"a.{ending}", drop=["poisoned"] * (ending == "tsv")).source.rows
    assert (sparse.csr_array(back.X) != game.sample.X).nnz == 0
    assert (back.schema.labels(back.y) == game.sample.schema.labels(game.sample.y)).all()


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_text_stays_text_in_a_spreadsheet(ending):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1+1}", "'=2", "a;=1", "-5'"] * 4
    X = pd.DataFrame({"=HYPERLINK(A1)": texts, "poisoned": [-1.5, -2] * 16})
    game = arena.play("twin", "logistic", Scenario.from_data(X, ["+", "-"] * 16, eta=0))
    game.export(name := f"a.{ending}")
    if ending == "csv":
        rows = list(csv.reader(Path(name).read_text().splitlines()))
        assert {cell for row in rows for cell in row if cell[0] in "=+-@"} == {"-1.5", "-2.0"}
        back = Scenario.from_file(name, "label").source.given
        assert set(back.X["=HYPERLINK(A1)"]) == set(texts)
        assert set(back.labels) == {"+", "-"}
    else:
        assert b"<f" not in zipfile.ZipFile(name).read("xl/worksheets/sheet1.xml")
        assert set(READERS["xlsx"](name)["=HYPERLINK(A1)"]) == set(texts)


@pytest.mark.parametrize("dtype", ["int64", pd.ArrowDtype(pa.decimal128(38, 0))])
def test_a_workbook_keeps_long_identifiers(people, dtype):
    X = people[["id", "age"]].assign(id=(people.id * 1000 + 10**18 + 1).astype(dtype))
    game = arena.play("twin", "logistic", Scenario.from_data(X, people.outcome))
    game.export("a.xlsx")
    written = pd.read_excel("a.xlsx", engine="calamine", dtype=str).id
    assert written.is_unique
    assert set(map(int, written)) < set(X.id)


def test_whole_categories_stay_whole_beside_a_gap():
    X = pd.DataFrame({"code": pd.Categorical([1, 2, None] * 8)})
    arena.play("twin", "logistic", Scenario.from_data(X, [0, 1] * 12)).export("a.csv")
    assert set(pd.read_csv("a.csv", dtype=str).code.dropna()) == {"1", "2"}


def test_an_export_overwrites_nothing(people):
    people.to_csv("people.csv")
    before = Path("people.csv").read_bytes()
    game = recorded("--data people.csv --label outcome -l svm")
    for options in "--export people.csv", "--export a.csv --export-test ./a.csv", "--export a.pkl":
        assert command(f"replay run {game['id']} {options}").exit_code == 2
    assert Path("people.csv").read_bytes() == before
    assert not list(Path().glob("a.*"))


def test_text_stays_text_in_the_terminal(people):
    people = people.replace({"left": "\x1b[2J[red]"}).rename(columns={"town": "\x1b]0;t\x07"})
    people.to_csv("people.csv")
    options = "--data people.csv --label outcome -l svm --lock 4"
    runs = [command(f"run {options} -a twin --seeds 1"), command(f"run {options} --drop none")]
    runs.append(command(f"replay run {recorded(options)['id']}"))
    assert [run.exit_code for run in runs] == [0, 2, 0]
    assert all("\\x1b" in run.output and "\x1b" not in run.output for run in runs)


def test_a_record_without_class_errors_loads():
    game = recorded("--data breast-cancer -l svm")
    lean = {key: value for key, value in game.items() if "class" not in key and "const" not in key}
    Path("run/games.jsonl").write_text(json.dumps(lean))
    assert "svm" in arena.Results.load("run").table()
