"""The scale at which a hypothesis's scores are log-odds."""

import numpy as np

from learners.robust.features import Features
from learners.robust.hypothesis import Hypothesis, log_loss


def calibrate(h: Hypothesis, features: Features, mass: float, floor: float) -> Hypothesis:
    """The multiple of h that fits the subsample best, if about `floor` of its labels are wrong."""
    rows = features.subsample
    S, signs = h.held_out_scores[:, rows], h.signs[:, rows]
    forces = S * signs * np.sqrt(features.nearness[rows]) * mass / len(rows)
    # Half of the fit's penalty, since held-out scores are already a check on overfitting.
    stiffness = np.sum(features.standard(h.weights)[:, :-1] ** 2) / 2
    factor = 1 / max(float(np.median(np.abs(h.margins[rows]))), 1e-20)
    # Bisection, on a logarithmic scale.
    for step in 4 / 2.0 ** np.arange(10):
        gain = np.sum(forces * log_loss(factor * S, signs, floor)[1]) - factor * stiffness
        factor *= 2.0 ** (step if gain > 0 else -step)
    return h * factor
