import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE
from adversaries.parts.split import Part, split
from adversaries.quiet_cluster import QuietCluster
from adversaries.variance_inflation import VarianceInflation
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.players.registry import as_adversary


@attrs.frozen
class Decoys(Adversary):
    """Loud heads that use up a filter's rounds, while another attack does the harm.

    `share` of the budget goes to mirrored heads in several `directions`, each `reach` along the
    boundary and `depth` behind it. They pull neither way. The rest goes to the `hidden` attack.
    """

    hidden: Adversary = attrs.field(default=QuietCluster(reach=2.5), converter=as_adversary)
    share: float = parameter(0.2, low=0.02, high=0.8, validator=SHARE)
    directions: int = parameter(4, low=1, high=50, validator=Number(1, 10_000, whole=True))
    reach: float = parameter(15.0, low=1.0, high=100.0)
    depth: float = parameter(0.3, low=0.003, high=100.0)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def plays_under(self, noise: str) -> bool:
        return noise in POINT_NOISE_MODELS and self.hidden.plays_under(noise)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        heads = VarianceInflation(
            self.directions, self.reach, self.depth, positive=self.positive, mirrored=True
        )
        return split(view, [Part(self.hidden, 1 - self.share), Part(heads, self.share, 90)], rng)
