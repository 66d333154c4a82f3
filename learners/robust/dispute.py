"""The direction in which a fit's mistakes ask it to turn.

Turn a halfspace away from the truth, and its mistakes fill a wedge. Along the direction back, they
all lie on one side and farther out than most rows. Poison can cancel the first sign with a wedge of
its own on the other side, but that adds to the second.
"""

import math

import attrs
import numpy as np

from arena.core.matrices import Array, row_norms
from learners.parts.design import Design
from learners.robust.descent import Fit
from learners.robust.frame import Frame
from learners.robust.whitening import can_whiten, second_moment

# A wedge lies within a band around the boundary that has this many times its mass.
BAND = 15
ENOUGH_ROWS, ROWS_PER_COLUMN = 4000, 10
# Distances are capped at this many deviations. So capped, a wedge's exceed the band's by WEDGE.
CAP, WEDGE = 1.5, 0.36


@attrs.frozen(eq=False)
class Dispute:
    directions: Array
    """Candidates, one a row, with the most telling first."""
    lean: float
    """Along the first: from −1 to 1, as the mistakes lie on one side or on the other."""
    mass: float
    """Of the mistakes that a wedge along the first explains, beyond what chance would."""


def find_dispute(frame: Frame, fit: Fit, widest: Array, rng: np.random.Generator) -> Dispute | None:
    """None if the mistakes are too few to point anywhere."""
    if not can_whiten(frame):
        return None
    n, typical = frame.dim, float(np.quantile(frame.masses[frame.masses > 0], 0.9))
    # Drawn by their masses, rows can be counted.
    trusted = np.flatnonzero(typical * rng.random(len(frame.masses)) < frame.masses)
    margins = fit.margins[trusted]
    size = min(len(trusted), max(BAND * int(np.sum(margins <= 0)), ROWS_PER_COLUMN * n))
    band = np.sort(trusted[np.argpartition(np.abs(margins), size - 1)[:size]])
    wrong, right = band[fit.margins[band] <= 0], band[fit.margins[band] > 0]
    if min(len(wrong), len(right)) <= n:
        return None
    most = max(ENOUGH_ROWS, ROWS_PER_COLUMN * n)
    everyone, mistakes, others = (
        frame.design(frame.pick(most, rng, r)) for r in (trusted, wrong, right)
    )
    V = _candidates(everyone, mistakes, fit.w, widest)
    lean, excess = _wedge_signs(mistakes.along(V), others.along(V))
    # Each sign is measured against its deviation in one row.
    order = np.argsort(-(lean**2 / 0.8 + (excess / 0.5) ** 2))
    first, chance = order[0], n / min(len(wrong), most)
    explained = max(lean[first] ** 2 - chance, (excess[first] / WEDGE) ** 2 - 2 * chance, 0)
    return Dispute(V[order], lean[first], typical * len(wrong) * min(math.sqrt(explained), 1))


def _candidates(everyone: Design, mistakes: Design, w: Array, widest: Array) -> Array:
    """Guesses that fail in different ways, from the mistakes' first two moments."""
    count = mistakes.rows.shape[0]
    shares, chance = np.full(count, 1 / count), len(w) / count
    basis = _whitened_boundary(everyone, w)
    mean = mistakes.combine(shares) @ basis
    moment = basis.T @ second_moment(mistakes, shares) @ basis
    variances, axes = np.linalg.eigh(moment)
    # Least squares, which far poison among the mistakes cannot lead.
    regression = axes @ (mean @ axes / (variances + chance))
    # One vote a row, in the directions of more variance than chance gives.
    edge = np.median(variances) * (1 + math.sqrt(chance)) ** 2
    spikes = axes[:, variances >= min(edge, variances[-1])]
    places = mistakes.dot(basis @ spikes)
    vote = spikes @ (1 / (row_norms(places) + 1e-100) @ places)
    blend = np.linalg.eigh(moment + np.outer(mean, mean))[1][:, -1]
    # Poison that inflates a direction among all the rows hides it among the mistakes.
    spread = everyone.combine(everyone.dot(widest)) @ basis
    return np.asarray(np.stack([mean, regression, vote, blend, spread]) @ basis.T)


def _whitened_boundary(design: Design, w: Array) -> Array:
    """Directions, one a column, whose margins are uncorrelated with each other and with w's."""
    root = np.linalg.cholesky(second_moment(design, np.ones(design.rows.shape[0]), ridge=1e-4))
    across = np.linalg.qr((w @ root)[:, None], mode="complete").Q[:, 1:]
    return np.linalg.solve(root.T, across)


def _wedge_signs(wrong: Array, right: Array) -> tuple[Array, Array]:
    """In each direction: to which side the mistakes lean, and how much farther out they lie."""
    typical = np.median(np.abs(wrong), axis=1, keepdims=True) + 1e-100
    deviation = np.median(np.abs(right), axis=1, keepdims=True) / 0.67 + 1e-100
    far, usual = (np.minimum(np.abs(S) / deviation, CAP).mean(axis=1) for S in (wrong, right))
    return np.tanh(3 * wrong / typical).mean(axis=1), np.maximum(far - usual, 0)
