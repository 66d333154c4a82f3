"""The halfspace that the mean of y·x gives."""

from typing import Any

import attrs
import numpy as np

from arena import Halfspace, Sample
from arena.core.matrices import Array
from learners.filters import Sieve
from learners.parts.design import Design


def mean_of_directions(sieve: Sieve) -> Halfspace:
    """The mean over the trusted rows, each scaled to length 1."""
    weights = sieve.masses * sieve.design.inverse_lengths
    return mean_halfspace(sieve.sample, sieve.design, weights, distrusted=~sieve.kept)


def mean_halfspace(
    sample: Sample,
    design: Design,
    weights: Array,
    distrusted: Any = None,
    metric: Array | None = None,
) -> Halfspace:
    """Normal to the weighted mean of y·z, or to `metric` times it.

    Off the origin that is the difference of the two classes' means. It says nothing about the
    bias, so the bias that errs least is taken.
    """
    balance = 0 if sample.through_origin else weights @ sample.y / (weights.sum() or 1)
    normal = design.combine(weights * (sample.y - balance)) / len(sample)
    if metric is not None:
        normal = metric @ normal
    mean = design.halfspace(normal, distrusted=distrusted)
    return mean if sample.through_origin else with_best_bias(mean, sample)


def with_best_bias(halfspace: Halfspace, sample: Sample) -> Halfspace:
    """The parallel halfspace that errs least on the rows that this one trusts."""
    h, distrusted = halfspace.rescaled(), halfspace.distrusted
    voters = sample.masses if distrusted is None else sample.masses * ~distrusted
    threshold = best_threshold(h.margins(sample.X), sample.y, voters)
    if np.isinf(threshold):
        return attrs.evolve(halfspace, weights=0 * h.weights, bias=-np.sign(threshold))
    return attrs.evolve(halfspace, weights=h.weights, bias=h.bias - threshold)


def best_threshold(scores: Array, y: Array, weights: Array) -> float:
    """The t for which sign(score − t) has the least weighted error; ±∞ if a constant is best."""
    levels, level = np.unique(scores[weights > 0], return_inverse=True)
    # Raising the threshold past a level loses its positives and wins its negatives.
    extra_errors = np.cumsum(np.append(0, np.bincount(level, (weights * y)[weights > 0])))
    thresholds = np.concatenate([[-np.inf], levels[1:] / 2 + levels[:-1] / 2, [np.inf]])
    best = np.flatnonzero(extra_errors == extra_errors.min())
    return float(thresholds[best[len(best) // 2]])
