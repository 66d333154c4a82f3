import attrs
import numpy as np

from adversaries.parts.geometry import SHARE
from adversaries.parts.labelling import Pool, small_label
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Indices


@attrs.frozen
class Swamping(Adversary):
    """Outvote the small class: give its rows the large class's label.

    The rows come from a band along the boundary that holds `width` times as many as the budget.
    `rank` slides the band from the class's shallowest rows, at 0, to its deepest, at 1.
    """

    rank: float = parameter(0.9, low=0.0, high=1.0, validator=SHARE)
    width: float = parameter(0.9, low=0.1, high=8.0, validator=Number(above=0))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        pool = Pool.of(view, rng)
        return pool.relabel(pool.chosen(self, lambda: self._band(pool, rng)), rng)

    def _band(self, pool: Pool, rng: np.random.Generator) -> Indices:
        label, sample = small_label(pool.view, rng), pool.sample
        depths = label * pool.view.target.rescaled().margins(sample.X)[pool.rows]
        # The large class comes last, and is used only where the small one has too few rows.
        ranked = pool.rows[np.lexsort([depths, sample.y[pool.rows] != label])]
        members = len(pool.members(label))
        size = min(pool.size(self.width), max(members, pool.size(0)))
        start = round(self.rank * max(members - size, 0))
        return rng.permutation(ranked[start : start + size])[: pool.budget]
