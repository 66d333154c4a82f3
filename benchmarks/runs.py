"""Whole runs through the command line. Name parts to run only those; each needs a quiet machine."""

import json
import os
import random
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import distributed
import pandas as pd
import plain_script
import psutil
from timing import print_table

ARENA = [sys.executable, "-m", "arena", "run", "--first-seed", str(plain_script.SEEDS[0])]
# Starting a cluster changes this process's environment.
ENVIRONMENT = dict(os.environ)
OURS = ["logistic", "svm", "averaging"]
THEIRS = [
    "sklearn.linear_model:LogisticRegression(fit_intercept=False)",
    "sklearn.svm:LinearSVC(fit_intercept=False)",
    "averaging",
]
TINY = "-a", "random-flips", "-l", "averaging", "--samples", "40", "--dim", "3"


def grid(m, n, learners=OURS, seeds=10):
    players = [word for name in plain_script.ATTACKS for word in ("-a", name)]
    players += [word for name in learners for word in ("-l", name)]
    rates = ",".join(map(str, plain_script.RATES))
    return [*ARENA, *players, "--eta", rates, f"--samples={m}", f"--dim={n}", f"--seeds={seeds}"]


def timed(command):
    start = time.perf_counter()
    run = subprocess.run(command, check=True, capture_output=True, text=True, env=ENVIRONMENT)
    return time.perf_counter() - start, run.stdout


def in_turns(commands, repeats=3):
    """Each command's median time and what it printed. They alternate, so drift hits all alike."""
    runs = zip(*([timed(command) for command in commands] for _ in range(repeats)), strict=True)
    return [(statistics.median(seconds for seconds, _ in own), own[0][1]) for own in runs]


def peaks(command):
    """The time, and the most memory that the command's own process and its largest worker held."""
    start, most = time.perf_counter(), {}
    run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    family = [run]
    while run.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            family = family if len(family) > 4 else [run, *run.children()]
            for process in family:
                status = Path(f"/proc/{process.pid}/status").read_text()
                most[process.pid] = 1024 * int(status.split("VmHWM:")[1].split()[0])
        time.sleep(0.02)
    assert run.returncode == 0
    return time.perf_counter() - start, most.pop(run.pid), max(most.values())


@contextmanager
def cores(count):
    """Commands that start meanwhile see only this many."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every)[:count])
    yield
    os.sched_setaffinity(0, every)


@contextmanager
def cluster():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as started:
        yield started


def errors(printed):
    games = pd.DataFrame(map(json.loads, printed.splitlines()))
    games["learner"] = games.learner.replace(THEIRS, OURS)
    return games.set_index(["adversary", "learner", "eta", "seed"]).error.sort_index()


def script():
    def row(m, n, jobs):
        plain = [sys.executable, plain_script.__file__, str(m), str(n), str(jobs)]
        with cores(jobs):
            (ours, a), (theirs, b) = in_turns([[*grid(m, n), "--json"], plain])
        gaps = errors(a).groupby(level=[0, 1, 2]).mean() - errors(b).groupby(level=[0, 1, 2]).mean()
        times = f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}"
        return f"{m:,} × {n}", jobs, *times, f"{gaps.abs().mean():.4f}"

    head = ["Sample", "Cores", "`arena run`", "The script", "Ratio", "Mean gap in error"]
    print_table(head, (row(*size, jobs) for size in [(20_000, 50), (2_000, 20)] for jobs in (2, 1)))
    ours, theirs = (errors(timed([*grid(20_000, 50, L), "--json"])[1]) for L in (OURS, THEIRS))
    gaps = (ours - theirs).abs()
    print(f"On the same samples: mean gap {gaps.mean():.5f}, largest {gaps.max():.5f}")


def jobs():
    def halves(command, seeds):
        """What the machine gives two commands that share nothing, which no runner can beat."""
        firsts = (plain_script.SEEDS[0] + half * seeds // 2 for half in range(2))
        lines = [
            [*command, "--jobs=1", f"--first-seed={k}", f"--seeds={seeds // 2}"] for k in firsts
        ]
        return ["sh", "-c", " & ".join(map(shlex.join, lines)) + "; wait"]

    runs = {"Fixed attacks": (grid(20_000, 50), 100), "The default players": (ARENA, 10)}
    with cores(2), cluster() as started:
        ways = {"`--jobs 1`": ["--jobs=1"], "`--jobs 2`": ["--jobs=2"]}
        ways["Dask, two workers"] = ["--scheduler", started.scheduler_address]
        for name, (command, seeds) in runs.items():
            lines = [[*command, f"--seeds={seeds}", *way] for way in ways.values()]
            found = in_turns([*lines, halves(command, seeds)], repeats=2)
            assert len({table for _, table in found[:3]}) == 1
            rows = zip([*ways, "Two separate halves"], found, strict=True)
            figures = ([way, f"{s:.1f} s", f"{found[0][0] / s:.2f}"] for way, (s, _) in rows)
            print_table([name, "Time", "Speed-up"], figures)


def many():
    def row(games):
        with tempfile.TemporaryDirectory() as folder:
            command = [*ARENA, *TINY, "--seeds", str(games), "--out", folder]
            (seconds, own, worker), resumed = peaks(command), timed(command)[0]
        memory = f"{own / 2**20:.0f} MiB", f"{worker / 2**20:.0f} MiB"
        return f"{games:,}", f"{seconds:.1f} s", *memory, f"{resumed:.1f} s"

    head = ["Games", "Time", "Peak memory", "Of a worker", "Resuming"]
    print_table(head, map(row, (10_000, 30_000, 100_000)))


def large():
    def row(attack):
        sizes = "--samples", "10000000", "--dim", "50", "--seeds", "1"
        _, own, worker = peaks([*ARENA, "-a", attack, "-l", "kls-uniform", *sizes])
        return f"`{attack}`", f"{(own + worker) / 4e9:.2f}"

    attacks = "mean-pull", "twin", "boundary-flips"
    print_table(["Attack", "Peak over the sample's size"], map(row, attacks))


def rounds():
    def row(attack):
        command = [
            *ARENA,
            "-a",
            attack,
            "-l",
            "perceptron",
            "--dim",
            "20",
            "--seeds",
            "1",
            "--json",
        ]
        runs = (
            timed([*command, f"--samples={r}", f"--rounds={r}"]) for r in (1000, 10_000, 40_000)
        )
        return f"`{attack}`", *(f"{json.loads(line)['seconds']:.2f} s" for _, line in runs)

    print_table(["Attack", "1,000 rounds", "10,000", "40,000"], map(row, ("mean-pull", "chaser")))


def kills():
    command, chance = grid(20_000, 50, seeds=60), random.Random()
    unbroken = timed(command)[1]

    def after_kills(options, kill):
        with tempfile.TemporaryDirectory() as folder:
            line, hits = [*command, *options, "--out", folder], 0
            for _ in range(20):
                hits += kill(line)
            table = timed(line)[1]
            lines = len(Path(folder, "games.jsonl").read_text().splitlines())
        return hits, f"{lines:,}", "the same" if table == unbroken else "DIFFERENT"

    def the_run(line):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run = subprocess.Popen(line, start_new_session=True, **quiet)
        time.sleep(chance.uniform(0.1, 1.8))
        os.killpg(run.pid, chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        return run.wait() != 0

    def a_dask_worker():
        with cluster() as started, tempfile.TemporaryDirectory() as folder:
            line = [*command, "--scheduler", started.scheduler_address, "--out", folder]
            run = subprocess.Popen(
                line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            )
            for hit in range(3):
                time.sleep(chance.uniform(2.5, 4))
                assert run.poll() is None
                os.kill(started.workers[hit % 2].pid, signal.SIGKILL)
            table = run.communicate()[0]
            lines = len(Path(folder, "games.jsonl").read_text().splitlines())
        return 3, f"{lines:,}", "the same" if table == unbroken else "DIFFERENT"

    rows = [("The run", *after_kills([], the_run)), ("A Dask worker", *a_dask_worker())]
    print_table(["Killed", "Times", "Records of 3,600", "Table"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (script, jobs, many, large, rounds, kills)}
    for name in sys.argv[1:] or parts:
        parts[name]()
