"""Improve a halfspace by looking at ever narrower bands around its boundary.

Poison far from the boundary is then not seen at all. Poison in a band is a large share of it, so
a filter on the band's variance catches it at a shorter reach than one on the whole sample.
"""

import math
from collections.abc import Callable

import attrs
import numpy as np

from arena import Halfspace, Sample
from arena.core.matrices import Array, Mask, unit
from learners.filters import NormFilter, SpectralFilter, sifted
from learners.parts.design import Design
from learners.parts.losses import Loss
from learners.parts.mean import mean_of_directions
from learners.parts.solver import Problem

Kernel = Callable[[Array], Array]
"""A row's weight, given its distance from the boundary in widths of the band."""

# The band's rows are a little less isotropic than the sphere's.
SLACK = 1.05


def localise(sample: Sample, kernel: Kernel, loss: Loss, rng: np.random.Generator) -> Halfspace:
    """From calibrated A_mu, repeat: take a band, filter it, and step toward its least loss."""
    sieve = sifted(sample, (NormFilter(),), rng)
    filtered = sieve.fork()
    SpectralFilter().sift(filtered, rng)
    start, typical = mean_of_directions(filtered), sieve.median(sieve.design.lengths)
    if typical < 1e-100 or not start.weights.any():
        return start
    if sample.through_origin:
        # Entries of about 1, so that the solver's ridge penalty means the same on any scale.
        design = Design.raw(sieve.design.rows * (math.sqrt(sample.dim) / typical))
    else:
        design = sieve.design.with_intercept()
    # The band's filter sees directions only, so a long row must not pull harder than others.
    pulls = np.minimum(typical * sieve.design.inverse_lengths, 1)

    masses = sieve.shares * np.count_nonzero(sieve.masses)

    def mistakes(w: Array) -> float:
        return float(sieve.shares @ (sample.y * design.dot(w) <= 0))

    w, distrusted = unit(design.weights_of(start)), ~sieve.kept
    fewest, positive = mistakes(w), float(sieve.shares @ (design.dot(w) > 0))
    # Poison explains up to η more mistakes. More than that, or half a class, and a band has misled.
    excusable = min(sample.eta + 0.005, positive / 2, (1 - positive) / 2)
    for share in _schedule(sample):
        distances = np.abs(design.dot(w))
        width = float(np.quantile(distances[masses > 0], share))
        if width < 1e-50:
            break
        weights = masses * kernel(distances / width)
        rows = np.flatnonzero(weights > 1e-3 * masses)
        band = attrs.evolve(sample[rows], weights=weights[rows], eta=min(sample.eta / share, 0.3))
        kept = _trusted(band, sieve.design[rows], w[: sample.dim], rng)
        distrusted[rows] = ~kept
        problem = Problem.of(band, design[rows], (weights * pulls)[rows] * kept)
        step = unit(problem.solve(loss, start=w / width)) - w
        # A band can judge only as far as it is wide.
        moved = unit(w + step * min(1, share / (float(np.linalg.norm(step)) or 1)))
        if (made := mistakes(moved)) <= fewest + excusable:
            w, fewest = moved, min(fewest, made)
    return design.halfspace(w, distrusted=distrusted)


def _schedule(sample: Sample) -> list[float]:
    """The share of the rows in each band: halving, with two steps at each.

    The last band still holds enough rows to fit, and more clean rows than poison.
    """
    narrowest = min(
        max(3 * sample.eta, 20 * sample.dim / np.count_nonzero(sample.masses), 0.01), 0.5
    )
    halvings = math.ceil(-math.log2(narrowest))
    return [max(0.5**k, narrowest) for k in range(1, halvings + 1) for _ in range(2)]


def _trusted(band: Sample, design: Design, normal: Array, rng: np.random.Generator) -> Mask:
    """Filter the band's spread along the boundary."""
    if design.dim <= 2:
        # Scaled to length 1, points on a line have no spread to judge.
        return np.ones(len(band), dtype=bool)
    # In high dimension, the one thin direction makes no difference to the filter.
    if design.narrow:
        basis = np.linalg.qr(normal[:, None], mode="complete").Q[:, 1:]
        band = attrs.evolve(band, X=design.dot(basis), through_origin=True)
    return sifted(band, (SpectralFilter(SLACK),), rng).kept
