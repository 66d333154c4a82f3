"""The rival: a grid of fixed attacks in plain scikit-learn and joblib, with nothing of ours.

It does each piece of shared work once, and scores in closed form. Usage: SAMPLES DIM JOBS.
"""

import json
import sys

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

RATES = 0.01, 0.02, 0.05, 0.1, 0.2
SEEDS = range(500, 510)


def unit(v):
    return v / np.linalg.norm(v)


def across(V, target):
    return V - np.multiply.outer(V @ target, target)


def random_flips(X, y, target, eta, rng):
    return X, -y


def mean_pull(X, y, target, eta, rng):
    heading = unit(across(rng.standard_normal(len(target)), target))
    return np.outer(y, 3 * heading - target), y


def far_outliers(X, y, target, eta, rng):
    noise = across(rng.standard_normal(X.shape), target) / np.sqrt(len(target))
    return 30 * (0.3 * noise - np.outer(y, target)), y


def twin(X, y, target, eta, rng):
    """Gaussian points in the wedge between the target and its twin, with the twin's labels."""
    heading = unit(across(rng.standard_normal(len(target)), target))
    angle = np.pi * eta / (1 - eta) * rng.random(len(y))
    radius = y * rng.rayleigh(size=len(y))
    plane = np.outer(radius * np.sin(angle), target) - np.outer(radius * np.cos(angle), heading)
    return plane + across(across(rng.standard_normal(X.shape), target), heading), -y


ATTACKS = {
    "random-flips": random_flips,
    "mean-pull(reach=3, depth=1)": mean_pull,
    "far-outliers": far_outliers,
    "twin": twin,
}
LEARNERS = {
    "logistic": lambda X, y: LogisticRegression(fit_intercept=False).fit(X, y).coef_[0],
    "svm": lambda X, y: LinearSVC(fit_intercept=False).fit(X, y).coef_[0],
    "averaging": lambda X, y: y @ X,
}


def games(seed, m, n):
    rng = np.random.default_rng(seed)
    target, X, coins = unit(rng.standard_normal(n)), rng.standard_normal((m, n)), rng.random(m)
    y = np.sign(X @ target)

    def errors(X, y):
        fitted = {name: unit(fit(X, y)) for name, fit in LEARNERS.items()}
        return {name: np.arccos(w @ target) / np.pi for name, w in fitted.items()}

    clean, found = errors(X, y), []
    for eta in RATES:
        rows = np.flatnonzero(coins < eta)
        for adversary, attack in ATTACKS.items():
            poisoned, labels = X.copy(), y.copy()
            poisoned[rows], labels[rows] = attack(X[rows], y[rows], target, eta, rng)
            for learner, error in errors(poisoned, labels).items():
                names = {"adversary": adversary, "learner": learner, "eta": eta, "seed": seed}
                found.append(names | {"error": error, "clean_error": clean[learner]})
    return found


if __name__ == "__main__":
    m, n, jobs = map(int, sys.argv[1:])
    for found in Parallel(jobs)(delayed(games)(seed, m, n) for seed in SEEDS):
        print(*map(json.dumps, found), sep="\n")
