import math

import attrs
import numpy as np

from adversaries.geometry import POINT_NOISE_MODELS, SHARE, Geometry, labels
from arena import Adversary, Move, View, parameter
from arena.core.matrices import Array, row_norms

ANGLES = np.linspace(0, math.pi / 2, 46)
# E|u·x| for a standard normal, which is how far the clean mean of y·x lies along the target.
CLEAN_PULL = math.sqrt(2 / math.pi)


@attrs.frozen
class MeanPull(Adversary):
    """One cluster a label, placed to drag the mean of y·x.

    The clusters lie `depth` behind the boundary and `reach` along it, and have `spread` in the
    other directions, all in standard deviations. `positive` is the share labelled +1.

    A depth or a reach that is left out is chosen to turn the mean the most. With no reach, a
    cluster goes as far as a bounded domain allows, and otherwise max(10, √n) deviations.
    """

    noise_models = POINT_NOISE_MODELS

    depth: float | None = parameter(None, low=0.0, high=30.0)
    reach: float | None = parameter(None, low=0.0, high=30.0)
    spread: float = parameter(0.0, low=0.0, high=1.0)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space = Geometry.of(view, rng)
        if self not in view.memory:
            across = space.across(1, rng)
            view.memory[self] = across, self._centres(view, space, across[0])
        across, centres = view.memory[self]
        y = labels(view.budget, self.positive, rng)
        T = centres[(y < 0) * 1]
        if self.spread:
            T += self.spread * space.scatter(view.budget, across, rng)
        return view.inject(space.points(T, rng), y)

    def _centres(self, view: View, space: Geometry, across: Array) -> Array:
        """The places of the positive and of the negative cluster."""
        pulls = self._candidates(space, across)
        places = np.stack([space.coordinates(space.points(y * pulls)) for y in (1, -1)])
        # Judge each candidate by where the domain lets it land.
        pull = self.positive * places[0] - (1 - self.positive) * places[1]
        odds = view.eta if view.noise == "append" else view.eta / (1 - view.eta)
        means = CLEAN_PULL * space.normal + odds * pull
        cosines = means @ space.normal / np.maximum(row_norms(means), 1e-300)
        return places[:, np.argmin(cosines)]

    def _candidates(self, space: Geometry, across: Array) -> Array:
        lengths = np.array([max(10, math.sqrt(space.dim)) if self.reach is None else self.reach])
        if self.reach is None and space.domain.bounded:
            lengths = lengths * [0.3, 1, 3, 30, 1e4]
        depths, reaches = np.outer(lengths, np.sin(ANGLES)), np.outer(lengths, np.cos(ANGLES))
        if self.depth is not None:
            depths[:] = self.depth
        if self.reach is not None:
            reaches[:] = self.reach
        return np.asarray(np.outer(reaches, across) - np.outer(depths, space.normal))
