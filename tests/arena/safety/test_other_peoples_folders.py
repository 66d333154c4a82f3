"""A folder from a colleague runs no code, and one that is passed on holds none of a table."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import arena
from arena.tournaments.masking import Masking

SMALL = arena.Scenario(dim=3, samples=50)
TRAP = "open('ran', 'a').write(__file__)\n"


@pytest.mark.parametrize(
    "launcher", [[sys.executable, "-m", "arena"], [Path(sys.executable).with_name("arena")]]
)
def test_no_command_imports_a_stray_file(launcher):
    model = "sklearn.ensemble:BaggingClassifier(n_jobs=2,n_estimators=2)"
    [game] = arena.tournament("twin", model, SMALL, 1, out=".")
    for name in "org", "cython", "numexpr", "lz4", "copy", "learners", "joblib", "loky":
        Path(f"{name}.py").write_text(TRAP)
    for line in (
        "report .",
        "fit --data iris --classes setosa,virginica",
        f"replay . {game.id}",
        "run -a twin -l svm --dim 2 --seeds 1",
    ):
        subprocess.run([*launcher, *line.split()], check=True, capture_output=True)
        assert not Path("ran").exists(), line


MIXTURE = "adversaries.mixture:Mixture"
CACHING = {"memory": "cache", "steps": []}


@pytest.mark.parametrize(
    ("role", "recipe"),
    [
        ("learner", {"class": "trap.py:X", "arguments": {}}),
        ("learner", {"class": "trap:X", "arguments": {}}),
        ("learner", {"class": "this:X", "arguments": {}}),
        ("learner", {"class": "arena.__main__:X", "arguments": {}}),
        ("learner", {"model": "trap.py:make()"}),
        ("learner", {"class": "sklearn.pipeline:Pipeline", "arguments": CACHING}),
        ("adversary", {"class": MIXTURE, "arguments": {"first": "trap.py:X"}}),
        ("adversary", {"class": "adversaries.auto:Auto", "arguments": {"include": ["trap:X"]}}),
        ("distribution", "trap.py:X"),
        ("distribution", {"model": "trap:X"}),
    ],
)
def test_a_record_runs_no_code_without_trust(command, role, recipe):
    Path("trap.py").write_text(TRAP)
    record = json.loads(arena.tournament("twin", "svm", SMALL, 1)[0].to_json())
    (record["recipes"]["scenario"] if role == "distribution" else record["recipes"])[role] = recipe
    Path("games.jsonl").write_text(json.dumps(record))
    run = command(f"replay . {record['id']}")
    assert (run.exit_code, "pass --trust" in run.stderr) == (2, True)
    with pytest.raises(arena.BadInput, match="trust=True"):
        arena.replay(record)
    assert not Path("ran").exists()
    if "trap" in str(recipe):
        command(f"replay . {record['id']} --trust")
        assert Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plans.jsonl", '{"plan": "gold"}\n{"plan": "sil'),
        ("plans.jsonl", '{\n  "plan": "gold"\n}'),
        ("planes.jsonl", '{"id":"A320","seats":180}\n'),
        ("games.jsonl", "chess\ngo"),
        ("games.jsonl", '{"format": 1, "white": "Ann"}\n{"whi'),
    ],
)
def test_someone_elses_file_in_the_folder_is_left_as_it_is(folder, name, text):
    Path(name).write_text(text)
    with pytest.raises(arena.BadInput, match=name):
        arena.tournament("twin", "svm", SMALL, 1, out=".")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: text}


def written():
    return "".join(path.read_text("utf-8") for path in Path("run").iterdir())


@pytest.fixture
def staff(rng):
    names = [f"Zoë O'Neil{'abcdefgh'[k % 8]}{'xyz'[k % 3]} Qu{'aeiou'[k % 5]}x" for k in range(200)]
    frame = pd.DataFrame({"name": names, "pay": rng.uniform(52000, 53000, 200)})
    return frame.assign(age=rng.integers(41, 44, 200)), rng.random(200) < 0.5


def test_unseen_categories_stay_out_of_the_records_and_the_page(staff):
    model = make_pipeline(OneHotEncoder(), LogisticRegression())
    scenario = arena.Scenario.from_data(staff[0][["name", "age"]], staff[1])
    [game] = results = arena.tournament("twin", model, scenario, 1, out="run")
    results.to_html("run/report.html")
    assert game.message.startswith("ValueError: Found unknown categories … in column 0")
    assert "Neil" not in written() + results.to_csv() + str(results)
    with pytest.raises(ValueError, match="Neil"):
        arena.replay(game, scenario=scenario)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("no such person: Zoë O'Neilax Quax.", "no such person: …."),
        ("token neilax is rare", "token … is rare"),
        ("got 'Neil...' and \"Qua\"", "got … and …"),
        (r"cannot decode b'Zo\xc3\xab'", "cannot decode …"),
        ("pay 52,417.3 or 5.2e+04 at age 42", "pay … or … at age …"),
        ("X has 7 features, not 8", "X has 7 features, not 8"),
        ("unknown ZoeONeilaxQuax, name_zoe and 😀", "unknown …, name_… and …"),
        ("unknown ['xauQ', 'Z500']", "unknown …"),
        ("KeyError: 'pay' in ['solver'] of Quax", "KeyError: 'pay' in ['solver'] of Quax"),
    ],
)
def test_what_may_be_a_value_is_masked_and_the_rest_is_kept(staff, text, masked):
    template = ["the solver of Quax"] * text.startswith("KeyError")
    assert Masking(arena.Scenario.from_data(*staff).source)(text, template) == masked


def test_causes_and_notes_are_masked_too(staff):
    secret = staff[0].name[0]

    @arena.learner
    def chatty(sample, rng):
        if rng.random() < 0.5:
            error = ValueError()
            error.add_note(secret)
            raise error from KeyError(secret)
        return arena.Halfspace(sample.y @ sample.X, note=f"dropped {secret}")

    results = arena.tournament("twin", chatty, arena.Scenario.from_data(*staff), 6, out="run")
    assert {game.message for game in results} == {"dropped …", "ValueError:  …"}
    assert "Neil" not in written()


def test_a_huge_message_is_cut(learner):
    name = learner("raise ValueError('word ' * 600_000) from KeyError('x' * 10**6)")
    [game] = arena.tournament("twin", name, SMALL, 1, out="run")
    assert (game.message[:21], len(written()) < 8000) == ("ValueError: word word", True)


def test_a_plugin_within_a_project_imports_from_its_root(command, learner):
    for name in "models", "src":
        Path(name).mkdir()
    Path("src/signs.py").write_text("UP = 1")
    learner("sign = UP", top="from src.signs import UP")
    Path("mine.py").rename("models/mine.py")
    assert command("run -a twin -l models/mine.py:mine --dim 2 --seeds 1").exit_code == 0
