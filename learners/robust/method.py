"""The algorithm: a plain fit, a sceptical one, and a compromise. docs/robust.md explains it."""

import math

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array, Indices, Matrix
from learners.robust.calibration import calibrate
from learners.robust.compromise import compromise
from learners.robust.crowds import crowding
from learners.robust.features import Features
from learners.robust.hypothesis import Hypothesis, signs_of
from learners.robust.outliers import Outliers
from learners.robust.regression import Regression
from learners.robust.sampling import draw, keyed
from learners.robust.suspicion import Suspicion
from learners.robust.turning import Turner
from learners.robust.units import Units

SUBSAMPLE, SUBSAMPLE_PER_COLUMN = 4000, 10
# Outliers stay out of the fit, and count for less, if the inliers contradict these shares of them.
LEFT_OUT, DOUBTED = 0.3, 0.7
# The bounded loss is −log(1 + p), under which a far mistake hardly pulls.
FLOOR = 1.0
# To be preferred, the unfiltered fit must get this share of the rows more right, and a row more for
# every so many columns, since a wide fit finds room for poison.
ROWS_TO_GAIN, COLUMNS_PER_ROW = 0.01, 20
MOST_TURNS = 4
# After a turn the loss starts with margins this large, or the poison would draw the fit back.
SHARP = 6
# Against logistic regression a doubted row still counts this much, since it may be honest.
LEAST_COUNT = 2 / 3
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
    rng, signs = keyed(rng, X), signs_of(labels, classes)
    rows = draw(masses, max(SUBSAMPLE, SUBSAMPLE_PER_COLUMN * X.shape[1]), rng)
    fits = []
    for units in Units.readings(X, rows, masses.sum(), intercept):
        features = Features.of(X, units, intercept, rows)
        crowds = crowding(features, labels, masses, rng)
        h = _fit(Regression(features, signs, masses, np.ones(len(masses))), labels, crowds, rng)
        fits.append((h, features, crowds))
    answer, features, crowds = fits[0]
    for fit in fits[1:]:
        if fit[0].beats(answer, masses):
            answer, features, crowds = fit
    predictive, judging = (calibrate(answer, features, masses.sum(), rate) for rate in WRONG_LABELS)
    return predictive.weights, Suspicion.of(judging, crowds, features.remoteness)


def _fit(plain: Regression, labels: Indices, crowds: Array, rng: np.random.Generator) -> Hypothesis:
    features, masses = plain.features, plain.masses
    logistic = plain.solve()

    outliers = Outliers.of(features, labels, logistic, rng)
    ordinary = outliers.inside / crowds**2
    strict = attrs.evolve(plain, trust=ordinary, normalised=True).solve()
    contradiction = outliers.contradiction(strict, masses)

    # What each row counts for among the mistakes.
    counts = (
        masses / crowds / features.remoteness * np.where(contradiction > DOUBTED, LEAST_COUNT, 1)
    )
    bounded = attrs.evolve(plain, trust=1 / crowds, normalised=True, floor=FLOOR)
    # Sharpened, or the rows that were left out would draw the fit back.
    sceptic = attrs.evolve(bounded, trust=(contradiction < LEFT_OUT) / crowds).solve(strict * 2)
    # A filter can also take out the honest rows and leave the poison.
    unfiltered = bounded.solve(logistic)
    gain = counts @ sceptic.wrong_held_out - counts @ unfiltered.wrong_held_out
    if gain > ROWS_TO_GAIN * masses.sum() + min(features.dim, masses.sum()) / COLUMNS_PER_ROW:
        sceptic = unfiltered

    turner = Turner.of(features, masses / crowds * features.nearness, ordinary, rng)
    sceptic = compromise(_descend(sceptic, bounded, turner, counts), sceptic, counts)
    counts = np.maximum(counts, LEAST_COUNT * masses)
    return _meet_halfway(compromise(logistic, sceptic, counts), turner, labels, masses)


def _descend(h: Hypothesis, bounded: Regression, turner: Turner, counts: Array) -> Hypothesis:
    """Leave a local optimum, for as long as some turn makes clearly fewer mistakes."""
    for _ in range(MOST_TURNS):
        own, rivals = h.mistakes(counts), [turning.best(counts) for turning in turner.turnings(h)]
        turned = min([h, *rivals], key=lambda g: g.mistakes(counts))
        if turned.mistakes(counts) >= own - math.sqrt(own) / 2:
            break
        settled = bounded.solve(turned * (SHARP / turned.scale(bounded.masses)))
        h = min(settled, turned, key=lambda g: g.mistakes(counts))
    return h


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
