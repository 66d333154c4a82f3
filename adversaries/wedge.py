import math

import attrs
import numpy as np

from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, Geometry, labels
from adversaries.parts.surrogates import odds
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number


@attrs.frozen
class Wedge(Adversary):
    """Fill the wedge between the target and a false halfspace with the false one's labels.

    `width` is the wedge's angle, in units of the twin's. `tilt` above 1 moves the mass toward the
    outer edge. Points lie `radius` times as far from the wedge's axis as clean ones do, and `focus`
    draws them from there to one common distance. With all three at 1 and no focus it is the twin.
    """

    noise_models = POINT_NOISE_MODELS

    width: float = parameter(1.2, low=0.1, high=10.0, validator=Number(above=0))
    tilt: float = parameter(1.5, low=0.3, high=30.0, validator=Number(above=0))
    radius: float = parameter(1.2, low=0.1, high=60.0)
    focus: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)
    spread: float = parameter(1.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space, count = Geometry.of(view, rng), view.budget
        opening = math.pi * min(self.width * odds(view), 1)
        angles = opening * rng.random(count) ** (1 / self.tilt)
        # In any plane, a Gaussian's distance from the origin is Rayleigh, of mean √(π/2).
        radii = (1 - self.focus) * rng.rayleigh(size=count) + self.focus * math.sqrt(math.pi / 2)
        rays = np.outer(np.cos(angles), space.heading) - np.outer(np.sin(angles), space.normal)
        y = labels(count, self.positive, rng)
        T = (self.radius * radii * y)[:, None] * rays
        T += self.spread * space.scatter(count, space.across(1), rng)
        return view.inject(space.points(T, rng), y)
