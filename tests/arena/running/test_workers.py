import os
import platform
import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.workers import pool
from arena.workers.dealer import Dealer

SCRIPT = """
import warnings
import numpy as np, sklearn, arena
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
import kit.helper
from kit import helper

helper.SHIFT, helper.Pushed.push = 7.0, 5.0
sklearn.set_config(transform_output="pandas")
warnings.filterwarnings("error", "careful")

class Shifted(arena.Learner):
    def fit(self, sample, rng):
        return arena.Halfspace(sample.y @ sample.X + kit.helper.shift() * helper.scale())

@arena.learner
def wary(sample, rng):
    warnings.warn("careful")

by_name = make_column_transformer(("passthrough", ["x0", "x1"]))
model = make_pipeline(StandardScaler(), by_name, LogisticRegression())
learners = [Shifted(), wary, model, helper.Pushed()]
field = ["twin", "auto(fits=10)"], learners, arena.Scenario(dim=3, samples=99), 2
runs = [arena.tournament(*field, jobs) for jobs in (1, 2)]
one, two = ([(g.id, g.error, g.message, g.replay) for g in run] for run in runs)
assert one == two
print(*(error is not None for _, error, *_ in two[:8]))
"""
HELPER = """
import functools, threading, arena
SHIFT, LOCK, UNSET = 0.0, threading.Lock(), object()
def shift(given=UNSET):
    with LOCK:
        return SHIFT if given is UNSET else given
class Pushed(arena.Learner):
    push = 0.0
    def fit(self, sample, rng):
        return arena.Halfspace(sample.y @ sample.X + self.push * globals()["scale"]())
@functools.cache
def scale():
    return 3
"""


def test_a_script_with_no_guard_gets_the_same_games_from_workers(desk):
    Path("script.py").write_text(SCRIPT)
    Path("kit").mkdir()
    Path("kit/helper.py").write_text(HELPER)
    run = subprocess.run([sys.executable, "-c", "import script"], capture_output=True, text=True)
    assert run.stdout == "True True False False True True True True\n", run.stderr


def test_a_notebooks_player_and_a_file_that_holds_a_lock_play_in_workers(desk, people):
    Path("locked.py").write_text(
        "import threading, arena\nLOCK = threading.Lock()\n@arena.learner\n"
        "def mean(sample, rng):\n    with LOCK: return arena.Halfspace(sample.y @ sample.X)"
    )
    cell = (
        "class Flip(arena.Adversary):\n  def attack(self, view, rng): return view.flip(view.rows)"
    )
    exec(cell, notebook := {"arena": arena, "__name__": "__main__"})
    table = arena.Scenario.from_data(people.drop(columns="outcome"), people.outcome)
    field = [notebook["Flip"](), "chaser"], ["locked.py:mean", "robust"], [desk.small, table], 2
    here, there = arena.tournament(*field), arena.tournament(*field, jobs=2)
    assert desk.untimed(here) == desk.untimed(there)
    assert not there.failures


def test_a_file_named_like_one_of_pythons_does_not_stop_a_worker(desk):
    Path("queue.py").write_text("raise ImportError")
    assert not arena.tournament("twin", "svm", desk.small, 1, timeout=60).failures


def test_what_cannot_be_sent_is_refused_and_leaves_no_worker(desk):
    rows = (row for row in range(3))

    @arena.learner
    def lazy(sample, rng):
        return next(rows)

    before = psutil.Process().children()
    with pytest.raises(arena.BadInput, match=r"cannot be sent to a worker.*generator"):
        arena.tournament("twin", lazy, desk.small, 1, timeout=60)
    new = set(psutil.Process().children()) - set(before)
    assert all("resource_tracker" in " ".join(process.cmdline()) for process in new)


def test_a_misbehaving_learner_costs_only_its_own_game(desk):
    causes = {
        "hang": "longer than the limit of 2 s",
        "exit": "exited with status 3",
        "crash": "killed by SIGSEGV",
        "kill": "killed by SIGKILL",
        "interrupt": "KeyboardInterrupt",
        "mumble": "Mumble",
        "allocate": "MemoryError",
    }
    learners = [f"players.py:Touchy(how={how!r})" for how in causes]
    results = arena.tournament(["far-outliers", "twin"], learners, desk.small, 1, 2, timeout=2)
    assert [game.status for game in results[::2]] == ["timeout"] + 6 * ["failed"]
    mean = arena.play("twin", "averaging", desk.small)
    for lost, kept, cause in zip(results[::2], results[1::2], causes.values(), strict=True):
        assert (lost.culprit, cause in lost.message) == ("learner", True)
        assert (lost.clean_error, kept.error) == pytest.approx((mean.clean_error, mean.error))
    assert {standing.worst.mean for standing in results.summaries()[0].standings} == {1}
    # Only a signal that anyone could have sent earns a second try.
    assert [len(desk.calls(how)) for how in causes] == [1, 1, 1, 2, 1, 1, 1]
    desk.until_gone(desk.pids())


def test_the_player_that_was_to_move_is_blamed(desk):
    attacks = ["players.py:Unruly(how='exit')", "auto(fits=20)"]
    own, rehearsed = results = arena.tournament(
        attacks, "players.py:Touchy(how='exit')", desk.small, 1, timeout=60
    )
    assert (own.culprit, rehearsed.culprit) == ("adversary", "learner")
    assert ["view.fit" in game.message for game in results] == [False, True]
    assert results.summaries()[0].standings[0].worst is None


def test_a_time_out_is_blamed_on_the_player_that_used_the_time(desk):
    @arena.adversary
    def dawdle(view, rng):
        import time

        time.sleep(0.7)
        return view.inject(100 + view.sample.X[view.rows], view.sample.y[view.rows])

    [game] = arena.tournament(dawdle, "players.py:Touchy(how='hang')", desk.small, 1, timeout=1)
    assert (game.status, game.culprit, game.seconds) == ("timeout", "adversary", 1)


def test_a_clean_run_that_kills_its_worker_is_tried_once_for_all_its_games(desk):
    learners = ["players.py:Touchy(how='exit', always=True)", "svm"]
    results = arena.tournament(["twin", "mean-pull", "wedge"], learners, desk.small, 1, timeout=60)
    assert [game.status for game in results] == 3 * ["failed"] + 3 * ["ok"]
    assert desk.calls() == ["exit"]


def test_a_worker_that_takes_the_last_of_the_memory_is_stopped(desk, monkeypatch):
    machine = SimpleNamespace(total=10**10, available=10**8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    field = ["far-outliers", "twin"], "players.py:Touchy(how='hoard')", desk.small, 1
    results = arena.tournament(*field, timeout=60)
    assert [game.message for game in results] == ["It ran out of memory.", None]


def test_a_worker_that_is_killed_from_outside_costs_no_game(desk):
    field = "twin", "players.py:Slow(seconds=0.05)", desk.small, 3

    def kill_in_the_second_game():
        desk.until(lambda: len(desk.pids()) >= 4)
        os.kill(desk.pids()[-1], signal.SIGKILL)

    threading.Thread(target=kill_in_the_second_game).start()
    results = arena.tournament(*field, timeout=60)
    assert len(set(desk.pids())) == 2
    assert desk.untimed(results) == desk.untimed(arena.tournament(*field))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_the_command(desk, ending):
    learner = "players.py:Touchy(how='hang')"
    run = desk.start("-a", "twin", "-a", "far-outliers", "-l", learner, "--jobs", "2", "--out", "o")
    desk.until(lambda: len(desk.pids()) == 4)
    family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
    run.send_signal(ending)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    desk.until_gone(family + desk.pids())
    assert [game.adversary for game in arena.Results.load("o")] == ["twin", "twin"]


def test_more_workers_join_only_a_run_that_proves_long(desk, monkeypatch):
    monkeypatch.setattr(pool, "cpu_count", lambda: 2)
    for long_run, workers in (1e9, 1), (0, 2):
        monkeypatch.setattr(pool, "LONG_RUN", long_run)
        Path("calls").write_text("")
        seconds = 0.05 * (workers - 1)
        arena.tournament("twin", f"players.py:Slow(seconds={seconds})", desk.small, 20, None)
        assert len(set(desk.pids())) == workers


@given(st.integers(1, 300), st.integers(1, 40), st.lists(st.integers(0, 5), min_size=1))
def test_each_item_is_dealt_once_and_quick_groups_stay_whole(count, size, turns):
    dealer, takers = Dealer(range(count), lambda item: item // size, 1e9, wait=1e9), {}
    for worker in [*turns, *range(6)] * count:
        for item in dealer.deal(worker):
            assert item not in takers
            takers[item] = worker
    assert (dealer.empty, len(takers)) == (True, count)
    assert all(takers[item] == takers[item // size * size] for item in takers)


def test_a_slow_group_is_shared():
    dealer = Dealer(range(9), lambda item: 0, 0, wait=0)
    assert (dealer.deal("first"), dealer.deal("second")) == ([0], [5])


def test_a_library_that_a_game_is_first_to_load_has_one_thread_too():
    code = """
import arena, threadpoolctl
@arena.learner
def late(sample, rng):
    import scipy.linalg
    print(max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
    return arena.Halfspace(sample.y @ sample.X)
arena.play("random-flips", late, arena.Scenario(dim=2, samples=9))
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"1\n1\n"


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_a_worker_reuses_memory_under_the_setting_of_a_dask_nanny(desk, monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    Path("churn.py").write_text(
        "import resource, numpy as np, arena\n@arena.learner\ndef churn(sample, rng):\n"
        "  before = resource.getrusage(0).ru_minflt\n  for _ in range(100): np.ones(2**17)\n"
        "  return arena.Halfspace(sample.X[0], note=str(resource.getrusage(0).ru_minflt - before))"
    )
    [game] = arena.tournament("twin", "churn.py:churn", desk.small, 1, timeout=60)
    assert int(game.message) < 1000
