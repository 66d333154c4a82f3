"""What a release stored opens in every later one. Each folder here is as that release wrote it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import arena
from arena.cli import main
from arena.tournaments.suites import SUITES

STORED = Path(__file__).parent / "0.1.0"
WRITTEN_IN = "/srv/example"
RUNS = "synthetic", "objects", "tables", "failed", "stress"
IMPROVED = {"robust", "auto(fits=20)"}
SEARCHING = {"auto", "alfa", "gradient", "kkt", "min-max"}


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The stored files, as if they had been written in this folder."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for path in tmp_path.glob("runs/*/*.jsonl"):
        path.write_text(path.read_text().replace(WRITTEN_IN, tmp_path.as_posix()))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("run", RUNS)
def test_a_run_opens_whole_and_reports(home, run, recwarn):
    folder = home / "runs" / run
    results = arena.Results.load(folder)
    opened = {game.id: json.loads(game.to_json()) for game in results}
    assert opened == {game["id"]: game for game in lines(folder / "games.jsonl")}
    assert (len(results.plans), results.unplayed) == (len(lines(folder / "plans.jsonl")), 0)
    assert len(results.to_frame()) == len(opened)
    assert CliRunner().invoke(main, ["report", str(folder)]).exit_code == 0
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert all(game.id in page for game in results.failures if game.culprit == "learner")
    assert all(game.learner.partition("(")[0] in page for game in results)
    assert not recwarn


@pytest.mark.parametrize("run", ["synthetic", "objects", "tables", "stress"])
def test_games_replay_with_their_recorded_errors(home, run):
    games = arena.Results.load(home / "runs" / run)
    unchanged = [game for game in games if IMPROVED.isdisjoint((game.adversary, game.learner))]
    assert len(unchanged) >= 2
    for record in unchanged:
        game = arena.replay(record)
        recorded = record.error, record.clean_error, record.corrupted
        assert (game.error, game.clean_error, game.corrupted.sum()) == pytest.approx(recorded)


def test_a_new_run_adds_to_an_old_folder(home):
    before = (home / "runs/synthetic/games.jsonl").read_bytes()
    arena.tournament("twin", "svm", arena.Scenario(dim=3, samples=60), 2, out="runs/synthetic")
    assert (home / "runs/synthetic/games.jsonl").read_bytes().startswith(before)
    assert len(arena.Results.load("runs/synthetic")) == 10


@pytest.mark.parametrize("name", ["customers", "plain", "sparse"])
def test_a_model_predicts_as_it_did(name):
    model = arena.Model.load(STORED / "models" / name)
    [answers] = lines(STORED / "models" / name / "answers.json")
    rows = STORED / "data" / answers["file"]
    assert model.predict(rows).tolist() == answers["labels"]
    assert model.decision_function(rows) == pytest.approx(answers["scores"])


@pytest.mark.parametrize("attack", sorted(set(SUITES["standard-v1"]) - SEARCHING))
def test_a_fixed_attack_of_the_first_suite_makes_the_same_moves(attack):
    drawn = {"dim": 3, "samples": 40, "eta": 0.1, "exact": True}
    table = STORED / "data/customers.csv"
    scenarios = {
        "malicious": arena.Scenario(**drawn),
        "nasty": arena.Scenario(**drawn, noise="nasty", offset=0.5),
        "table": arena.Scenario.from_file(table, label="outcome", eta=0.06, exact=True),
    }
    moves = [move for move in lines(STORED / "moves.jsonl") if move["adversary"] == attack]
    assert len(moves) >= 2
    for move in moves:
        game = arena.play(attack, "averaging", scenarios[move["scenario"]], move["seed"])
        rows = np.flatnonzero(game.corrupted)
        assert (rows.tolist(), game.sample.y[rows].tolist()) == (move["rows"], move["y"])
        np.testing.assert_allclose(game.sample.X[rows], move["X"], rtol=1e-5, atol=1e-7)


def test_a_game_of_an_improved_player_replays_and_says_why_it_differs(home):
    games = {(g.adversary, g.learner, g.seed): g for g in arena.Results.load("runs/synthetic")}
    with pytest.warns(UserWarning, match="clean error differs too, so robust.*has changed since"):
        arena.replay(games["twin", "robust", 0])
    run = CliRunner().invoke(main, ["replay", "runs/synthetic", games["twin", "robust", 0].id])
    assert (run.exit_code, "robust now learns otherwise" in run.stderr) == (1, True)


def test_a_failed_game_fails_again(home):
    games = {(g.adversary, g.learner): g for g in arena.Results.load("runs/failed")}
    assert {game.status for game in games.values()} == {"failed", "illegal", "timeout"}
    with pytest.raises(ValueError, match="a row is too long"):
        arena.replay(games["far-outliers", "players.py:brittle"], trust=True)
    with pytest.raises(arena.RuleViolation, match="overspent"):
        arena.replay(games["players.py:greedy", "players.py:brittle"], trust=True)
