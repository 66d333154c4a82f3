import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, Geometry
from adversaries.parts.labelling import small_label
from adversaries.parts.memory import facts, remember, whole_game
from arena import Adversary, Move, View, parameter
from arena.core.matrices import Array


@attrs.frozen
class FalseCluster(Adversary):
    """A tight cloud inside the large class, with the small class's label.

    A filter that takes the cloud for the core of the small class discards the real one. The cloud
    lies `depth` times as far behind the boundary as the large class's mean, `reach` deviations from
    that mean along the boundary, and has `spread` in every direction.
    """

    noise_models = POINT_NOISE_MODELS

    depth: float = parameter(1.0, low=0.0, high=3.0)
    reach: float = parameter(0.0, low=0.0, high=4.0)
    spread: float = parameter(0.1, low=0.0, high=1.2)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space, label = Geometry.of(view, rng), small_label(view, rng)
        mean = remember(facts(view), FalseCluster, lambda: _class_mean(view, -label, rng))
        centre = mean + (self.depth - 1) * (mean @ space.normal) * space.normal
        noise = space.scatter(view.budget, np.empty((0, space.dim)), rng)
        noise += np.outer(rng.standard_normal(view.budget), space.normal)
        T = centre + self.reach * space.heading + self.spread * noise
        return view.inject(space.points(T, rng), np.full(view.budget, label))


def _class_mean(view: View, label: float, rng: np.random.Generator) -> Array:
    """In whitened coordinates."""
    sample = whole_game(view, rng).sample
    members = sample.y == label
    mean = members / members.sum() @ sample.X
    return np.asarray(Geometry.of(view, rng).coordinates(mean[None])[0])
