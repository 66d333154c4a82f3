"""Lower the number of mistakes, through a bounded loss that grows ever sharper."""

import math
from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.parts.losses import Ramp
from learners.robust.frame import Frame

# Past this margin a row hardly pulls, so a sample of such rows stands in for all.
REACH = 6
FAR_ROWS, FAR_ROWS_PER_COLUMN = 2000, 10
# Of the near rows, one descent copies at most this share, if that is over so many.
NEAR_SHARE, NEAR_ROWS = 1 / 8, 50_000
# The share of the most that overfitting might gain which a fit must gain to count as better.
EVIDENCE = 0.35
# If a weaker penalty lengthens the weights by less than this, noise is what holds them back.
GROWTH = 1.6
TOLERANCE = 0.01

Stage = tuple[Ramp, float]
"""A loss, and the C of its ridge penalty."""


@attrs.frozen(eq=False)
class Fit:
    """A halfspace, its margin on every row, and the mass of the rows that it gets wrong."""

    w: Array
    margins: Array
    mistakes: float

    @classmethod
    def of(cls, frame: Frame, w: Array) -> Self:
        margins = frame.margins(w)
        return cls(w, margins, float(frame.masses @ (margins <= 0)))

    def mean_margin(self, frame: Frame) -> float:
        """Whatever the sign. It is never 0, so that it can be divided by."""
        return float(np.average(np.abs(self.margins), weights=frame.masses)) + 1e-100

    def beaten_by(self, mistakes: float) -> bool:
        """On noisy labels, n weights can shed about (n²·mistakes)^⅓ mistakes by luck."""
        luck = EVIDENCE * (len(self.w) ** 2 * mistakes) ** (1 / 3)
        return mistakes < self.mistakes - min(luck, self.mistakes / 2)


def schedule(frame: Frame) -> list[Stage]:
    """C grows tenfold at most, until the loss sees only a few rows for each column.

    The penalty stops the weights at a length of about (C·m)^⅓, and the rows that the loss sees are
    about m over that length.
    """
    sharpest = max(frame.size**2 / (35 * frame.dim**3), 1)
    steps = max(math.ceil(math.log10(sharpest)), 1)
    return [(Ramp(4), 1.0), *((Ramp(2), sharpest ** (k / steps)) for k in range(1, steps + 1))]


def descend(frame: Frame, fit: Fit, rng: np.random.Generator) -> Fit:
    """The softest stage's optimum, which varies least, unless a sharper one's is clearly better."""
    stages = schedule(frame)
    best = fit = _minimise(frame, fit, *stages[0], rng)
    for stage in stages[1:]:
        earlier, fit = fit, _minimise(frame, fit, *stage, rng)
        best = fit if best.beaten_by(fit.mistakes) else best
        if np.linalg.norm(fit.w) < GROWTH * np.linalg.norm(earlier.w):
            break
    return best


def settle(frame: Frame, w: Array, rng: np.random.Generator) -> Fit:
    """The optimum nearest to w. The loss starts out sharp, or far poison would draw w back."""
    loss, C = schedule(frame)[1]
    start = Fit.of(frame, w)
    scale = (C * frame.size) ** (1 / 3) / start.mean_margin(frame)
    settled = _minimise(frame, Fit(scale * w, scale * start.margins, start.mistakes), loss, C, rng)
    return start if settled.beaten_by(start.mistakes) else settled


def _minimise(frame: Frame, start: Fit, loss: Ramp, C: float, rng: np.random.Generator) -> Fit:
    near = (start.margins < REACH) & (start.margins > -REACH - loss.height)
    m, most = frame.size, max(NEAR_ROWS, NEAR_SHARE * frame.size)
    far_rows = max(FAR_ROWS, FAR_ROWS_PER_COLUMN * frame.dim)
    chances = np.minimum(np.where(near, most / max(near.sum(), 1), min(far_rows, most) / m), 1)
    rows = np.flatnonzero((rng.random(len(near)) < chances) & (frame.masses > 0))
    problem = frame.problem(frame.design(rows), frame.masses[rows] / chances[rows], C, TOLERANCE)
    return Fit.of(frame, problem.solve(loss, start=start.w))
