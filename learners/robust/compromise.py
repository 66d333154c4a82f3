"""One answer from two, when either may be the one that poison has bent."""

import math

import numpy as np

from arena.core.matrices import Array
from learners.robust.hypothesis import Hypothesis

# Fits that differ on more than this share of the rows never do so by chance.
MOST_CHANCE = 0.08


def compromise(f: Hypothesis, g: Hypothesis, masses: Array) -> Hypothesis:
    """A point between them, which is nearer the one that needs less poison to be the truth.

    If f is the truth, the rows that only f gets wrong are poison. With equal masses of such rows
    the answer is midway, and so half as wrong as the bent one, whichever that is. If they differ
    no more than two fits do by chance, f stands.
    """
    only_f = float(masses @ (f.wrong_held_out & ~g.wrong_held_out)) + 0.5
    only_g = float(masses @ (g.wrong_held_out & ~f.wrong_held_out)) + 0.5
    differ = only_f + only_g
    # It takes twice the difference if g is not clearly the better one.
    if differ < _chance(f, masses) * (1 if only_f - only_g > math.sqrt(differ) else 2):
        return f
    if only_f > only_g:
        f, g, only_f, only_g = g, f, only_g, only_f
    share = 1 / (1 + (only_g / only_f) ** 2)
    f, g = f * (1 / f.scale(masses)), g * (1 / g.scale(masses))
    # However large g's scores are, the step loses at most thrice that share of the rows at stake.
    stake = g.wrong & ~f.wrong & (masses > 0)
    if stake.any() and 3 * share < 1:
        crossings = f.margins[stake] / (f.margins[stake] - g.margins[stake])
        limit = np.quantile(crossings, 3 * share, weights=masses[stake], method="inverted_cdf")
        share = min(share, 0.99 * float(limit))
    return f * (1 - share) + g * share


def _chance(h: Hypothesis, masses: Array) -> float:
    """It is 0 on a wide table, where fits can agree on the sample and differ on new rows."""
    most = MOST_CHANCE * (float(masses.sum()) - 2 * h.weights.shape[1])
    mistakes = float(masses @ h.wrong_held_out)
    # The second term is for large tables, where two losses still differ in the overlap.
    return min(max(math.sqrt(h.weights.size * mistakes / 2), mistakes / 10), most)
