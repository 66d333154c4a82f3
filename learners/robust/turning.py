"""Turning a hypothesis toward its mistakes.

Turn a halfspace away from the truth, and its mistakes fill a wedge whose first two moments point
the way back. In the plane of that direction the mistakes can be counted at every angle.
"""

import math
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array, unit
from learners.robust.features import Features
from learners.robust.hypothesis import Hypothesis

STEPS = 4096
ANGLES = np.linspace(-np.pi, np.pi, STEPS, endpoint=False)
MOST_ROWS = 4000
POWER_STEPS = 12


@attrs.frozen(eq=False)
class Turning:
    """cos(angle)·h + sin(angle)·v, where more of h's mistakes are mended above 0 than below."""

    h: Hypothesis
    v: Hypothesis
    lean: float
    """How much more of h's mistakes lies on v's side, beyond what chance would put there."""

    @classmethod
    def toward(cls, h: Hypothesis, v: Hypothesis, masses: Array) -> Self:
        """v is made to look to the rows as a perpendicular of h's length does to Gaussian ones."""
        along = (h.contrasts * v.scores).sum(axis=0)
        # Poison that matters is near the boundary or behind it, so rows count by their margins.
        depths = masses * np.maximum(h.margins, 0)
        slant = (depths * h.margins) @ along / ((depths * h.margins) @ h.margins + 1e-100)
        along -= slant * h.margins
        scale = 2 / np.pi * (depths @ h.margins) / (depths @ np.abs(along) + 1e-100)
        lean = (masses * h.wrong) @ np.sign(along)
        chance = math.sqrt(h.weights.size * h.mistakes(masses)) / 2
        return cls(h, (v + h * -slant) * math.copysign(scale, lean), abs(lean) - chance)

    def at(self, angle: float) -> Hypothesis:
        return self.h * math.cos(angle) + self.v * math.sin(angle)

    def mistakes(self, masses: Array) -> Array:
        """Their mass at each of ANGLES. With many classes, against each row's present rival."""
        along = (self.h.contrasts * self.v.scores).sum(axis=0)
        # A row is right while the angle is within a quarter turn of its own.
        own = ((np.arctan2(along, self.h.margins) + np.pi) * (STEPS / (2 * np.pi))).astype(np.intp)
        before = np.cumsum(np.tile(np.bincount(own % STEPS, masses, STEPS), 3))
        steps = np.arange(STEPS - 1, 2 * STEPS - 1)
        return np.asarray(masses.sum() - before[steps + STEPS // 4] + before[steps - STEPS // 4])

    def best(self, masses: Array) -> Hypothesis:
        """At the middle one of the angles with the fewest mistakes."""
        mistakes = self.mistakes(masses)
        fewest = ANGLES[mistakes <= mistakes.min() + 1e-6]
        return self.at(fewest[len(fewest) // 2])

    def halfway(self, masses: Array, room: float) -> Hypothesis:
        """Midway between the outermost angles with at most `room` more mistakes than h.

        Clean mistakes grow alike on both sides of the truth. Poison of mass η can push one of the
        two ends out by η, and so the middle by η/2, which is the floor.
        """
        mistakes = self.mistakes(masses)
        plausible = ANGLES[(mistakes <= mistakes[STEPS // 2] + room) & (np.abs(ANGLES) < np.pi / 2)]
        middle = max((plausible[0] + plausible[-1]) / 2, 0)
        found = self.at(plausible[plausible <= middle][-1])
        # With many classes, a turn can bring in rivals that the count did not see.
        return found if found.mistakes(masses) <= self.h.mistakes(masses) + room else self.h


@attrs.frozen(eq=False)
class Turner:
    """Finds the planes in which to turn. A table with no `whitening` is too wide for that."""

    features: Features
    masses: Array
    whitening: Array | None
    rng: np.random.Generator

    @classmethod
    def of(cls, features: Features, masses: Array, trust: Array, rng: np.random.Generator) -> Self:
        """Only trusted rows whiten, since poison that inflates a direction would hide it."""
        return cls(features, masses, features.whitening(trust) if features.narrow else None, rng)

    @cached_property
    def _unwhitening(self) -> Array:
        assert self.whitening is not None
        return np.asarray(np.linalg.inv(self.whitening))

    def turnings(self, h: Hypothesis) -> list[Turning]:
        """Toward the mean of h's mistakes, and toward their principal direction.

        Poison can cancel the mean with mistakes on the other side, but those add to the variance.
        """
        features, whitening = self.features, self.whitening
        # So few mistakes point nowhere.
        if whitening is None or h.mistakes(self.masses) <= features.dim / 4:
            return []
        rows = np.sort(self.rng.permutation(np.flatnonzero(self.masses * h.wrong))[:MOST_ROWS])
        Z, contrasts = features.block(rows) @ whitening, h.contrasts[:, rows]
        shares = self.masses[rows] / self.masses[rows].sum()
        normal = unit(np.ravel(features.standard(h.weights) @ self._unwhitening.T))

        def across(factors: Array) -> Array:
            v = ((contrasts * (shares * factors)) @ Z).ravel()
            return unit(v - (v @ normal) * normal).reshape(h.weights.shape)

        mean = principal = across(np.ones(len(rows)))
        for _ in range(POWER_STEPS):
            along = (contrasts * (principal @ Z.T)).sum(axis=0)
            principal = across(along + shares @ along)
        found = (features.raw(v @ whitening.T) for v in (mean, principal))
        return [
            Turning.toward(h, Hypothesis.of(v, features.X, h.signs), self.masses) for v in found
        ]
