"""The second moment of the rows, in which directions are compared whatever the correlations."""

import numpy as np

from arena.core.matrices import Array
from learners.parts.design import Design
from learners.robust.frame import Frame

WIDEST = 2048


def can_whiten(frame: Frame) -> bool:
    """With few rows to a column, any of them looks like an outlier."""
    return 1 < frame.dim <= min(WIDEST, frame.size / 3)


def second_moment(design: Design, weights: Array, ridge: float = 0.0) -> Array:
    """The weighted mean of zzᵀ, plus `ridge` times its mean eigenvalue."""
    moment = design.gram(weights) / weights.sum()
    return np.asarray(moment + ridge * np.trace(moment) / design.dim * np.eye(design.dim))
