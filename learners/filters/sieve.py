"""The rows that are still trusted."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from arena import Sample
from arena.core.matrices import Array, Indices, Mask, by_row, entries, with_entries
from arena.engine.referee import as_rows
from learners.parts.design import Design, Scaling


class Sieve:
    """An unbounded filter deletes everything in low dimension, and erases a small class.

    So at most `share` of the weight can go, by default 0.05 + 3η, and each class keeps more than
    `reserve` of its own. `rounds` lists the rows of each removal.
    """

    def __init__(self, sample: Sample, share: float | None = None, reserve: float = 0.25) -> None:
        self.sample = sample
        self.kept: Mask = np.ones(len(sample), dtype=bool)
        self.masses = sample.masses.copy()
        """The sample's weights, with 0 for the rows that were removed."""
        self.rounds: list[Indices] = []
        self.capped = False
        """Whether a filter has asked for more than it was allowed."""
        self._classes = (sample.y > 0).astype(np.int8)
        sizes = np.bincount(self._classes, self.masses, minlength=2)
        self._spare = (1 - reserve) * (1 - 1e-9) * sizes
        self.allowance = float((0.05 + 3 * sample.eta if share is None else share) * sizes.sum())

    @cached_property
    def design(self) -> Design:
        """All the rows, in coordinates on which the removed ones have no say."""
        sample = self.sample
        if sample.through_origin or self.kept.all():
            return Design.of(sample)
        # Removed rows become zeros, since they might overflow on the scale of the rest.
        X = with_entries(sample.X, entries(sample.X) * by_row(sample.X, self.kept.astype(float)))
        return Design.standardised(X, Scaling.of(Sample(X, sample.y, self.masses)), overwrite=True)

    @property
    def shares(self) -> Array:
        return np.asarray(self.masses / self.masses.sum())

    def fork(self) -> "Sieve":
        """A copy, on which removals can be tried."""
        twin = copy(self)
        twin.kept, twin.masses = self.kept.copy(), self.masses.copy()
        twin.rounds, twin._spare = list(self.rounds), self._spare.copy()
        return twin

    def median(self, values: Array) -> float:
        """Over the trusted rows that have any weight."""
        return float(np.median(values[self.masses > 0]))

    def above(self, scores: Array, limit: float) -> Indices:
        """The trusted rows that score at least this, highest first."""
        rows = np.flatnonzero((self.masses > 0) & (scores >= limit))
        return rows[np.argsort(-scores[rows])]

    def remove(self, rows: Any) -> Indices:
        """Remove as many as is allowed, from the first on, and say which. Takes a mask too."""
        suspects = as_rows(rows, len(self.kept))
        classes, masses = self._classes[suspects], self.masses[suspects]
        taken = np.where(classes, np.cumsum(masses * classes), np.cumsum(masses * (1 - classes)))
        allowed = suspects[taken <= self._spare[classes]]
        removed: Indices = allowed[np.cumsum(self.masses[allowed]) <= self.allowance]
        self.capped |= len(removed) < len(suspects)
        if removed.size:
            loss = np.bincount(self._classes[removed], self.masses[removed], minlength=2)
            self._spare -= loss
            self.allowance = 0 if len(removed) < len(allowed) else self.allowance - loss.sum()
            self.kept[removed], self.masses[removed] = False, 0
            self.rounds.append(removed)
            if not self.sample.through_origin:
                vars(self).pop("design", None)
        return removed


class Filter(ABC):
    replayable = True

    @abstractmethod
    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        """Remove rows from the sieve."""


def sifted(sample: Sample, filters: tuple[Filter, ...], rng: np.random.Generator) -> Sieve:
    """A sieve with the default allowance, after each of the filters in turn."""
    sieve = Sieve(sample)
    for step in filters:
        step.sift(sieve, rng)
    return sieve
