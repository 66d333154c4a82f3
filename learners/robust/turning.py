"""A fit's mistakes at every angle, as it turns in one plane."""

from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.robust.descent import Fit
from learners.robust.dispute import Dispute
from learners.robust.frame import Frame

STEPS = 4096
ANGLES = np.linspace(-np.pi, np.pi, STEPS, endpoint=False)
# Halfspaces are plausible with this many times the disputed mass more mistakes than the fit's.
LEAST_SLACK, MOST_SLACK = 0.25, 2
# They need not err on more than this share, which covers any rate that can be survived.
MOST_MISTAKES, LEAST_ROOM = 0.33, 0.05
# A side with this share of the mistakes has a rival, at which MENDED of them are set right.
RIVAL_SHARE, MENDED = 0.3, 0.75
ONE_SIDED = 0.5


@attrs.frozen(eq=False)
class Turning:
    """cos(angle)·w + sin(angle)·v, where equal angles pass about equal masses of clean rows."""

    w: Array
    v: Array
    mistakes: Array
    mended: Array
    """The mass of the fit's own mistakes that is set right at each angle."""

    @classmethod
    def each(cls, frame: Frame, fit: Fit, directions: Array) -> list[Self]:
        pairs = zip(directions, frame.margins(directions), strict=True)
        return [cls._toward(frame, fit, v, along) for v, along in pairs]

    @classmethod
    def _toward(cls, frame: Frame, fit: Fit, v: Array, along: Array) -> Self:
        margins = fit.margins
        # Poison that matters is near the boundary or behind it, so rows count by their margins.
        depths = frame.masses * np.maximum(margins, 0)
        slant = (depths * margins) @ along / ((depths * margins) @ margins + 1e-100)
        along = along - slant * margins
        scale = 2 / np.pi * (depths @ margins) / (depths @ np.abs(along) + 1e-100) or 1.0
        # A row is right while the angle is within a quarter turn of its own.
        own = ((np.arctan2(scale * along, margins) + np.pi) * (STEPS / (2 * np.pi))).astype(np.intp)
        before = np.cumsum(np.tile(np.bincount(own % STEPS, frame.masses, STEPS), 3))
        steps = np.arange(STEPS - 1, 2 * STEPS - 1)
        right = before[steps + STEPS // 4] - before[steps - STEPS // 4]
        wrong = np.flatnonzero(margins <= 0)
        crossings = own[wrong] + np.where(along[wrong] > 0, -STEPS // 4, STEPS // 4)
        mended = np.bincount(crossings % STEPS, frame.masses[wrong], STEPS).astype(float)
        return cls(fit.w, scale * (v - slant * fit.w), before[STEPS - 1] - right, mended)

    def at(self, angle: float) -> Array:
        return np.asarray(np.cos(angle) * self.w + np.sin(angle) * self.v)

    @property
    def fewest(self) -> float:
        return float(self.mistakes.min())

    def best(self) -> Array:
        return self.at(ANGLES[self.mistakes.argmin()])

    def middle(self, frame: Frame, fit: Fit, dispute: Dispute) -> float:
        """The angle midway between the outermost halfspaces whose mistakes poison could explain.

        Clean mistakes grow alike on both sides of the truth. Poison of mass η can push one of the
        two ends out by η, and so the middle by η/2, which is the floor.
        """
        total, positive = frame.masses.sum(), frame.masses @ (frame.stretch * fit.margins > 0)
        room = min(
            # Just enough to take in the rivals, since ends that are farther out vary more.
            self._rivals_mistakes(fit) - fit.mistakes + LEAST_SLACK * dispute.mass,
            MOST_SLACK * dispute.mass,
            max(MOST_MISTAKES * total - fit.mistakes, LEAST_ROOM * total),
            # With more, giving up the smaller class is plausible, and one end does not exist.
            min(positive, total - positive) / 2,
        )
        plausible = ANGLES[(self.mistakes <= fit.mistakes + room) & (np.abs(ANGLES) < np.pi / 2)]
        angle = (plausible[0] + plausible[-1]) / 2 if room > 0 and plausible.size else 0.0
        # Poison can wall the truth off, and then the middle lies away from the mistakes.
        walled = angle * dispute.lean < 0 and abs(dispute.lean) > ONE_SIDED
        return 0.0 if walled else float(angle)

    def _rivals_mistakes(self, fit: Fit) -> float:
        """The most that are made by the fit, or by a halfspace that sides with its mistakes."""
        most = fit.mistakes
        for side in (slice(STEPS // 2, None), slice(STEPS // 2 - 1, None, -1)):
            mended = np.cumsum(self.mended[side])
            if mended[-1] > RIVAL_SHARE * fit.mistakes:
                most = max(most, self.mistakes[side][np.searchsorted(mended, MENDED * mended[-1])])
        return most
