"""After Biggio, Nelson and Laskov (2012), and Koh and Liang (2017)."""

from operator import itemgetter

import attrs
import numpy as np

from adversaries.bilevel.ascent import STRIDE, Objective, ascend
from adversaries.bilevel.optimiser import Optimiser
from adversaries.bilevel.retraining import Retraining
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.training import Poison
from adversaries.parts.geometry import Geometry
from arena.core.checks import Number
from arena.core.matrices import Array

OPENING_STEPS, ISOTROPIC_STEPS, TABLE_STEPS, RESUMED_STEPS = 6, 24, 60, 15
ROUGH_FIT = 4
"""Newton steps for each step of the poison."""
BANDWIDTHS = 5.0, 1.3
"""Of the smoothed error. A wide one finds the way, and a narrow one follows the true error."""


@attrs.frozen
class Gradient(Optimiser):
    """Ascend the victim's error on clean data, through the conditions of its optimum.

    It moves one repeated point a label, and the labels' shares. A few starts take some steps each,
    and the best takes `steps` more: by default 24 on isotropic data, and otherwise 60. On a table
    one point is often cheap for the victim to fit, so there a crowd of points is tried as well.
    In a search, a variant goes on from the nearest one's optimum, by default for 15 steps.
    """

    steps: int | None = attrs.field(default=None, validator=Number(1, whole=True, optional=True))

    def cost(self, space: Geometry, resumed: bool) -> int:
        steps = self._steps(space, resumed)
        return steps if resumed else 3 * OPENING_STEPS + (1 if space.isotropic else 2) * steps

    def optimise(self, setting: Setting) -> Poison:
        def climb(poison: Poison, steps: int, stride: float = STRIDE) -> tuple[float, Poison]:
            return ascend(damage(setting.retraining, steps), poison, setting.region, steps, stride)

        earlier = setting.earlier
        steps = self._steps(setting.space, resumed=earlier is not None)
        if earlier is not None:
            inside = attrs.evolve(earlier, X=setting.region.project(earlier.X))
            return climb(inside, steps)[1]
        starts = [
            climb(setting.start(share), OPENING_STEPS, STRIDE / 2) for share in setting.splits
        ]
        finalists = [max(starts, key=itemgetter(0))[1]]
        if not setting.space.isotropic:
            finalists.append(setting.crowd())
        return max((climb(poison, steps) for poison in finalists), key=itemgetter(0))[1]

    def _steps(self, space: Geometry, resumed: bool) -> int:
        afresh = ISOTROPIC_STEPS if space.isotropic else TABLE_STEPS
        return self.steps or (RESUMED_STEPS if resumed else afresh)


def damage(retraining: Retraining, steps: int) -> Objective:
    """The error of the surrogate once it is trained on the poison, with smoothed gradients.

    The smoothing narrows over an ascent of this many steps.
    """
    highest, bandwidths = -1.0, iter(np.geomspace(*BANDWIDTHS, steps + 1))

    def objective(poison: Poison) -> tuple[float, Array, Array]:
        nonlocal highest
        retraining.fit(poison, ROUGH_FIT)
        if retraining.error > highest:
            # A rough fit gives a good direction, but a new best must be a true one.
            retraining.fit(poison)
            highest = max(highest, retraining.error)
        return retraining.error, *retraining.error_gradients(poison, next(bandwidths))

    return objective
