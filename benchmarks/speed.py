"""Start-up, and the engine's own cost."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import print_table, seconds

import arena


class Flip(arena.Adversary):
    def attack(self, view, rng):
        return view.flip(view.rows)


class Inject(arena.Adversary):
    def attack(self, view, rng):
        return view.inject(np.ones((view.budget, view.sample.dim)), np.ones(view.budget))


class Mean(arena.Learner):
    def fit(self, sample, rng):
        return arena.Halfspace(sample.y @ sample.X)


def command(*arguments):
    line = [Path(sys.executable).with_name("arena"), *arguments]
    return seconds(partial(subprocess.run, line, check=True, capture_output=True), repeats=15)


def engine():
    yield "`arena --help`", f"{command('--help'):.3f} s"
    yield "`arena run`", f"{command('run'):.1f} s"
    yield "`arena run --data breast-cancer`", f"{command('run', '--data', 'breast-cancer'):.1f} s"
    small = arena.Scenario(dim=5, samples=100, eta=0.1)
    for adversary in (Flip(), Inject()):
        cost = seconds(partial(arena.play, adversary, Mean(), small), repeats=2000)
        yield f"a small game through `play`, {type(adversary).__name__}", f"{1000 * cost:.2f} ms"
    cost = seconds(partial(arena.tournament, Inject(), Mean(), small, seeds=1000)) / 1000
    yield "a small game through `tournament`, Inject", f"{1000 * cost:.2f} ms"
    cube = arena.Scenario("cube", dim=5, samples=100, eta=0.1)
    cost = seconds(partial(arena.play, Inject(), Mean(), cube), repeats=200)
    yield "the same through `play` on `cube`, scored on 100,000 examples", f"{1000 * cost:.1f} ms"


if __name__ == "__main__":
    print_table(["What", "Time"], engine())
