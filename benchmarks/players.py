"""The time of every learner, adversary and distribution, on one thread.

Name parts to run only those: learners, peers, product, adversaries, rounds, distributions.
"""

import sys
import warnings
from functools import partial
from timeit import timeit

import attrs
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from timing import print_table, seconds

import arena
from arena import Scenario
from arena.players.registry import as_adversary, as_learner, installed
from arena.scenarios.distributions import DISTRIBUTIONS

ATTACK = "mean-pull(reach=3, spread=1)"
ONE_PASS = {"max_iter": 1, "tol": None, "shuffle": False, "average": True}
PERCEPTRON = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1}
PEERS = {
    "logistic": LogisticRegression,
    "svm": LinearSVC,
    "perceptron": partial(SGDClassifier, **PERCEPTRON, **ONE_PASS),
}


def word_counts(m, n):
    """A wide sparse table: 40 words a row, whose frequencies follow Zipf's law."""
    rng, chances = np.random.default_rng(0), 1 / np.arange(1, n + 1)
    X = sparse.csr_array(rng.multinomial(40, chances / chances.sum(), m))
    scores = X @ rng.standard_normal(n)
    return Scenario.from_data(X, scores > np.median(scores), eta=0.05)


INPUTS = {
    "100 × 5": Scenario(dim=5, samples=100),
    "2,000 × 20": Scenario(dim=20, samples=2000),
    "20,000 × 50": Scenario(dim=50, samples=20_000),
    "the same, off the origin": Scenario(dim=50, samples=20_000, offset=0.5),
    "50,000 × 5": Scenario(dim=5, samples=50_000),
    "1,000 × 300": Scenario(dim=300, samples=1000),
    "`breast-cancer`": Scenario.from_file("breast-cancer"),
    "sparse, 1,000 × 3,000": word_counts(1000, 3000),
}


def cost(work):
    """Seconds. Slow work is timed only once."""
    first = timeit(work, number=1)
    return first if first > 0.1 else seconds(work, patience=0.1)


def milliseconds(work):
    try:
        time = 1000 * cost(work)
    except arena.Inapplicable:
        return "refused"
    return f"{time:.2g}" if time < 10 else f"{time:,.0f}"


def poisoned(scenario, attack=ATTACK):
    return arena.Oracle(scenario, attack, seed=100).draw(scenario.samples)


def fitting(learner, sample):
    return lambda: as_learner(learner).fit(sample, np.random.default_rng(0))


def playing(attack, learner, scenario):
    noise = "malicious" if as_adversary(attack).plays_under("malicious") else "nasty"
    return partial(arena.play, attack, learner, attrs.evolve(scenario, noise=noise))


def learners():
    samples = [*map(poisoned, INPUTS.values())]

    def row(name):
        return f"`{name}`", *(milliseconds(fitting(name, sample)) for sample in samples)

    print_table(["One fit, ms", *INPUTS], map(row, installed("learner")))


def narrowed(X):
    """liblinear needs 32-bit indices, which this constructor gives."""
    return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape) if sparse.issparse(X) else X


def peers():
    def speed_up(name, samples):
        dense = isinstance(samples[0].X, np.ndarray)
        model = make_pipeline(StandardScaler(with_mean=dense), PEERS[name]())
        if samples[0].through_origin:
            model = PEERS[name](fit_intercept=False)
        theirs = sum(cost(partial(model.fit, narrowed(s.X), s.y)) for s in samples)
        return f"{theirs / sum(cost(fitting(name, sample)) for sample in samples):.1f}"

    def row(title, scenario):
        attacks = "random-flips", "mean-pull", "twin", "far-outliers"
        samples = [poisoned(scenario, attack) for attack in attacks]
        return title, *(speed_up(name, samples) for name in PEERS)

    head = "Times as fast as scikit-learn", *(f"`{name}`" for name in PEERS)
    print_table(head, map(row, INPUTS, INPUTS.values()))


def product():
    def row(attack):
        sample = poisoned(Scenario(dim=100, samples=1_000_000), attack)
        gram = cost(partial(np.matmul, sample.X.T, sample.X))
        return f"`{attack}`", f"{cost(fitting('kls-uniform', sample)) / gram:.1f}"

    attacks = "mean-pull", ATTACK, "variance-inflation(directions=8, reach=8, depth=1, spread=1)"
    print_table(["At 1,000,000 × 100", "`kls-uniform` over one XᵀX"], map(row, attacks))


def adversaries():
    def row(attack):
        attack = "auto(fits=50)" if attack == "auto" else attack
        return f"`{attack}`", *(
            milliseconds(playing(attack, "logistic", s)) for s in INPUTS.values()
        )

    print_table(["A game against `logistic`, ms", *INPUTS], map(row, installed("adversary")))


def rounds():
    counts = 300, 3000

    def per_round(attack, m):
        game = playing(attack, "perceptron", Scenario(dim=10, samples=m, rounds=m))
        return f"{1000 * cost(game) / m:.2f}"

    def row(attack):
        return f"`{attack}`", *(per_round(attack, m) for m in counts)

    head = "A round against `perceptron`, ms", *(f"of {m:,} rounds" for m in counts)
    print_table(head, map(row, installed("adversary")))


def distributions():
    shapes = (100, 5), (2000, 20), (20_000, 50), (1000, 1000)

    def row(name, cls):
        draws = (partial(cls().draw, m, n, np.random.default_rng(0)) for m, n in shapes)
        return f"`{name}`", *map(milliseconds, draws)

    head = "One draw, ms", *(f"{m:,} × {n:,}" for m, n in shapes)
    print_table(head, map(row, DISTRIBUTIONS, DISTRIBUTIONS.values()))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {f.__name__: f for f in (learners, peers, product, adversaries, rounds, distributions)}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()
