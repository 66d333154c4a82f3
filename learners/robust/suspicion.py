"""The evidence against each training row, as a score and in words."""

from itertools import product
from typing import Any, Self

import attrs
import numpy as np

from arena.core.matrices import Array, Mask
from learners.robust.hypothesis import Hypothesis, log_loss

# The odds against a row at which it counts as poison.
DISTRUST = 25
# Up to this many times the usual mass of neighbours is no evidence.
CROWDED = 4
# The least odds against an outlier whose group the inliers contradict.
DOUBTED_ODDS = 5

LABEL = (
    "",
    "the model predicts another class, but classes overlap here",
    "the model all but rules out its label",
)
CROWD = ("", "it is one of a tight group of rows with this label")
FAR = ("", "its values are far from those of most rows")
GROUP = ("", "it is in a group of outliers whose label the other rows contradict")
WORDS = np.array(
    ["; ".join(filter(None, parts)) for parts in product(LABEL, CROWD, FAR, GROUP)], object
)


@attrs.frozen(eq=False)
class Suspicion:
    scores: Array
    distrusted: Mask
    reasons: Any

    @classmethod
    def of(cls, h: Hypothesis, crowding: Array, remoteness: Array, doubted: Mask) -> Self:
        """The odds against a row's label, raised if it is in a crowd or far. h is calibrated."""
        losses = log_loss(h.held_out_scores, h.signs)[0]
        against = np.expm1(np.minimum(losses, 100)) + 1e-12
        crowded = np.maximum(crowding / CROWDED, 1)
        # Such a group can be cheap to fit, and then the model itself has nothing against it.
        odds = np.maximum(against * crowded * remoteness, DOUBTED_ODDS * doubted)
        label = np.where(h.wrong_held_out, 1 + (against > DISTRUST), 0)
        kinds = 8 * label + 4 * (crowded > 1) + 2 * (remoteness > 1) + doubted
        # 1/2 at even odds. It nears 1 slowly, so that rounding keeps the order.
        scores = np.log1p(odds) / (np.log1p(odds) + np.log(2))
        return cls(scores, odds > DISTRUST, WORDS[kinds * (odds >= 1)])
