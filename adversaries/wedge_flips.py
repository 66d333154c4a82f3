import attrs
import numpy as np

from adversaries.parts.geometry import SHARE, Geometry
from adversaries.parts.labelling import Pool
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number


@attrs.frozen
class WedgeFlips(Adversary):
    """Give wrong labels to real rows in the wedge between the target and a false halfspace.

    The wedge holds `width` times as many rows as the budget, and `tilt` above 1 takes more of them
    from its outer edge. A `blunt` wedge gives up the rows near its axis for those far along the
    boundary, which have more leverage. `positive` is the share that ends up labelled +1.
    """

    width: float = parameter(1.5, low=0.3, high=8.0, validator=Number(above=0))
    tilt: float = parameter(1.0, low=0.3, high=30.0, validator=Number(above=0))
    blunt: float = parameter(0.01, low=0.003, high=10.0, validator=Number(above=0))
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        pool, space = Pool.of(view, rng), Geometry.of(view, rng)
        size = pool.size(self.width)
        wedge = pool.chosen(
            self, lambda: pool.best(pool.leverage(space, self.blunt), size, self.positive)
        )
        # Adding Gumbel noise to log-weights, and taking the largest, samples without replacement.
        keys = (self.tilt - 1) * np.log1p(np.arange(len(wedge))) + rng.gumbel(size=len(wedge))
        return pool.relabel(wedge[np.argsort(-keys)[: pool.budget]], rng)
