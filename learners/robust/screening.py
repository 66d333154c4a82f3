"""Set aside the groups of rows that stand apart, contradict the rest, and would cost it to fit."""

import attrs
import numpy as np

from arena.core.matrices import Array, Indices
from learners.parts.design import Design
from learners.parts.losses import doubt, logistic
from learners.robust.fence import (
    CROWD_CUT,
    LONE_CUT,
    PRINCIPAL_CUT,
    STEEPNESS,
    Fence,
    affordable,
    crowd_directions,
    inside,
    principal_directions,
)
from learners.robust.frame import Frame
from learners.robust.whitening import can_whiten

ROUNDS = 3
ENOUGH_ROWS, ROWS_PER_COLUMN = 3000, 10
TOLERANCE = 0.1
# Copies of one row are a pile above this share of the sample, unless rows often have as many.
COPIES = 0.002
# A group is taken back if, for each of its rows that is set right, the rest lose at most this.
PRICE = 0.25
HEARINGS, SMALLEST_GROUP = 6, 0.002
# Fences shut out no more than this share of the rows, since poison cannot be more.
MOST_OUTSIDE = 0.3


@attrs.frozen(eq=False)
class Screening:
    w: Array
    """A first halfspace."""
    ordinary: Array
    """For each row: from 0, if it stands apart, to 1."""
    single: Array
    """For each row: 1, or less if it is one of a pile of copies."""
    trust: Array
    """`ordinary`, but near 1 also where the first halfspace bears the row's label out."""
    widest: Array
    """The direction in which the rows spread most."""
    discrete: bool


def screen(frame: Frame, rng: np.random.Generator) -> Screening:
    rows = frame.pick(max(ENOUGH_ROWS, ROWS_PER_COLUMN * frame.dim), rng)
    design, stretch, masses = frame.design(rows), frame.stretch[rows], frame.masses[rows]
    single, discrete = _piles(frame, rng)
    # Squared, since even a few rows' worth of weight can bend a fit from far out.
    w, doubts, kept = np.zeros(frame.dim), np.ones(len(rows)), single[rows] ** 2
    fences: list[Fence] = []
    principals = []
    # Piles make a group of their own, as if they were that far beyond a fence.
    excesses = [kept[None] ** (-1 / STEEPNESS)]
    narrow = can_whiten(frame)
    # In a discrete table every row is in some crowd, and no crowd is a sign of poison.
    allowance = 0 if discrete else MOST_OUTSIDE if narrow else 1
    for _ in range(ROUNDS):
        principals.append(principal_directions(design, masses * kept * doubts, rng))
        aims = [(principals[-1], PRINCIPAL_CUT if narrow else LONE_CUT)]
        if fences and narrow:
            aims.append((crowd_directions(design, masses * kept, doubts, rng), CROWD_CUT))
        for directions, cut in aims:
            margins = design.along(directions)
            fence = Fence.around(directions, margins, stretch, kept, cut)
            excess = fence.excess(margins, stretch)
            closed = affordable(excess, kept, allowance)
            fences.append(fence[closed])
            excesses.append(excess[closed])
            kept = np.minimum(kept, inside(excesses[-1]))
        w = _fit(frame, design, masses * kept, w)
        doubts = doubt(design.dot(w))
    # With few rows to a column any group comes cheap, and the price is paid on new rows alone.
    if narrow:
        groups = 2 * np.vstack(excesses).argmax(axis=0) + (stretch > 0)
        w = _take_back(frame, design, masses, kept, groups, w)

    fence = sum(fences[1:], fences[0])
    blocks = frame.margins_by_block(fence.directions)
    fenced = np.concatenate([inside(fence.excess(S, frame.stretch[part])) for part, S in blocks])
    ordinary = np.minimum(single**2, fenced)
    trust = _trust(ordinary, frame.margins(w))
    return Screening(w, ordinary, single, trust, principals[0][0], discrete)


def _piles(frame: Frame, rng: np.random.Generator) -> tuple[Array, bool]:
    """For each row, 1 or the usual number of copies over its own, whatever their labels.

    Also whether the table is discrete, which is when most rows have many copies.
    """
    marks = np.abs(frame.margins(rng.standard_normal(frame.dim))).astype(np.float32)
    _, kind, counts = np.unique(marks, return_inverse=True, return_counts=True)
    copies, pile = counts[kind], max(COPIES * frame.size, 2)
    median, upper = np.quantile(copies[frame.masses > 0], [0.5, 0.75])
    return np.minimum(max(pile, 2 * upper) / copies, 1), bool(median > pile)


def _take_back(
    frame: Frame, design: Design, masses: Array, kept: Array, groups: Indices, w: Array
) -> Array:
    """Refit with each distrusted group, largest first, and keep those that come cheap.

    A natural subgroup has features of its own, so fitting it hardly moves the other rows. Poison
    that is harmless in that way may as well be fitted.
    """
    heard = np.zeros(groups.max() + 1, dtype=bool)
    for _ in range(HEARINGS):
        margins = design.dot(w)
        trusted = masses * _trust(kept, margins)
        losses = np.bincount(groups, (masses - trusted) * (margins <= 0)) * ~heard
        if losses.max() < SMALLEST_GROUP * masses.sum():
            break
        heard[losses.argmax()], members = True, groups == losses.argmax()
        trial = _fit(frame, design, np.where(members, masses, trusted), w)
        gains = doubt(margins) - doubt(design.dot(trial))
        if -(trusted * ~members) @ gains < PRICE * (masses - trusted) @ gains:
            w, kept = trial, np.where(members, 1, kept)
    return w


def _fit(frame: Frame, design: Design, weights: Array, start: Array) -> Array:
    return frame.problem(design, weights, 1.0, TOLERANCE).solve(logistic, start=start)


def _trust(ordinary: Array, margins: Array) -> Array:
    return np.asarray(np.maximum(ordinary, doubt(-3 * margins)))
