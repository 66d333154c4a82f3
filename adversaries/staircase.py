import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE
from adversaries.parts.split import Part, split
from adversaries.quiet_cluster import QuietCluster
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number


@attrs.frozen
class Staircase(Adversary):
    """Quiet clusters at growing depth, which walk a local optimiser away step by step.

    The last of the `steps` is the `quiet-cluster` with these parameters, and holds `growth` times
    as many rows as the first.
    """

    noise_models = POINT_NOISE_MODELS

    steps: int = parameter(4, low=2, high=10, validator=Number(1, 1000, whole=True))
    width: float = parameter(1.2, low=0.1, high=20.0)
    reach: float = parameter(1.5, low=0.1, high=30.0)
    growth: float = parameter(1.0, low=0.1, high=10.0, validator=Number(above=0))
    spread: float = parameter(1.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        widths = np.linspace(0, self.width, self.steps + 1)[1:]
        clusters = (QuietCluster(width, self.reach, self.spread, self.positive) for width in widths)
        weights = np.geomspace(1, self.growth, self.steps)
        return split(view, list(map(Part, clusters, weights)), rng)
