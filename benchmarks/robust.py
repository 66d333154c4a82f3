"""The learner `robust`: its errors, time and memory.

Name one of floor, variants, time and memory; or enron or aimed, with the folder of the real data.
"""

import os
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
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits
from timing import print_table, seconds

import arena
from learners import RobustLinearClassifier
from learners.robust.method import SUBSAMPLE
from learners.robust.sampling import draw, keyed

SEEDS = range(800, 803)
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
    games = arena.tournament("standard", "robust", scenario, seeds, jobs=os.cpu_count())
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
        print(f"No noise, {learner}: {clean_error(learner, GAUSSIAN, range(800, 810)):.4f}")
    print_table(["η", "Floor", "Other attacks", "`auto`"], map(row, [0.02, 0.05, 0.1, 0.2]))


def variants():
    def row(change):
        errors = worst(attrs.evolve(GAUSSIAN, **change), SEEDS[:1])
        return ", ".join(f"`{key}={x!r}`" for key, x in change.items()), *(
            f"{e:.3f}" for e in errors
        )

    print_table(["Change", "Other attacks", "`auto`"], map(row, VARIANTS))


def enron(folder):
    data = loadmat(Path(folder, "enron", "clean.mat"))

    def error(seed, poison=None):
        X, y = data["X_train"], data["y_train"].ravel()
        if poison is not None:
            X, y = sparse.vstack([X, poison["X_attack"]]), np.append(y, poison["y_attack"])
        model = RobustLinearClassifier(random_state=seed).fit(X, y)
        return 1 - model.score(data["X_test"], data["y_test"].ravel())

    def rows():
        groups = {"none": [error(seed) for seed in range(800, 810)]}
        for seed, path in enumerate(sorted(Path(folder, "enron", "attacks").iterdir()), 800):
            rate = f"{int(path.name[:2]) / 10:g}%"
            groups.setdefault(rate, []).append(error(seed, loadmat(path)))
        for rate, errors in groups.items():
            yield rate, len(errors), f"{statistics.median(errors):.1%}", f"{max(errors):.1%}"

    print_table(["Poison", "Fits", "Median", "Worst"], rows())


def aimed(folder):
    """Attacks on a robust learner's own steps: its units, its filters and its subsamples."""
    data = loadmat(Path(folder, "enron", "clean.mat"))
    X, y = sparse.csr_array(data["X_train"], dtype=float), data["y_train"].ravel()

    def played(attack, scenario):
        games = arena.tournament(attack, ["robust", "logistic"], scenario, SEEDS).to_frame()
        means = games.groupby("learner")[["error", "clean_error"]].mean()
        return scenario.eta, means.clean_error["logistic"], *means.error[["robust", "logistic"]]

    def fitted(eta, clean, poisoned, test):
        plain = make_pipeline(StandardScaler(with_mean=False), LogisticRegression(max_iter=1000))
        fits = (plain, clean), (RobustLinearClassifier(), poisoned), (plain, poisoned)
        return eta, *(1 - model.fit(*rows).score(*test) for model, rows in fits)

    def two_scales(count):
        rows = np.outer([1e30, *[1e-20] * (count - 1)], (X != 0).mean(axis=0) < 0.3)
        poisoned = sparse.vstack([X, sparse.csr_array(rows)]), np.append(y, np.ones(count))
        return fitted(count / len(y), (X, y), poisoned, (data["X_test"], data["y_test"].ravel()))

    def foreseen():
        """Huge rows at places that the default seed draws from the clean table."""
        Z = np.random.default_rng(800).standard_normal((120_000, 30))
        labels, poisoned = Z[:, :3].sum(axis=1) > 0, Z[:100_000].copy()
        rng = np.random.default_rng(np.random.RandomState(0).randint(2**31 - 1))
        places = draw(np.ones(100_000), SUBSAMPLE, keyed(rng, poisoned, labels[:100_000]))[:500]
        poisoned[places, :3] *= -1e9
        train, test = labels[:100_000], (Z[100_000:], labels[100_000:])
        return fitted(0.005, (Z[:100_000], train), (poisoned, train), test)

    spambase = arena.Scenario.from_file(Path(folder, "spambase.data"), "spam_nonspam", exact=True)
    offset = partial(arena.Scenario, dim=30, samples=6000, exact=True)
    inside = "mean-pull(depth=1.1, reach=0.03, spread=1, positive={})".format
    cases = {
        "`scale-implosion` on spambase": played("scale-implosion", spambase),
        "1e30 and specks in Enron's rare columns, 4 rows": two_scales(4),
        "The same, 120 rows": two_scales(120),
        **{
            f"Rows inside the small class, `offset={shift}`": max(
                (played(inside(label), offset(offset=shift, eta=eta)) for label in (0, 1)),
                key=lambda figures: figures[2],
            )
            for shift, eta in [(1.1, 0.05), (0.67, 0.1)]
        },
        "`false-cluster`, 21% positives": played("false-cluster", offset(offset=0.8, eta=0.1)),
        "Huge rows where the default seed draws": foreseen(),
    }
    rows = ((name, *(f"{100 * x:.1f}" for x in figures)) for name, figures in cases.items())
    print_table(["Attack", "Poison, %", "Clean logistic", "`robust`", "Logistic"], rows)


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
    parts = {part.__name__: part for part in (floor, variants, enron, aimed, time, memory)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
