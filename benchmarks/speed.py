"""Start-up, the engine's own cost, and the baselines against scikit-learn on one thread."""

import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from timing import print_table, seconds

import arena
import learners

ONE_PASS = {"max_iter": 1, "tol": None, "shuffle": False, "average": True}
PERCEPTRON = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1}
PEERS = [
    (learners.Logistic(), LogisticRegression),
    (learners.SVM(), LinearSVC),
    (learners.Perceptron(), partial(SGDClassifier, **PERCEPTRON, **ONE_PASS)),
]
SIZES = [(1_000, 10, 0), (30_000, 40, 0), (30_000, 40, 0.5), (300_000, 80, 0), (10_000, 500, 0)]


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


def speed_ups(m, n, offset):
    scenario = arena.Scenario(dim=n, samples=m, offset=offset)
    attacks = ("twin", "mean-pull", "far-outliers")
    samples = [arena.Oracle(scenario, attack, seed=100).draw(m) for attack in attacks]
    yield f"{m:,} × {n}" + ", off the origin" * bool(offset)
    for ours, peer in PEERS:
        model = make_pipeline(StandardScaler(), peer()) if offset else peer(fit_intercept=False)
        theirs = sum(seconds(partial(model.fit, sample.X, sample.y)) for sample in samples)
        yield f"{theirs / sum(seconds(partial(ours.fit, sample, None)) for sample in samples):.1f}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table(["What", "Time"], engine())
    with threadpool_limits(1):
        print_table(["Sample", "logistic", "svm", "perceptron"], (speed_ups(*s) for s in SIZES))
