"""After Biggio, Nelson and Laskov (2012), and Koh and Liang (2017)."""

import attrs

from adversaries.bilevel.ascent import STRIDE, Objective, ascend
from adversaries.bilevel.optimiser import Optimiser
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.training import Poison, Training
from arena.core.checks import Number
from arena.core.matrices import Array


@attrs.frozen
class Gradient(Optimiser):
    """Ascend the victim's error on clean data, through the conditions of its optimum.

    It moves one repeated point a label, and the labels' shares. Several starts take a few steps
    each, and the best of them takes `steps` more: by default 24, or 60 on wide data.
    """

    steps: int | None = attrs.field(default=None, validator=Number(1, whole=True, optional=True))

    def optimise(self, setting: Setting) -> Poison:
        training, region = setting.training, setting.region
        steps = self.steps or (24 if training.clean.design.narrow else 60)
        starts = [
            ascend(
                damage(training), setting.start(positive), region, min(steps // 4, 8), STRIDE / 2
            )
            for positive in setting.splits
        ]
        _, poison = max(starts, key=lambda found: found[0])
        return ascend(damage(training), poison, region, steps)[1]


def damage(training: Training) -> Objective:
    """The error of the surrogate once it is trained on the poison, with smoothed gradients."""
    latest = None

    def objective(poison: Poison) -> tuple[float, Array, Array]:
        nonlocal latest
        latest = w = training.fit(poison, start=latest)
        error, gradient = training.error_gradient(w)
        return error, *training.influence(poison, w, gradient)

    return objective
