"""The algorithm: a plain fit, a sceptical one, and a compromise. docs/robust.md explains it."""

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array, Indices, Matrix
from learners.robust.calibration import calibrate
from learners.robust.compromise import compromise
from learners.robust.crowds import crowding
from learners.robust.features import Features
from learners.robust.hypothesis import Hypothesis, signs_of
from learners.robust.regression import Regression
from learners.robust.sampling import draw, keyed
from learners.robust.sceptic import Sceptic
from learners.robust.suspicion import Suspicion
from learners.robust.turning import Turner
from learners.robust.units import Units

SUBSAMPLE, SUBSAMPLE_PER_COLUMN = 4000, 10
# The share of wrong labels that calibration allows for: in probabilities, which should be modest,
# and in suspicion, which the wrong labels themselves should not blunt.
WRONG_LABELS = 0.002, 0.05


@attrs.frozen
class Robust(Learner):
    """Logistic regression, checked against a fit that distrusts crowds and outliers.

    It needs no tuning, no prior scaling and no η.
    """

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        masses = sample.masses / sample.masses[sample.masses > 0].mean()
        labels, intercept = (sample.y > 0) * 1, not sample.through_origin
        [weights], found = fit_robustly(sample.X, labels, 2, masses, intercept, rng)
        return Halfspace(
            weights[:-1],
            weights[-1],
            suspicion=found.scores,
            distrusted=found.distrusted,
            reasons=found.reasons,
        )


def fit_robustly(
    X: Matrix,
    labels: Indices,
    classes: int,
    masses: Array,
    intercept: bool,
    rng: np.random.Generator,
) -> tuple[Array, Suspicion]:
    """Weights that give log-odds, with the bias last. X may have any numeric type."""
    rng, signs = keyed(rng, X, labels), signs_of(labels, classes)
    rows = draw(masses, max(SUBSAMPLE, SUBSAMPLE_PER_COLUMN * X.shape[1]), rng)
    best = None
    for units in Units.readings(X, rows, masses.sum(), intercept):
        features = Features.of(X, units, intercept, rows)
        crowds = crowding(features, labels, masses, rng)
        plain = Regression(features, signs, masses, np.ones(len(masses)))
        logistic = plain.solve()
        sceptic = Sceptic.fit(plain, logistic, labels, crowds, rng)
        h = compromise(logistic, sceptic.hypothesis, sceptic.counts)
        h = _meet_halfway(h, sceptic.turner, labels, masses)
        if best is None or h.beats(best[0], masses):
            best = h, features, crowds, sceptic.doubted
    assert best is not None
    answer, features, crowds, doubted = best
    predictive, judging = (calibrate(answer, features, masses.sum(), rate) for rate in WRONG_LABELS)
    return predictive.weights, Suspicion.of(judging, crowds, features.remoteness, doubted)


def _meet_halfway(h: Hypothesis, turner: Turner, labels: Indices, masses: Array) -> Hypothesis:
    """If h's mistakes lean one way, they may be the honest rows, and those that it fits poison."""
    turning = max(turner.turnings(h), key=lambda turning: turning.lean, default=None)
    # Giving up all classes but one must not become plausible.
    shares = np.bincount(labels, masses) / masses.sum()
    largest = shares.max() if turner.features.constant else 1 / max(len(shares), 2)
    limit = 0.75 * ((1 - largest) * masses.sum() - h.mistakes(masses))
    if turning is None or (room := min(2 * turning.lean, limit)) <= 0:
        return h
    return turning.halfway(masses / turner.features.remoteness, room)
