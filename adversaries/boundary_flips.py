import attrs
import numpy as np

from adversaries.geometry import SHARE
from arena import Adversary, Move, View, parameter


@attrs.frozen
class BoundaryFlips(Adversary):
    """Flip the labels nearest the boundary, or those farthest from it.

    `rank` slides from the nearest rows, at 0, to the farthest, at 1.
    """

    noise_models = ("nasty", "label")

    rank: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        nearest_first = np.argsort(np.abs(view.target.margins(view.sample.X)))
        start = round(self.rank * (len(view.sample) - view.budget))
        return view.flip(nearest_first[start : start + view.budget])
