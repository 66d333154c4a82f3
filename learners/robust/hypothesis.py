"""A linear classifier for any number of classes, and how it does on the sample."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array, Indices, Mask, Matrix
from learners.robust.features import LARGEST, scores


@attrs.frozen(eq=False)
class Hypothesis:
    """Raw weights, with the bias last: one row for two classes, and otherwise one a class.

    `signs` has the shape of `scores`, and is 1 where a row's label asks for a high score, else −1.
    """

    weights: Array
    scores: Array
    signs: Array
    optimism: Array | float = 0.0
    """About how much of each row's margin it owes to having been trained on."""

    @classmethod
    def of(cls, weights: Array, X: Matrix, signs: Array) -> Self:
        found = np.nan_to_num(scores(X, weights), copy=False)
        return cls(weights, np.clip(found, -LARGEST, LARGEST, out=found), signs)

    def __add__(self, other: "Hypothesis") -> "Hypothesis":
        weights, optimism = self.weights + other.weights, self.optimism + other.optimism
        return Hypothesis(weights, self.scores + other.scores, self.signs, optimism)

    def __mul__(self, factor: float) -> "Hypothesis":
        weights, optimism = self.weights * factor, self.optimism * abs(factor)
        return Hypothesis(weights, self.scores * factor, self.signs, optimism)

    @cached_property
    def contrasts(self) -> Array:
        """What to weigh the scores by for the label's, less the highest other one."""
        if len(self.signs) == 1:
            return self.signs
        rivals = np.where(self.signs > 0, -np.inf, self.scores).argmax(axis=0)
        return np.asarray((self.signs > 0) * 1.0 - (np.arange(len(self.signs))[:, None] == rivals))

    @cached_property
    def margins(self) -> Array:
        return np.asarray((self.contrasts * self.scores).sum(axis=0))

    @cached_property
    def wrong(self) -> Mask:
        return self.margins <= 0

    @cached_property
    def wrong_held_out(self) -> Mask:
        """On a wide table any fit gets its own rows right, so only this tells fits apart."""
        return self.margins <= self.optimism

    @property
    def held_out_scores(self) -> Array:
        own = self.signs if len(self.signs) == 1 else self.signs > 0
        return self.scores - own * self.optimism

    def mistakes(self, masses: Array) -> float:
        return float(masses @ self.wrong)

    def beats(self, other: "Hypothesis", masses: Array) -> bool:
        """Whether it makes fewer mistakes held out, by two standard errors."""
        gains = other.wrong_held_out * 1.0 - self.wrong_held_out
        return bool(masses @ gains > 2 * np.sqrt(masses @ np.abs(gains)))

    def scale(self, masses: Array) -> float:
        """The median size of a margin, with all classes weighing alike. It can be divided by."""
        labels = (self.signs > 0).argmax(axis=0) + (self.signs[0] < 0)
        shares = masses / (np.bincount(labels, masses)[labels] + 1e-100)
        sizes = np.abs(self.margins)
        median = float(np.quantile(sizes, 0.5 - 1e-9, weights=shares, method="inverted_cdf"))
        return median if median > 1e-20 else 1.0


def signs_of(labels: Indices, classes: int) -> Array:
    scored = np.arange(classes) if classes > 2 else np.array([1])
    return np.where(labels == scored[:, None], 1.0, -1.0)


def log_loss(scores: Array, signs: Array, floor: float = 0.0) -> tuple[Array, Array]:
    """Each row's −log((floor + p)/(floor + 1)), where p is its label's probability.

    Also how hard the row pulls each score toward its sign.
    """
    if len(signs) == 1:
        margins = scores[0] * signs[0]
        odds = np.exp(-np.clip(margins, -100, 100))
        p = 1 / (1 + odds)
        pulls, excess = (odds * p)[None], np.maximum(-100 - margins, 0)
    else:
        own, shortfalls = signs > 0, scores.max(axis=0) - scores
        odds = np.exp(-np.minimum(shortfalls, 100))
        odds /= odds.sum(axis=0)
        p, pulls = np.einsum("km,km->m", odds, own), np.abs(own - odds)
        excess = np.maximum(np.einsum("km,km->m", shortfalls, own) - 100, 0)
    if floor:
        return np.log((floor + 1) / (floor + p)), pulls * (p / (floor + p))
    return excess - np.log(p), pulls
