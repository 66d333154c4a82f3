"""After Steinhardt, Koh and Liang (2017)."""

import attrs
import numpy as np

from adversaries.bilevel.optimiser import DecoyOptimiser
from adversaries.bilevel.retraining import Retraining
from adversaries.bilevel.setting import Setting
from adversaries.bilevel.training import Poison
from adversaries.parts.geometry import SIDES
from arena import parameter
from arena.core.matrices import Array, unit

STEPS = 12


@attrs.frozen
class MinMax(DecoyOptimiser):
    """Alternate training with adding the feasible point of highest loss.

    A point's margin under the decoy must be at least `margin`. That steers the model toward the
    decoy, and gets the points past a filter on the loss once it is there.
    """

    margin: float = parameter(0.0, low=-3.0, high=1.0)

    def toward(self, decoy: Array, setting: Setting) -> Poison:
        # Each point answers the latest model, so a rough fit would mislead all the later ones.
        retraining, points, labels = Retraining(setting.training, tolerance=0.002), [], []
        w = retraining.w
        for count in range(1, STEPS + 1):
            offers = [(*self._costliest(w, decoy, label, setting), label) for label in SIDES]
            _, point, label = min(offers, key=lambda offer: offer[0])
            points.append(point)
            labels.append(label)
            # Later points answer a better model, and so count for more.
            shares = np.arange(1.0, count + 1)
            poison = Poison(np.array(points), np.array(labels), shares / shares.sum())
            w = retraining.fit(poison)
        return poison

    def _costliest(
        self, w: Array, decoy: Array, label: float, setting: Setting
    ) -> tuple[float, Array]:
        """The least margin under w that the decoy allows a point of this label, and the point.

        By duality it is the farthest point in some direction between −w and the decoy.
        """
        training, dim = setting.training, len(setting.training.factor)
        prices = np.linspace(0, 1, 13)[:, None]
        directions = label * (prices * unit(decoy[:dim]) - (1 - prices) * unit(w[:dim]))
        X = setting.region.farthest(directions * training.factor)
        slack = label * training.embed(X) @ decoy - self.margin
        last = int(np.argmax(slack >= 0)) if (slack >= 0).any() else -1
        point = X[last]
        if last > 0:
            point = point + (X[last - 1] - point) * slack[last] / (slack[last] - slack[last - 1])
        return float(label * training.embed(point[None])[0] @ w), point
