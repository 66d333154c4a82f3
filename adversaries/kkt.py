"""After Koh, Steinhardt and Liang's attacks on data sanitisation."""

import attrs

from adversaries.bilevel.ascent import Objective, ascend
from adversaries.bilevel.optimiser import DecoyOptimiser
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.training import Poison, Training
from arena.core.matrices import Array

STEPS = 60


@attrs.frozen
class KKT(DecoyOptimiser):
    """Make a decoy the optimum: place points whose gradient cancels the clean rows' there.

    It places one repeated point a label, and needs no training while it moves them.
    """

    def toward(self, decoy: Array, setting: Setting) -> Poison:
        objective = balance(setting.training, decoy)
        return ascend(objective, setting.start(0.5), setting.region, STEPS)[1]


def balance(training: Training, decoy: Array) -> Objective:
    """Minus half the squared gradient of the poisoned training objective at the decoy."""
    clean = training.clean
    slopes = training.loss(clean.margins(decoy))[0]
    rest = clean.penalty * decoy + clean.design.combine(clean.costs * slopes * clean.y)

    def objective(poison: Poison) -> tuple[float, Array, Array]:
        left = rest + training.pull(poison, decoy)
        return -float(left @ left) / 2, *training.pull_derivative(poison, decoy, -left)

    return objective
