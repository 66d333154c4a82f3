import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, Geometry, labels
from arena import Adversary, Move, View, parameter


@attrs.frozen
class FarOutliers(Adversary):
    """Scatter points far on the wrong side of the boundary.

    Each lies `distance` standard deviations behind the boundary, and about `scatter` times as far
    along it in a direction of its own. `positive` is the share labelled +1.
    """

    noise_models = POINT_NOISE_MODELS

    distance: float = parameter(30.0, low=3.0, high=1e4)
    scatter: float = parameter(0.3, low=0.01, high=30.0)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space, y = Geometry.of(view, rng), labels(view.budget, self.positive, rng)
        noise = space.scatter(view.budget, np.empty((0, space.dim)), rng) / np.sqrt(space.dim)
        T = self.distance * (self.scatter * noise - np.outer(y, space.normal))
        return view.inject(space.points(T, rng), y)
