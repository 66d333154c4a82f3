"""Each command on a small and a large input, beside the call that does the same in Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_table, seconds

import arena
from arena import Results, Scenario

ATTACKS, LEARNERS = ["mean-pull", "twin"], ["logistic", "kls-uniform"]
PLAYERS = "-a mean-pull -a twin -l logistic -l kls-uniform"


def table(name, m, n):
    rng = np.random.default_rng(500)
    frame = pd.DataFrame(rng.normal(size=(m, n)).round(4)).add_prefix("x")
    frame["label"] = np.where(frame.x0 - frame.x1 + rng.normal(0, 0.3, m) > 0, "yes", "no")
    frame.to_csv(name, index=False)


def command(words):
    shutil.rmtree("scratch", ignore_errors=True)
    line = [Path(sys.executable).with_name("arena"), *words.split()]
    subprocess.run(line, check=True, capture_output=True)


def pairs(size, m, n):
    """What is timed, the command's words, and the call."""
    scenario, shape = Scenario(dim=n, samples=m), f"--dim {n} --samples {m}"
    table(file := f"{size}.csv", m, n)
    record = arena.tournament(ATTACKS, LEARNERS, scenario, out=size)[0]
    run = partial(arena.tournament, ATTACKS, LEARNERS)
    yield "run", f"run {PLAYERS} {shape}", partial(run, scenario, jobs=1)
    yield "run --data", f"run {PLAYERS} --data {file}", lambda: run(Scenario.from_file(file))
    yield "run, resumed", f"run {PLAYERS} {shape} --out {size}", partial(run, scenario, out=size)
    stress = partial(arena.stress, "logistic", scenario, adversaries="quick")
    yield "stress", f"stress logistic -a quick {shape}", stress
    yield "fit", f"fit --data {file} --out scratch", partial(arena.fit, file)
    yield "report", f"report {size}", lambda: Results.load(size).to_html()
    yield "replay", f"replay {size} {record.id}", partial(arena.replay, record)


def timed(work):
    return f"{seconds(work, repeats=5, patience=2):.2f}"


def on_inputs():
    for small, large in zip(pairs("small", 500, 10), pairs("large", 50_000, 50), strict=True):
        works = [
            work for _, words, call in (small, large) for work in (partial(command, words), call)
        ]
        yield f"`{small[0]}`", *map(timed, works)


def alone():
    for words in "--help", "list", "new adversary scratch --package", "check mean-pull", "run":
        yield f"`arena {words}`", timed(partial(command, words))


def small_games():
    @arena.adversary
    def flip(view, rng):
        return view.flip(view.rows)

    @arena.learner
    def mean(sample, rng):
        return arena.Halfspace(sample.y @ sample.X)

    for distribution in "gaussian", "cube":
        scenario = Scenario(distribution, dim=5, samples=100, eta=0.1)
        one = seconds(partial(arena.play, flip, mean, scenario), repeats=500)
        many = seconds(partial(arena.tournament, flip, mean, scenario, 300)) / 300
        yield f"`{distribution}`", f"{1000 * one:.2f}", f"{1000 * many:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        head = "Seconds", "500 × 10, command", "Python", "50,000 × 50, command", "Python"
        print_table(head, on_inputs())
        print_table(["Command", "Seconds"], alone())
        print_table(["A game of 100 × 5, ms", "`play`", "`tournament`"], small_games())
