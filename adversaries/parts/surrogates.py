"""How much poison would hurt two plain learners, judged without a look at the real one."""

from collections.abc import Iterable

import numpy as np

from arena import Sample, View
from arena.core.matrices import Array, Matrix, stack
from learners import Averaging, Logistic

MOST_ROWS = 1000


def odds(view: View) -> float:
    """Corrupted rows for each clean one."""
    return view.eta if view.noise == "append" else view.eta / (1 - view.eta)


def surrogate_errors(
    view: View, clusters: Iterable[Matrix], y: Array, shares: Array, rng: np.random.Generator
) -> Array:
    """For each choice of clusters, the summed error of logistic regression and averaging.

    A choice has one row a cluster. The clusters have the labels `y` and these shares of the poison.
    """
    X = view.distribution.typical(view.dim, rng)[:MOST_ROWS]
    truth = view.target.predict(X)
    weights = np.append(np.ones(len(truth)), odds(view) * len(truth) * shares)
    origin, errors = view.target.bias == 0, []
    for rows in clusters:
        poisoned = Sample(stack([X, rows]), np.append(truth, y), weights, through_origin=origin)
        fitted = (learner.fit(poisoned, rng) for learner in (Logistic(), Averaging()))
        errors.append(sum(np.mean(hypothesis.predict(X) != truth) for hypothesis in fitted))
    return np.array(errors)
