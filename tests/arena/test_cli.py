import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

from arena import Results
from arena.cli import main, progress
from arena.core import memory

SMALL = "--dim", "5", "--samples", "300", "--seeds", "2"
PLUGIN = """
import arena

class Noisy(arena.Adversary):
    def attack(self, view, rng):
        print("thinking")
        return view.flip(view.rows)

class Broken(arena.Adversary):
    def attack(self, view, rng):
        raise KeyError("\\x1b[2J[bold]")
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "one.csv").write_text("a,kind\n1,x\n2,x\n")


def arena(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_default_table_is_one_block_of_80_columns():
    run = arena("run", *SMALL)
    assert run.exit_code == 0
    assert max(map(len, run.stdout.splitlines())) <= 80
    [head] = [line.split() for line in run.stdout.splitlines() if line.startswith("learner")]
    assert head[:2] + head[-3:] == ["learner", "clean", "(fits=50)", "worst", "floor"]
    assert len(re.findall(r"[±<>]\d|0-100", run.stdout)) == 6 * 8


def test_json_is_all_that_stdout_holds(capfd):
    run = arena("run", *SMALL, "-a", "mine.py:Noisy", "-l", "svm", "--eta", "0,0.1", "--json")
    games = [json.loads(line) for line in run.stdout.splitlines()]
    games.sort(key=lambda game: (game["eta"], game["seed"]))
    assert [(g["eta"], g["seed"]) for g in games] == [(0, 0), (0, 1), (0.1, 0), (0.1, 1)]
    assert {(g["adversary"], g["learner"], g["status"]) for g in games} == {
        ("mine.py:Noisy", "svm", "ok")
    }
    assert all(g["degradation"] == g["error"] - g["clean_error"] for g in games)
    assert [g["corrupted"] > 0 for g in games] == [False, False, True, True]
    assert capfd.readouterr() == ("", "thinking\n" * 4)


def test_workers_and_compiled_code_print_to_stderr_too():
    players = "-a", "mine.py:Noisy", "-l", "sklearn.svm:LinearSVC(verbose=1)"
    command = [sys.executable, "-m", "arena", "run", *SMALL, *players, "--json", "--jobs", "2"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [json.loads(line)["status"] for line in run.stdout.splitlines()] == ["ok", "ok"]
    assert "thinking" in run.stderr


def test_an_edited_plugins_games_are_not_blended_with_its_earlier_ones(tmp_path):
    for source, seeds in ((PLUGIN, "3"), (PLUGIN.replace("view.rows", "[]"), "2")):
        (tmp_path / "mine.py").write_text(source)
        arena(
            "run", *SMALL[:4], "--seeds", seeds, "-a", "mine.py:Noisy", "-l", "svm", "--out", "run"
        )
    results = Results.load("run")
    assert (len(results), results.summaries()[0]["svm"].attacks["mine.py:Noisy"].seeds) == (5, 2)


def test_a_failure_is_recorded_and_the_rest_goes_on():
    run = arena("run", *SMALL, "-a", "mine.py:Broken", "-a", "twin", "-l", "svm")
    assert run.exit_code == 1
    assert "2 of 4 games failed" in run.stderr
    assert "[bold]" in run.stdout
    assert "\x1b" not in run.output


def test_a_csv_file_runs_and_replays_from_elsewhere(table, tmp_path, monkeypatch):
    pd.DataFrame(table[0]).assign(kind=table[1]).to_csv("mail.csv", index=False)
    options = "--data", "mail.csv", "--label", "kind", "--seeds", "1", "--out", "run"
    game = json.loads(arena("run", *options, "-a", "mine.py:Noisy", "-l", "svm", "--json").stdout)
    assert game["clean_error"] < 0.08
    monkeypatch.chdir("run")
    replayed = arena("replay", ".", game["id"][:5])
    assert replayed.exit_code == 0
    assert f"error {game['error']:.6f}" in replayed.stdout
    (tmp_path / "mine.py").write_text(PLUGIN.replace("view.rows", "[]"))
    assert "has changed since" in arena("replay", ".", game["id"], "--trust").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-a mean-pul", "Did you mean 'mean-pull'?"),
        ("-l logistik", "Did you mean 'logistic'?"),
        ("--distribution spere", "Did you mean 'sphere'?"),
        ("--eta 0.1,0.5", "below 0.5; got 0.5"),
        ("--eta 5%", "0.01,0.05"),
        ("--samples 1000000000000", "does not fit in memory"),
        ("--data one.csv --label sort", "no label column"),
        ("--data one.csv --label kind", "only one class"),
        ("--data absent.csv", "no file"),
        ("--data breast-cancer --dim 3", "--dim does not go with --data"),
        ("--data breast-cancer --box 0.5", "domain is empty"),
        ("--label kind", "--label goes with --data"),
        ("--out one.csv", "Cannot write"),
        ("--timeout 0", "--timeout must be"),
        ("--timeout nan", "--timeout must be"),
        ("--jobs 0", "--jobs"),
        ("--jobs 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("--scheduler nonsense://x", "Cannot reach a Dask scheduler"),
        ("--first-seed -1", "seed must be"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, message):
    run = arena("run", *arguments.split())
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr
    assert run.stderr.count("Error:") == 1


def test_bad_input_leaves_no_folder(tmp_path):
    assert arena("run", "-a", "mean-pul", "--out", "run").exit_code == 2
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "5"}),
        (
            "0::/slurm/job_7/task",
            {"slurm/job_7/memory.max": "5", "slurm/job_7/task/memory.max": "max"},
        ),
        ("0::/a/b", {"a/memory.max": "9", "a/b/memory.max": "5", "a/c/memory.max": "1"}),
        ("5:cpu:/x\n4:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": "5"}),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": "5"}),
    ],
)
def test_the_lowest_limit_of_any_enclosing_control_group_is_found(tmp_path, membership, files):
    written = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (written | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(memory.cgroup_limits(tmp_path)) == 5


def test_progress_goes_to_stderr(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    assert "Played 1 of 2 games." in arena("run", *SMALL, "-a", "twin", "-l", "svm").stderr


def test_list_shows_players_with_their_parameters():
    listed = arena("list").stdout
    for word in ("variance-inflation", "kls-uniform", "constants=", "simplex", "breast-cancer"):
        assert word in listed
    assert "Unavailable" not in listed


def test_help_loads_no_numerics():
    command = [sys.executable, "-X", "importtime", "-m", "arena", "run", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "click" in run.stderr
    assert "numpy" not in run.stderr
