"""After Biggio, Nelson and Laskov (2012), and Koh and Liang (2017)."""

from operator import itemgetter

import attrs

from adversaries.bilevel.ascent import STRIDE, Objective, ascend
from adversaries.bilevel.optimiser import Optimiser
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.training import Poison, Training
from adversaries.parts.whitening import Whitening
from arena.core.checks import Number
from arena.core.matrices import Array


@attrs.frozen
class Gradient(Optimiser):
    """Ascend the victim's error on clean data, through the conditions of its optimum.

    It moves one repeated point a label, and the labels' shares. A few starts take some steps each,
    and the best takes `steps` more: by default 24 on isotropic data, and otherwise 60. On a table
    one point is often cheap for the victim to fit, so there a crowd of points is tried as well.
    """

    steps: int | None = attrs.field(default=None, validator=Number(1, whole=True, optional=True))

    def optimise(self, setting: Setting) -> Poison:
        training, irregular = setting.training, isinstance(setting.space.whitening, Whitening)
        steps = self.steps or (60 if irregular else 24)

        def climb(poison: Poison, steps: int, stride: float = STRIDE) -> tuple[float, Poison]:
            return ascend(damage(training), poison, setting.region, steps, stride)

        starts = [climb(setting.start(share), 6, STRIDE / 2) for share in setting.splits]
        finalists = [max(starts, key=itemgetter(0))[1]]
        if irregular and training.clean.design.narrow:
            finalists.append(setting.crowd())
        elif irregular and len(finalists[0].y) == 1:
            # In many dimensions two labels start slowly, and often end higher.
            finalists.append(starts[0][1])
        return max((climb(poison, steps) for poison in finalists), key=itemgetter(0))[1]


def damage(training: Training) -> Objective:
    """The error of the surrogate once it is trained on the poison, with smoothed gradients."""
    latest = None

    def objective(poison: Poison) -> tuple[float, Array, Array]:
        nonlocal latest
        latest = w = training.fit(poison, start=latest)
        error, gradient = training.error_gradient(w)
        return error, *training.influence(poison, w, gradient)

    return objective
