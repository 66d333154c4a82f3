"""Losses of the margin y·w·x, given by their first two derivatives."""

from typing import Protocol

import attrs
import numpy as np

from arena.core.matrices import Array


class Loss(Protocol):
    def __call__(self, margins: Array) -> tuple[Array, Array]:
        """The slope and the curvature at each margin."""


def doubt(margins: Array) -> Array:
    """1/(1 + exp(margin)). scipy's expit is slower, and takes long to import."""
    odds = np.minimum(margins, 300.0)
    np.exp(odds, out=odds)
    odds += 1
    return np.reciprocal(odds, out=odds)


def logistic(margins: Array) -> tuple[Array, Array]:
    """log(1 + exp(−margin))"""
    doubts = doubt(margins)
    return -doubts, doubts * (1 - doubts)


def squared_hinge(margins: Array) -> tuple[Array, Array]:
    """max(0, 1 − margin)²"""
    return 2 * np.minimum(margins - 1, 0), 2 * (margins < 1).astype(float)


@attrs.frozen
class SmoothHinge:
    """max(0, 1 − margin), with its corner rounded off over the given width."""

    width: float

    def __call__(self, margins: Array) -> tuple[Array, Array]:
        slope = np.clip((margins - 1) / self.width - 0.5, -1, 0)
        return slope, ((slope > -1) & (slope < 0)) / self.width


HINGE = tuple(SmoothHinge(width) for width in (1.0, 0.1, 0.01, 0.001))
"""The plain hinge has no curvature, so the solver follows ever sharper roundings of it."""


def squared(margins: Array) -> tuple[Array, Array]:
    """(1 − margin)²/2, which is (y − w·x)²/2"""
    return margins - 1, np.ones_like(margins)


@attrs.frozen
class SmoothAbsolute:
    """|1 − margin|, which is |y − w·x|, with its corner rounded off over the given width."""

    width: float

    def __call__(self, margins: Array) -> tuple[Array, Array]:
        size = np.hypot(margins - 1, self.width)
        return (margins - 1) / size, (self.width / size) ** 2 / size
