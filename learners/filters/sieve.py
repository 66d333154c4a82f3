"""The rows that are still trusted."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from arena import Sample
from arena.core.matrices import Array, Indices, Mask, by_row, entries, with_entries
from learners.parts.design import Design, Scaling


class Sieve:
    """An unbounded filter deletes everything in low dimension, and erases a small class.

    So at most `share` of the rows can go, by default 0.05 + 3η, and each class keeps at least
    `reserve` of its own, and one row.
    """

    def __init__(self, sample: Sample, share: float | None = None, reserve: float = 0.25) -> None:
        self.sample = sample
        self.kept: Mask = np.ones(len(sample), dtype=bool)
        self.allowance = int((0.05 + 3 * sample.eta if share is None else share) * len(sample))
        self._classes = (sample.y > 0).astype(np.intp)
        sizes = np.bincount(self._classes, minlength=2)
        self._spare = sizes - np.maximum(np.ceil(reserve * sizes), np.minimum(sizes, 1))

    @property
    def masses(self) -> Array:
        """The sample's weights, with 0 for the rows that were removed."""
        return self.sample.masses * self.kept

    @cached_property
    def design(self) -> Design:
        """All the rows, in coordinates on which the removed ones have no say."""
        sample = self.sample
        if sample.through_origin or self.kept.all():
            return Design.of(sample)
        # Removed rows become zeros, since they might overflow on the scale of the rest.
        X = with_entries(sample.X, entries(sample.X) * by_row(sample.X, self.kept.astype(float)))
        return Design.standardised(X, Scaling.of(sample[self.kept]))

    def above(self, scores: Array, limit: float) -> Indices:
        """The trusted rows that score at least this, highest first."""
        rows = np.flatnonzero(self.kept & (scores >= limit))
        return rows[np.argsort(-scores[rows])]

    def remove(self, suspects: Indices) -> Indices:
        """Remove as many as is allowed, from the first on, and say which."""
        classes = self._classes[suspects]
        rank = np.where(classes, np.cumsum(classes), np.cumsum(1 - classes))
        removed: Indices = suspects[rank <= self._spare[classes]][: self.allowance]
        self.kept[removed] = False
        self.allowance -= len(removed)
        self._spare -= np.bincount(self._classes[removed], minlength=2)
        if removed.size and not self.sample.through_origin:
            vars(self).pop("design", None)
        return removed


class Filter(ABC):
    @abstractmethod
    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        """Remove rows from the sieve."""
