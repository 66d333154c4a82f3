"""The optimising attacks on scikit-learn's linear classifiers. With `time`, only their speed."""

import statistics
import sys
import time
from functools import partial

from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from timing import print_table, seconds

import arena

VICTIMS = [LogisticRegression(), LinearSVC()]
ATTACKS = ["gradient", "kkt", "min-max", "mean-pull"]
SEEDS = range(1000, 1100)


def boxed(eta=0.05, m=2000, n=20):
    return arena.Scenario(dim=n, samples=m, eta=eta, box=2, exact=True)


def errors(attack):
    yield f"`{attack}`"
    for victim in VICTIMS:
        for eta in (0.05, 0.1):
            games = arena.tournament(
                attack, victim, boxed(eta), SEEDS[: 100 if attack == "gradient" else 20]
            )
            yield f"{statistics.fmean(game.error for game in games):.3f}"


def times(attack):
    yield f"`{attack}`"
    for victim in VICTIMS:
        for scenario in (boxed(), boxed(m=20_000, n=50)):
            game = partial(arena.play, attack, victim, scenario)
            yield f"{seconds(game, patience=1, clock=time.process_time):.2f} s"


if __name__ == "__main__":
    if "time" not in sys.argv:
        heads = [f"{name}, η = {eta}" for name in ("logistic", "SVM") for eta in (0.05, 0.1)]
        print_table(["Attack", *heads], map(errors, ATTACKS))
    sizes = "2,000 × 20", "20,000 × 50"
    heads = [f"{name}, {size}" for name in ("logistic", "SVM") for size in sizes]
    print_table(["Attack", *heads], map(times, ATTACKS[:1]))
