import attrs
import numpy as np

from adversaries.parts.geometry import SHARE
from arena import Adversary, Move, View, parameter


@attrs.frozen
class BoundaryFlips(Adversary):
    """Flip the labels nearest the boundary, or those farthest from it.

    `rank` slides from the nearest rows, at 0, to the farthest, at 1.
    """

    noise_models = ("nasty", "label")

    rank: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        distances = np.abs(view.target.margins(view.sample.X))
        nearest_first = view.rows[np.argsort(distances[view.rows])]
        start = round(self.rank * (len(view.rows) - view.budget))
        return view.flip(nearest_first[start : start + view.budget])
