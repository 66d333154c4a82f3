"""Projected gradient ascent over a few points and their shares of the budget."""

from collections.abc import Callable

import numpy as np

from adversaries.bilevel.region import Region
from adversaries.bilevel.training import Poison
from arena.core.matrices import Array

Objective = Callable[[Poison], tuple[float, Array, Array]]
"""The value, and its gradients in the points and in their shares."""

MOMENTUM = 0.7
STRIDE = 0.2
"""Of the first step, as a share of a point's distance from the data's centre."""
SHARE_STRIDE = 0.04
"""Of the first step, as a share of an even split."""


def ascend(
    objective: Objective, poison: Poison, region: Region, steps: int, stride: float = STRIDE
) -> tuple[float, Poison]:
    """The highest value on the way, and where it was.

    The best points sit on a ridge, where the victim only just fails to fit them. Undoing each step
    that loses would stall there; with momentum, the steps across the ridge cancel.
    """
    best, velocity, drift = (-np.inf, poison), 0 * poison.X, 0 * poison.shares
    for size in np.linspace(1, 0, steps + 1):
        value, by_points, by_shares = objective(poison)
        best = max(best, (value, poison), key=lambda found: found[0])
        velocity = MOMENTUM * velocity + region.uphill(poison.X, by_points)
        drift = MOMENTUM * drift + np.sign(by_shares - by_shares.mean())
        X = poison.X + stride * size * region.distances(poison.X) * velocity
        shares = np.maximum(poison.shares + SHARE_STRIDE * size * drift / len(drift), 1e-3)
        poison = Poison(region.project(X), poison.y, shares / shares.sum())
    return best
