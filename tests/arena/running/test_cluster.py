"""A real scheduler and workers on loopback, which start elsewhere and lack the user's files."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

import arena


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    dask = [sys.executable, "-m", "dask"]
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"]
    commands = [
        [*dask, "scheduler", *common, "--port", "0", "--dashboard-address", "127.0.0.1:0"],
        [*dask, "worker", *common, "--nworkers", "2", "--nthreads", "1"],
    ]
    parts = [subprocess.Popen(line, cwd=folder, start_new_session=True) for line in commands]
    try:
        file = folder / "scheduler.json"
        with distributed.Client(scheduler_file=file, set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for part in parts:
            os.killpg(part.pid, signal.SIGKILL)
            part.wait()


def is_cleared(client):
    def plugins(dask_worker=None, dask_scheduler=None):
        return [name for name in (dask_worker or dask_scheduler).plugins if "arena" in name]

    return not any([*client.run(plugins).values(), client.run_on_scheduler(plugins)])


def test_a_cluster_gives_the_same_games_and_gets_a_table_once(desk, client, table):
    Path("far.py").write_text(
        "import arena\n@arena.adversary\ndef far(view, rng):\n"
        "    from nearby import rows\n    return view.flip(rows(view))\n"
    )
    Path("nearby.py").write_text("def rows(view): return view.rows[::2]\n")

    class Local(arena.Learner):
        def fit(self, sample, rng):
            return arena.Halfspace(sample.y @ sample.X + rng.normal(size=sample.dim))

    def weigh_tasks(dask_scheduler):
        sizes = dask_scheduler.sizes = []

        class Tally(distributed.SchedulerPlugin):
            def update_graph(self, scheduler, *, keys, **others):
                sizes.extend(len(pickle.dumps(scheduler.tasks[key].run_spec)) for key in keys)

        dask_scheduler.add_plugin(Tally())

    client.run_on_scheduler(weigh_tasks)
    scenarios = desk.small, arena.Scenario.from_data(*table)
    field = ["far.py:far", "twin"], [Local(), "players.py:Slow", "sever"], scenarios, 3
    results = arena.tournament(*field, scheduler=client, out="run")
    assert os.getpid() not in desk.pids()
    assert desk.untimed(results) == desk.untimed(arena.tournament(*field))
    assert not results.failures
    sizes = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.sizes)
    assert 0 < max(sizes) < table[0].nbytes / 10
    assert is_cleared(client)
    assert not [topic for topic in client.get_events() if "arena" in topic]


def test_limits_hold_on_a_cluster(desk, client):
    learners = [f"players.py:Touchy(how={how!r})" for how in ("hang", "exit")]
    field = ["twin", "far-outliers"], learners, desk.small, 1
    results = arena.tournament(*field, scheduler=client.scheduler.address, timeout=1)
    assert [game.status for game in results] == ["ok", "timeout", "ok", "failed"]
    desk.until_gone(desk.pids())


def test_a_killed_client_loses_no_finished_game_and_leaves_nothing_behind(desk, client):
    attacks = (
        "-a",
        "twin",
        "-a",
        "wedge",
        "-a",
        "random-flips",
        "-a",
        "players.py:Unruly(how='hang')",
    )
    options = "-l", "svm", "--seeds", "1", "--out", "run"
    run = desk.start(*attacks, *options, "--scheduler", client.scheduler.address)
    games = Path("run/games.jsonl")
    desk.until(lambda: desk.pids() and games.read_text().count("\n") == 3)
    run.kill()
    run.communicate()
    desk.until_gone(desk.pids())
    desk.until(lambda: is_cleared(client))


def test_bad_input_on_a_worker_comes_back_as_it_is(desk, client):
    class Flat(arena.Distribution):
        def draw(self, m, dim, rng):
            return rng.random(m)

    with pytest.raises(arena.BadInput, match="must draw shape"):
        arena.tournament("twin", "svm", arena.Scenario(Flat()), 1, scheduler=client)


@pytest.mark.parametrize("everyone", [False, True])
def test_killing_dask_workers_costs_no_game(desk, client, everyone):
    client.wait_for_workers(2, timeout=60)
    workers = list(client.run(os.getpid).values())
    field, victims = ("twin", "players.py:Slow(seconds=0.02)", desk.small, 12), []

    def kill_once(record, total):
        if not victims:
            victims.extend(workers if everyone else [psutil.Process(desk.pids()[-1]).ppid()])
            for victim in victims:
                os.kill(victim, signal.SIGKILL)

    results = arena.tournament(*field, scheduler=client, on_game=kill_once, out="run")
    desk.until_gone(desk.pids())
    assert desk.untimed(results) == desk.untimed(arena.tournament(*field))
    assert len(arena.Results.load("run")) == 12
