import math

import attrs
import numpy as np

from adversaries.mean_pull import MeanPull
from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE
from adversaries.parts.surrogates import odds
from arena import Adversary, Move, View, parameter


@attrs.frozen
class QuietCluster(Adversary):
    """A cluster that hugs the boundary, too close in for a filter to see.

    It lies `reach` standard deviations along the boundary, just so far behind it that a learner
    must turn by `width` times the twin's angle to fit it.
    """

    noise_models = POINT_NOISE_MODELS

    width: float = parameter(0.8, low=0.03, high=20.0)
    reach: float = parameter(1.5, low=0.1, high=30.0)
    spread: float = parameter(1.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        depth = self.reach * math.tan(min(self.width * math.pi * odds(view), 1.5))
        return MeanPull(depth, self.reach, self.spread, self.positive).attack(view, rng)
