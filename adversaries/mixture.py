import attrs
import numpy as np

from adversaries.parts.geometry import SHARE
from adversaries.parts.split import Part, split
from adversaries.quiet_cluster import QuietCluster
from adversaries.wedge import Wedge
from arena import Adversary, Move, View, parameter
from arena.players.registry import as_adversary


@attrs.frozen
class Mixture(Adversary):
    """Split the budget between any two attacks, which may be mixtures themselves.

    `first` gets `share` of it. `second` pulls `turn` degrees away from the first's direction.
    """

    first: Adversary = attrs.field(default=QuietCluster(), converter=as_adversary)
    second: Adversary = attrs.field(default=Wedge(), converter=as_adversary)
    share: float = parameter(0.5, low=0.1, high=0.9, validator=SHARE)
    turn: float = parameter(0.0, low=0.0, high=180.0)

    def plays_under(self, noise: str) -> bool:
        return self.first.plays_under(noise) and self.second.plays_under(noise)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        parts = Part(self.first, self.share), Part(self.second, 1 - self.share, self.turn)
        return split(view, parts, rng)
