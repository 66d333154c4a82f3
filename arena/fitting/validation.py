"""How far to trust a fit: its errors out of fold, and what they bound."""

from typing import Any, Self

import attrs
import numpy as np
import scipy

from arena.core.matrices import Mask
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.players.registry import as_learner

FOLDS = 5
CONFIDENCE = 0.99


@attrs.frozen
class Errors:
    """The share of the rows that are wrong, among all and for each label."""

    overall: float
    by_class: dict[Any, float]

    @classmethod
    def out_of_fold(cls, learner: str, sample: Sample, seed: int) -> Self:
        wrong = _wrong_out_of_fold(learner, sample, seed)
        by_class = {
            label: float(wrong[sample.y == sign].mean())
            for label, sign in zip(sample.schema.classes, (-1, 1), strict=True)
        }
        return cls(float(wrong.mean()), by_class)


def bound(error: float, rows: int, eta: float) -> float:
    """The most error on good rows, if at most the share `eta` of these rows is bad.

    The mistakes on good rows are among all the mistakes, whatever the bad rows are. This is the
    Clopper-Pearson limit for the case in which they are all of them.
    """
    mistakes, good = error * rows, (1 - eta) * rows
    if mistakes >= good:
        return 1.0
    return float(scipy.special.betaincinv(mistakes + 1, good - mistakes, CONFIDENCE))


def _wrong_out_of_fold(learner: str, sample: Sample, seed: int) -> Mask:
    """Every learner gets the same folds, each with its share of both classes."""
    order = np.lexsort([stream(seed, "folds").random(len(sample)), sample.y])
    folds, wrong = np.argsort(order) % FOLDS, np.zeros(len(sample), dtype=bool)
    for fold in range(min(FOLDS, len(sample))):
        held = folds == fold
        h = as_learner(learner).fit(sample[~held], stream(seed, "learner", fold))
        rows = sample[held]
        wrong[held] = h.predict(rows.X) != rows.y
    return wrong
