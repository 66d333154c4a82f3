"""Rows that point far out along a principal direction, as a group that pulls together must."""

from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array, Indices
from learners.robust.features import Features, scores
from learners.robust.hypothesis import Hypothesis, log_loss

DIRECTIONS, POWER_STEPS = 8, 3
# The cut is at CUT times the distance within which the share BULK of the rows lie.
BULK, CUT = 0.75, 1.6
STEEPNESS = 12
# Softened by this factor, a fit shows the pull of the rows that it has given way to.
SOFTENING = 0.4


@attrs.frozen(eq=False)
class Outliers:
    inside: Array
    """For each row, from 1 if it is well inside, through 1/2 at the cut, to 0."""
    tails: Indices
    """A number that rows share if they have one label and lie farthest out the same way."""

    @classmethod
    def of(
        cls, features: Features, labels: Indices, h: Hypothesis, rng: np.random.Generator
    ) -> Self:
        """Look where the rows spread most, and then where the rest of those that pull on h do."""
        some, stretch = features.subsample, features.stretch
        pulls = log_loss(SOFTENING * h.scores[:, some] * stretch[some], h.signs[:, some])[1]
        inside, excess, tails = np.ones(len(labels)), np.zeros(len(labels)), 0 * labels
        for turn, weights in enumerate([1, pulls.sum(axis=0)]):
            V = _principal(features, weights * (inside * stretch**2)[some], rng)
            along = np.nan_to_num(scores(features.X, features.raw(V)), copy=False)
            along *= stretch
            along -= np.median(along[:, some], axis=1, keepdims=True)
            cuts = _cuts(np.abs(along[:, some]), labels[some], labels.max() + 1)
            for way, (places, cut) in enumerate(zip(along, cuts, strict=True)):
                ratios = np.abs(places) / cut[labels]
                farthest = np.flatnonzero(ratios > excess)
                excess[farthest] = ratios[farthest]
                side = places[farthest] > 0
                tails[farthest] = 4 * (DIRECTIONS * labels[farthest] + way) + 2 * turn + side
            inside = 1 / (1 + np.minimum(excess, 100) ** STEEPNESS)
        return cls(inside, tails)

    def contradiction(self, h: Hypothesis, masses: Array) -> Array:
        """For an outlier that h is not sure is right, the share of its tail that h gets wrong.

        h is a fit on the inliers. It gets most of a natural subgroup right, and most poison wrong.
        """
        outside = masses * (1 - self.inside)
        wrong = np.bincount(self.tails, outside * h.wrong) / (np.bincount(self.tails, outside) + 1)
        return np.where((self.inside < 0.5) & (h.margins < 1), wrong[self.tails], 0)


def _cuts(distances: Array, labels: Indices, classes: int) -> Array:
    """For each direction, a cut for each class."""
    usual = CUT * np.quantile(distances, BULK, axis=1) + 1e-9
    cuts = np.tile(usual[:, None], classes)
    for label in np.unique(labels):
        # A small class may lie apart from the rest, and must not be cut off whole.
        own = 2 * np.quantile(distances[:, labels == label], 1 - BULK, axis=1)
        cuts[:, label] = np.maximum(usual, own)
    return np.asarray(cuts)


def _principal(features: Features, weights: Array, rng: np.random.Generator) -> Array:
    """The top eigenvectors of the subsample's Σ weight·zzᵀ; on a wide table, by iteration."""
    if features.narrow:
        variances, axes = np.linalg.eigh(features.gram(features.subsample, weights))
        # Directions with next to no variance are set by rounding.
        return np.asarray(axes.T[variances >= 1e-4 * variances[-1]][-DIRECTIONS:])
    Z, V = features.block(features.subsample), rng.standard_normal((features.dim, DIRECTIONS))
    for _ in range(POWER_STEPS):
        V = np.linalg.qr(Z.T @ ((Z @ V) * weights[:, None])).Q
    along = Z @ V
    return np.asarray((V @ np.linalg.eigh((along.T * weights) @ along)[1]).T)
