"""The sceptical fit: filter, refit under a bounded loss, and turn toward fewer mistakes."""

import math
from typing import Self

import attrs
import numpy as np

from arena.core.matrices import Array, Indices, Mask
from learners.robust.compromise import compromise
from learners.robust.hypothesis import Hypothesis
from learners.robust.outliers import Outliers
from learners.robust.regression import Regression
from learners.robust.turning import Turner

# The bounded loss is −log(1 + p), under which a far mistake hardly pulls.
FLOOR = 1.0
# Outliers stay out of the fit, and count for less, if the inliers contradict these shares of them.
LEFT_OUT, DOUBTED = 0.3, 0.7
# Against logistic regression a doubted row still counts this much, since it may be honest.
LEAST_COUNT = 2 / 3
# To be preferred, the unfiltered fit must get this share of the rows more right, and a row more for
# every so many columns, since a wide fit finds room for poison.
ROWS_TO_GAIN, COLUMNS_PER_ROW = 0.01, 20
MOST_TURNS = 4
# After a turn the loss starts with margins this large, or the poison would draw the fit back.
SHARP = 6


@attrs.frozen(eq=False)
class Sceptic:
    hypothesis: Hypothesis
    counts: Array
    """What each row counts for when this fit is compared with logistic regression."""
    doubted: Mask
    """The outliers whose whole group the inliers contradict."""
    turner: Turner

    @classmethod
    def fit(
        cls,
        plain: Regression,
        logistic: Hypothesis,
        labels: Indices,
        crowds: Array,
        rng: np.random.Generator,
    ) -> Self:
        features, masses = plain.features, plain.masses
        outliers = Outliers.of(features, labels, logistic, rng)
        ordinary = outliers.inside / crowds**2
        strict = attrs.evolve(plain, trust=ordinary, normalised=True).solve()
        contradiction = outliers.contradiction(strict, masses)
        doubted = contradiction > DOUBTED
        counts = masses / crowds / features.remoteness * np.where(doubted, LEAST_COUNT, 1)

        bounded = attrs.evolve(plain, trust=1 / crowds, normalised=True, floor=FLOOR)
        # The start is sharpened, or the rows that were left out would draw the fit back.
        h = attrs.evolve(bounded, trust=(contradiction < LEFT_OUT) / crowds).solve(strict * 2)
        # A filter can also take out the honest rows and leave the poison.
        unfiltered = bounded.solve(logistic)
        gain = counts @ h.wrong_held_out - counts @ unfiltered.wrong_held_out
        if gain > ROWS_TO_GAIN * masses.sum() + min(features.dim, masses.sum()) / COLUMNS_PER_ROW:
            h = unfiltered

        turner = Turner.of(features, masses / crowds * features.nearness, ordinary, rng)
        # The way to fewer mistakes can lead to the poison too.
        h = compromise(_descend(h, bounded, turner, counts), h, counts)
        return cls(h, np.maximum(counts, LEAST_COUNT * masses), doubted, turner)


def _descend(h: Hypothesis, bounded: Regression, turner: Turner, counts: Array) -> Hypothesis:
    """Leave a local optimum, for as long as some turn makes clearly fewer mistakes."""
    for _ in range(MOST_TURNS):
        own, rivals = h.mistakes(counts), [turning.best(counts) for turning in turner.turnings(h)]
        turned = min([h, *rivals], key=lambda g: g.mistakes(counts))
        if turned.mistakes(counts) >= own - math.sqrt(own) / 2:
            break
        settled = bounded.solve(turned * (SHARP / turned.scale(bounded.masses)))
        h = min(settled, turned, key=lambda g: g.mistakes(counts))
    return h
