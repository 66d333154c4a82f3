"""No record answers for a player that has changed, and no page recommends one."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arena

SMALL = arena.Scenario(dim=4, samples=200)
RUN = "run -a twin -l svm -l mine.py:mine --dim 4 --samples 200 --jobs 1 --timeout inf --out run"


def worst(name, seeds=3, **settings):
    results = arena.tournament("twin", [name, "svm"], SMALL, seeds, out="run", **settings)
    return results.summaries()[0][name].worst.mean


def count():
    return len(arena.Results.load("run"))


@pytest.mark.parametrize(
    "source",
    ["open('sign').read()", "os.environ['SIGN']", "__import__('runpy').run_path('sign.py')['K']"],
)
@pytest.mark.parametrize("settings", [{}, {"timeout": 60}])
def test_a_change_that_no_hash_can_see_is_found_by_a_replay(learner, monkeypatch, source, settings):
    def choose(sign):
        Path("sign").write_text(sign)
        Path("sign.py").write_text(f"K = {sign}")
        monkeypatch.setenv("SIGN", sign)

    name = learner(f"sign = int({source})")
    choose("1")
    assert (worst(name) < 0.2, count()) == (True, 6)
    choose("-1")
    # Only its own games are played again, and seeds that this run leaves out no longer count.
    assert (worst(name, 2, **settings) > 0.8, count()) == (True, 8)
    assert arena.Results.load("run").summaries()[0][name].worst.mean > 0.8
    assert (worst(name) > 0.8, count()) == (True, 9)


def test_a_users_own_learners_py_is_followed_like_any_module():
    Path("learners.py").write_text(
        "import arena, helper\n@arena.learner\ndef mine(s, rng):\n"
        "    return arena.Halfspace(s.y @ s.X + helper.K * (s.eta == 0.2))\n"
    )
    Path("script.py").write_text(
        "import arena, learners\nflip = arena.adversary(lambda view, rng: view.flip(view.rows))\n"
        "rates = [arena.Scenario(dim=2, samples=99, eta=eta) for eta in (0.2, 0.49)]\n"
        "print(arena.tournament(flip, learners.mine, rates, 1, out='run', timeout=60)[0].error)"
    )
    errors = []
    for k in "0", "-1e-1":
        Path("helper.py").write_text(f"K = {k}")
        errors.append(subprocess.check_output([sys.executable, "script.py"]))
    assert errors[0] != errors[1]


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("import helper", "sign = helper.sign()"),
        ("from helper import sign as given", "sign = given()"),
        ("import helper", "sign = helper.Sign().of()"),
        ("", "import helper; sign = helper.sign()"),
    ],
)
def test_a_module_that_was_edited_and_not_reloaded_plays_alike_everywhere(learner, top, line):
    text = "def sign(): return {0}\nclass Sign:\n    def of(self): return {0}\n"
    Path("helper.py").write_text(text.format("1"))
    name = learner(line, top=top)
    before = worst(name)
    Path("helper.py").write_text(text.format("-1"))
    assert (
        worst(name, timeout=60)
        == arena.tournament("twin", name, SMALL, 3).summaries()[0][name].worst.mean
        == before
    )
    if "from" not in top:
        importlib.reload(sys.modules["helper"])
        assert worst(name, timeout=60) == pytest.approx(1 - before)


def test_the_page_speaks_of_the_code_that_ran_last(command, learner):
    for sign, advice in (1, None), (-1, "Use svm"), (1, None):
        learner(f"sign = {sign}")
        command(RUN)
        results, page = arena.Results.load("run"), Path("run/report.html").read_text("utf-8")
        assert (results.summaries()[0]["mine.py:mine"].worst.mean > 0.5) == (sign < 0)
        assert (len(results.to_frame()), "Partial" in page) == (20, False)
        if advice:
            assert advice in page
            assert "Left out: 10 games of earlier versions" in page
    assert len(results) == 30


def test_the_page_speaks_of_the_file_that_was_read_last(command, rng):
    for rows, noise in (300, 3), (200, 0):
        X = rng.normal(size=(rows, 2))
        np.savez("data.npz", X=X, y=X[:, 0] > noise * rng.normal(size=rows))
        command("run -a twin -l svm --data data.npz --jobs 1 --timeout inf --seeds 2 --out run")
    [summary] = arena.Results.load("run").summaries()
    assert "140 training rows" in summary.setting
    assert "210 training rows" not in Path("run/report.html").read_text("utf-8")


def test_a_library_on_pythonpath_plays_in_a_worker(learner, folder):
    Path("lib/kit").mkdir(parents=True)
    Path("lib/kit/__init__.py").write_text("from . import core\nfrom .core import Sign\n")
    Path("lib/kit/core.py").write_text(
        "import logging, threading\nLOG, LOCK = logging.getLogger('kit'), threading.Lock()\n"
        "import enum\nclass Wrap:\n    def __init__(self, f): self.f = f\n"
        "class Way(enum.Enum):\n    UP = Wrap(abs)\n"
        "class Sign:\n    def of(self):\n        with LOCK: return LOG and Way.UP.value.f(1)\n"
    )
    name = learner("sign = kit.Sign().of()", top="import kit")
    words = [sys.executable, "-m", "arena", "run", "-a", "twin", "-l", name, "--dim", "2"]
    subprocess.run(words, check=True, env=os.environ | {"PYTHONPATH": str(folder / "lib")})


def test_a_change_between_two_runs_that_share_no_game_is_found(learner):
    name = learner("sign = int(open('sign').read())")
    for sign, rates in ("1", [0.05]), ("-1", [0.1]), ("-1", [0.05, 0.1]):
        Path("sign").write_text(sign)
        scenarios = [arena.Scenario(dim=4, samples=200, eta=eta) for eta in rates]
        results = arena.tournament("twin", name, scenarios, 2, out="run")
    assert min(game.error for game in results) > 0.5


def test_an_edited_plugin_replaces_its_old_games_however_its_path_is_spelled(learner):
    worst(learner())
    assert worst("./" + learner("sign = -1")) > 0.5
    [summary] = arena.Results.load("run").summaries()
    assert [standing.learner for standing in summary.standings] == ["svm", "./mine.py:mine"]


def test_a_replaced_file_is_told_from_one_that_is_read_another_way(rng):
    def play(**options):
        arena.tournament("twin", "svm", arena.Scenario.from_file("t.npz", **options), 1, out="run")
        return len(arena.Results.load("run").summaries())

    np.savez("t.npz", X=rng.normal(size=(99, 3)), y=np.arange(99) % 2)
    assert (play(), play(drop=[0])) == (1, 2)
    np.savez("t.npz", X=rng.normal(size=(99, 3)), y=np.arange(99) % 2)
    assert play(drop=[1]) == 1
