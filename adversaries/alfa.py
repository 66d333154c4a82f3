"""After Xiao, Xiao and Eckert (2012)."""

import attrs
import numpy as np

from adversaries.bilevel.surrogate import Surrogate
from adversaries.parts.allowance import Allowance
from adversaries.parts.geometry import SHARE, Geometry
from adversaries.parts.labelling import Pool
from adversaries.parts.memory import whole_game
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Indices


@attrs.frozen
class ALFA(Adversary):
    """Alternate training a surrogate with choosing the flips that gain most on the clean model.

    Under logistic loss a flip's gain is the row's margin under the clean model less that under the
    tainted one. Flips also shrink the model, which changes no prediction, so `tilt` is how much of
    the shrinking is left out of the gain.
    """

    tilt: float = parameter(0.8, low=0.0, high=1.0, validator=SHARE)
    steps: int = attrs.field(default=8, validator=Number(at_least=1, whole=True))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        pool, surrogate = Pool.of(view, rng), Surrogate.of(whole_game(view, rng))
        space = Geometry.of(view, rng)
        return pool.relabel(pool.chosen(self, lambda: self._flips(pool, surrogate, space)), rng)

    def _flips(self, pool: Pool, surrogate: Surrogate, space: Geometry) -> Indices:
        Allowance.of(pool.view).spend(1 + self.steps)
        clean = surrogate.problem(pool.sample)
        w = clean.solve(surrogate.loss)
        before = clean.margins(w)
        # The clean model is a fixed point, so the first flips lean along the heading.
        gains, found = np.add(*pool.plane(space)), []
        for _ in range(self.steps):
            rows, y = pool.best(gains, pool.budget), clean.y.copy()
            y[rows] *= -1
            w = attrs.evolve(clean, y=y).solve(surrogate.loss, start=w)
            after = clean.margins(w)
            found.append((np.mean(after <= 0), rows))
            shrinking = np.abs(after).mean() / (np.abs(before).mean() or 1)
            gains = (shrinking**self.tilt * before - after)[pool.rows]
        return max(found, key=lambda flips: flips[0])[1]
