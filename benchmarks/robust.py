"""The learner `robust`: its errors, time and memory.

Name one of floor, variants, time and memory; or tables or enron, with the folder of the real data.
"""

import statistics
import sys
import tracemalloc
from functools import partial
from pathlib import Path
from timeit import timeit

import attrs
import numpy as np
from scipy import sparse
from scipy.io import loadmat
from scipy.special import expit
from search import TABLES
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits
from timing import print_table, seconds

import arena
from learners import RobustLinearClassifier

SEEDS = range(400, 403)
GAUSSIAN = arena.Scenario(dim=50, samples=20_000, eta=0.05, exact=True)
VARIANTS = [
    {"noise": "nasty"},
    {"noise": "label"},
    {"offset": 0.5},
    {"distribution": "ill-conditioned"},
    *({"distribution": name, "target": "sparse"} for name in ("laplace", "cube", "exponential")),
    {"dim": 200, "samples": 40_000},
]
SHAPES = [(20_000, 50), (1_000_000, 100), (50_000, 768)]
TIMED_ATTACKS = ["mean-pull", "quiet-cluster", "twin"]


def worst(scenario, seeds):
    """The largest mean error under any attack but `auto`, and the mean under `auto`."""
    games = arena.tournament("standard", "robust", scenario, seeds)
    assert not games.failures, games.table()
    means = {name: e.mean for name, e in games.summaries()[0]["robust"].attacks.items() if e}
    searched = means.pop("auto")
    return max(means.values()), searched


def clean_error(learner, scenario, seeds):
    games = arena.tournament("random-flips", learner, attrs.evolve(scenario, eta=0), seeds)
    return statistics.fmean(game.error for game in games)


def floor():
    def row(eta):
        least = eta / (2 * (1 - eta))
        errors = least, *worst(attrs.evolve(GAUSSIAN, eta=eta), SEEDS)
        return eta, *(f"{error:.4f}" for error in errors)

    for learner in ("robust", "logistic"):
        print(f"No noise, {learner}: {clean_error(learner, GAUSSIAN, range(400, 410)):.4f}")
    print_table(["η", "Floor", "Other attacks", "`auto`"], map(row, [0.02, 0.05, 0.1, 0.2]))


def variants():
    def row(change):
        errors = worst(attrs.evolve(GAUSSIAN, **change), SEEDS[:1])
        return ", ".join(f"`{key}={x!r}`" for key, x in change.items()), *(
            f"{e:.3f}" for e in errors
        )

    print_table(["Change", "Other attacks", "`auto`"], map(row, VARIANTS))


def tables(folder):
    """Points of error above clean logistic regression's on the same splits."""
    scenarios = {
        file: arena.Scenario.from_file(Path(folder, file), **how) for file, how in TABLES.items()
    }
    scenarios["breast-cancer"] = arena.Scenario.from_file("breast-cancer")

    def excesses(scenario):
        seeds, many = SEEDS[: 1 if scenario.samples > 3000 else 3], range(400, 420)
        yield clean_error("robust", scenario, many) - clean_error("logistic", scenario, many)
        baseline = clean_error("logistic", scenario, seeds)
        for eta in (0.05, 0.1):
            others, searched = worst(attrs.evolve(scenario, eta=eta), seeds)
            yield from (others - baseline, max(others, searched) - baseline)

    def rows():
        found = []
        for name, scenario in scenarios.items():
            found.append(list(excesses(scenario)))
            yield Path(name).stem, *(f"{100 * x:.1f}" for x in found[-1])
        yield "Mean", *(f"{100 * x:.1f}" for x in np.mean(found, axis=0))

    attacked = [f"η = {eta}, {how}" for eta in (0.05, 0.1) for how in ("without `auto`", "all")]
    print_table(["Table", "No noise", *attacked], rows())


def enron(folder):
    data = loadmat(Path(folder, "enron", "clean.mat"))

    def error(seed, poison=None):
        X, y = data["X_train"], data["y_train"].ravel()
        if poison is not None:
            X, y = sparse.vstack([X, poison["X_attack"]]), np.append(y, poison["y_attack"])
        model = RobustLinearClassifier(random_state=seed).fit(X, y)
        return 1 - model.score(data["X_test"], data["y_test"].ravel())

    def rows():
        groups = {"none": [error(seed) for seed in range(400, 410)]}
        for seed, path in enumerate(sorted(Path(folder, "enron", "attacks").iterdir()), 200):
            rate = f"{int(path.name[:2]) / 10:g}%"
            groups.setdefault(rate, []).append(error(seed, loadmat(path)))
        for rate, errors in groups.items():
            yield rate, len(errors), f"{statistics.median(errors):.1%}", f"{max(errors):.1%}"

    print_table(["Poison", "Fits", "Median", "Worst"], rows())


def sever(X, y, eta):
    """Four rounds on scikit-learn, with the quickest way to the top direction for the width."""
    for _ in range(4):
        w = LogisticRegression(fit_intercept=False).fit(X, y).coef_[0]
        slopes, kept = expit(-y * (X @ w)), np.ones(len(y), dtype=bool)
        for rows in (np.flatnonzero(y == label) for label in (-1, 1)):
            G = X[rows] * slopes[rows, None]
            G -= G.mean(axis=0)
            if X.shape[1] > 256:
                top = randomized_svd(G, 1, n_oversamples=4, n_iter=2, random_state=0)[2][0]
            else:
                top = np.linalg.eigh(G.T @ G)[1][:, -1]
            kept[rows[np.argsort(-np.abs(G @ top))[: int(eta * len(y) / 2)]]] = False
        X, y = X[kept], y[kept]
    return LogisticRegression(fit_intercept=False).fit(X, y)


def poisoned(m, n, attack):
    sample = arena.Oracle(arena.Scenario(dim=n, samples=m), attack, seed=200).draw(m)
    return sample.X, sample.y


def time():
    def row(shape):
        fits = (
            RobustLinearClassifier(fit_intercept=False).fit,
            partial(sever, eta=0.05),
            LogisticRegression(fit_intercept=False).fit,
        )
        times = []
        for attack in TIMED_ATTACKS:
            X, y = poisoned(*shape, attack)
            once = X.size > 10**7
            clock = partial(timeit, number=1) if once else partial(seconds, repeats=15)
            times.append([clock(partial(fit, X, y)) for fit in fits])
        ours, theirs, plain = np.mean(times, axis=0)
        ratios = ", ".join(f"{a / b:.2f}" for a, b, _ in times)
        figures = (f"{x:.3g}" for x in (ours, theirs, plain, ours / theirs))
        return "{:,} × {}".format(*shape), *figures, ratios

    with threadpool_limits(1):
        head = "Sample", "`robust`, s", "SEVER, s", "Logistic, s", "Ratio", "By attack"
        print_table(head, map(row, SHAPES))


def memory():
    X, y = poisoned(1_000_000, 100, "quiet-cluster")
    for rows in (X, X.astype(np.float32)):
        tracemalloc.start()
        RobustLinearClassifier().fit(rows, y)
        print(f"{rows.dtype}: {tracemalloc.get_traced_memory()[1] / rows.nbytes:.2f} of its size")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (floor, variants, tables, enron, time, memory)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
