import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import arena
from arena import Scenario
from arena.cli import main
from arena.players.contracts import SearchReport

SMALL = Scenario(dim=5, samples=400, eta=0.1)
OPTIONS = "--dim", "5", "--samples", "400", "--eta", "0.1", "--seeds", "3"
FEW = ["auto(fits=30)", "twin", "boundary-flips"]


def command(*arguments):
    return CliRunner().invoke(main, ["stress", *arguments], catch_exceptions=False)


def test_the_error_is_that_of_fresh_seeds_and_the_printed_call_replays_it():
    games = []
    found = arena.stress(
        "kls-uniform", SMALL, 3, seeds=2, on_game=lambda g, n: games.append((g, n))
    )
    assert found.name == "auto"
    assert [total for _, total in games] == [len(games)] * len(games)
    assert {game.seed for game, _ in games[:-2]} == {3, 4}
    assert list(found.seeds) == [5, 6]
    call = str(found).partition("Replay:")[2].strip().splitlines()[0]
    replayed = eval(call, {"arena": arena, "learner": "kls-uniform", "scenario": SMALL})
    assert statistics.fmean(game.error for game in replayed) == found.error > 2 * found.clean_error


def test_the_printed_command_can_be_pasted_into_a_shell(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["it's", "a,b", "$(touch x)", *"defghi"]
    pd.DataFrame(table[0], columns=names).assign(kind=table[1]).to_csv("my mail.csv", index=False)
    options = "--data", "my mail.csv", "--label", "kind", "--header", "--exact", "--seeds", "2"
    columns = "--drop", '"a,b",it\'s', "--lock", "$(touch x)"
    players = "svm(loss='hinge')", "-a", "mixture(first='twin')"
    found = json.loads(command(*players, *options, *columns, "--json").stdout)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        found["replay"] + " --json",
        shell=True,
        capture_output=True,
        env=os.environ | {"PATH": path},
    )
    errors = [json.loads(line)["error"] for line in run.stdout.splitlines()]
    assert statistics.fmean(errors) == found["error"]
    assert not Path("x").exists()


@pytest.mark.parametrize(("learner", "status"), [("logistic", 1), ("kls-uniform", 0)])
def test_max_error_is_a_gate(learner, status):
    run = command(learner, *OPTIONS, "-a", "quick", "--max-error", "0.35")
    assert run.exit_code == status
    assert ("is above 35.00%" in run.stderr) == bool(status)
    assert "arena run -a" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("logistik", "Did you mean 'logistic'?"),
        ("svm --max-error 15", "below 1; got 15"),
        ("svm --seeds 1", "at least 2"),
        ("svm --noise label -a mean-pull", "None of the adversaries"),
        ("kearns-li --dim 200 -a twin", "128 columns"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, message):
    run = command(*arguments.split())
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_learner_that_was_told_the_target_is_doubted():
    secret = {}

    class Leaking(arena.Distribution):
        rotation_invariant = True

        def draw(self, m, dim, rng):
            return rng.standard_normal((m, dim))

        def disagreement(self, f, h):
            secret["target"] = f
            return super().disagreement(f, h)

    class Cheat(arena.Learner):
        def fit(self, sample, rng):
            # The clean run is scored first, which gives the target away.
            return secret.get("target") or arena.Halfspace(np.ones(sample.dim))

    found = arena.stress(Cheat(), attrs.evolve(SMALL, distribution=Leaking()), adversaries=FEW)
    assert found.error == 0
    assert "significantly below the floor" in found.doubts[0]


@attrs.frozen
class Claiming(arena.Adversary):
    """Reports a search that it never made."""

    late_gain: float = 0.0
    boast: float = 0.0

    def attack(self, view, rng):
        move = view.flip(view.rows)
        expected = view.error(view.fit(view.after(move))) + self.boast
        view.memory[SearchReport] = SearchReport("flips", 20, expected, self.late_gain)
        return move


@pytest.mark.parametrize(
    ("attacks", "eta", "doubt"),
    [
        (Claiming(), 0.1, None),
        (Claiming(late_gain=0.02), 0.1, "still improving"),
        (Claiming(boast=0.1), 0.1, "more than it got"),
        ([Claiming(), "far-outliers"], 0.1, "a fixed attack beat the search"),
        ("twin", 0.1, "no attack adapted"),
        (FEW, 0, "no row was corrupted"),
    ],
)
def test_each_doubt_has_its_cause(attacks, eta, doubt):
    found = arena.stress("averaging", attrs.evolve(SMALL, eta=eta), adversaries=attacks)
    assert [doubt in text for text in found.doubts] == ([True] if doubt else [])


def test_a_search_with_too_few_fits_says_that_it_was_still_improving():
    scenario = Scenario(dim=10, samples=1000, eta=0.1)
    assert (
        "still improving" in arena.stress("sever", scenario, adversaries="auto(fits=30)").doubts[0]
    )


def test_a_learners_failure_counts_as_error_1():
    class Brittle(arena.Learner):
        def fit(self, sample, rng):
            assert np.abs(sample.X).max() < 50, "too far"
            return arena.Halfspace(sample.y @ sample.X)

    found = arena.stress(Brittle(), SMALL, adversaries=FEW)
    assert found.error == 1
    assert "too far" in str(found)


def test_an_adversarys_failure_gives_no_figure():
    class Broken(arena.Adversary):
        def attack(self, view, rng):
            raise KeyError("oops")

    with pytest.raises(arena.AttackFailed, match="oops"):
        arena.stress("averaging", SMALL, adversaries=["twin", Broken()])
