"""How each learner's time grows with m and n, and kls-uniform against one XᵀX product."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
from timing import print_table, seconds

import arena
from arena.players.registry import as_learner, installed

ATTACK = "mean-pull(reach=3, spread=1)"
M, N, ETA = 20_000, 50, 0.05


def poisoned(m, n, eta, attack=ATTACK):
    return arena.Oracle(arena.Scenario(dim=n, samples=m, eta=eta), attack, seed=100).draw(m)


def fit_time(name, sample):
    learner = as_learner(name)
    try:
        return seconds(lambda: learner.fit(sample, np.random.default_rng(0)), repeats=5, patience=1)
    except arena.Inapplicable:
        return np.nan


def against_one_product(attack):
    sample = poisoned(1_000_000, 100, 0.05, attack)
    yield f"`{attack}`"
    for threads in (1, 2):
        with threadpool_limits(threads):
            product = seconds(partial(np.matmul, sample.X.T, sample.X))
            yield f"{fit_time('kls-uniform', sample) / product:.1f}"


def growth():
    samples = poisoned(M, N, ETA), poisoned(10 * M, N, ETA), poisoned(M, 10 * N, ETA)
    for name in installed("learner"):
        usual, taller, wider = (fit_time(name, sample) for sample in samples)
        ratios = (f"{time / usual:.0f}".replace("nan", "refused") for time in (taller, wider))
        yield f"`{name}`", f"{1000 * usual:.1f}", *ratios


if __name__ == "__main__":
    attacks = ["mean-pull", ATTACK, "variance-inflation(directions=8, reach=8, depth=1, spread=1)"]
    print_table(["Attack", "One thread", "Two threads"], map(against_one_product, attacks))
    with threadpool_limits(1):
        print_table(["Learner", "ms", "× at 10m", "× at 10n"], growth())
