import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, Geometry, labels
from adversaries.parts.memory import whole_game
from arena import Adversary, Move, View, parameter


@attrs.frozen
class Chaser(Adversary):
    """Across rounds, aim at the learner's latest hypothesis and push it farther the way it went.

    Each round's cluster lies `depth` behind the learner's own boundary, so that it is always a
    mistake and never a glaring one, and `reach` along it, on the side away from the target.
    """

    noise_models = POINT_NOISE_MODELS

    depth: float = parameter(0.5, low=0.003, high=100.0)
    reach: float = parameter(4.0, low=0.1, high=100.0)
    spread: float = parameter(0.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        space = Geometry.of(view, rng)
        latest = view.history[-1].hypothesis if view.history else None
        normal, bias = space.normal, 0.0
        if latest is not None:
            normal, bias = space.boundary(latest, whole_game(view, rng))
            space = space.aimed(normal)
        # A quarter turn on from the learner's normal, in the plane that it spans with the target's.
        onward = (normal @ space.normal) * space.heading - (normal @ space.heading) * space.normal
        y = labels(view.budget, self.positive, rng)
        T = np.outer(y, self.reach * onward - self.depth * normal) - bias * normal
        T += self.spread * space.scatter(view.budget, space.across(1), rng)
        return view.inject(space.points(T, rng), y)
