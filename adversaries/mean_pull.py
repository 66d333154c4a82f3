import math

import attrs
import numpy as np

from adversaries.parts.allowance import Allowance
from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, SIDES, Geometry, labels, on_table
from adversaries.parts.memory import remember
from adversaries.parts.surrogates import odds, surrogate_errors
from arena import Adversary, Move, View, parameter
from arena.core.matrices import Array, row_norms

# E|u·x| for a standard normal, which is how far the clean mean of y·x lies along the target.
CLEAN_PULL = math.sqrt(2 / math.pi)


@attrs.frozen
class MeanPull(Adversary):
    """One cluster a label, placed to drag the mean of y·x.

    The clusters lie `depth` behind the boundary and `reach` along it, and have `spread` in the
    other directions, all in standard deviations. `positive` is the share labelled +1.

    A depth or a reach that is left out is chosen to turn the mean the most: as far out as a
    bounded domain allows, and otherwise max(10, √n) deviations. On a table, it is chosen to hurt
    averaging and logistic regression the most.
    """

    noise_models = POINT_NOISE_MODELS

    depth: float | None = parameter(None, low=0.003, high=1e3)
    reach: float | None = parameter(None, low=0.03, high=1e3)
    spread: float = parameter(0.0, low=0.0, high=1.2)
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        space = Geometry.of(view, rng)
        centres = remember(view.memory, self, lambda: self._centres(view, space, rng))
        y = labels(view.budget, self.positive, rng)
        T = centres[(y < 0) * 1]
        if self.spread:
            T += self.spread * space.scatter(view.budget, space.across(1), rng)
        return view.inject(space.points(T, rng), y)

    def _centres(self, view: View, space: Geometry, rng: np.random.Generator) -> Array:
        if self.depth is not None and self.reach is not None:
            return np.outer(SIDES, self.reach * space.heading - self.depth * space.normal)
        if not space.isotropic and view.domain.bounded:
            return self._by_surrogates(view, space, rng)
        return self._by_turn(view, space)

    def _by_turn(self, view: View, space: Geometry) -> Array:
        """The places of the two clusters at which they turn the mean the most."""
        # A bounded domain draws the longer ones in to its edge.
        stretches = [1, 3, 1e4] if view.domain.bounded else [1]
        lengths = max(10, math.sqrt(space.dim)) * np.array(stretches)
        pulls = self._pulls(space, lengths, degrees=np.linspace(0, 90, 46))
        # Each pull is judged by where the domain lets it land.
        places = np.stack([space.coordinates(space.points(y * pulls)) for y in SIDES])
        poison = self.positive * places[0] - (1 - self.positive) * places[1]
        means = CLEAN_PULL * space.normal + odds(view) * poison
        return places[:, np.argmin(means @ space.normal / np.maximum(row_norms(means), 1e-300))]

    def _by_surrogates(self, view: View, space: Geometry, rng: np.random.Generator) -> Array:
        """In a table's box the farthest point is a corner, which is cheap for a learner to fit."""
        pulls = self._pulls(space, np.array([2.5, 4, 7, 15, 60]), np.array([30, 60, 85]))
        Allowance.of(view).spend(2 * len(pulls))

        def judge() -> Array:
            clusters = [space.points(np.outer(SIDES, pull)) for pull in pulls]
            shares = np.array([self.positive, 1 - self.positive])
            return surrogate_errors(view, clusters, SIDES, shares, rng)

        key = MeanPull, self.positive, pulls.tobytes()
        errors = view.cached(key, judge) if on_table(view) else judge()
        return np.outer(SIDES, pulls[np.argmax(errors)])

    def _pulls(self, space: Geometry, lengths: Array, degrees: Array) -> Array:
        """Candidates for y·x, with the depth and the reach that were given, if any."""
        if self.reach is not None:
            lengths = np.array([abs(self.reach)])
        depths = np.outer(lengths, np.sin(np.radians(degrees)))
        reaches = np.outer(lengths, np.cos(np.radians(degrees)))
        if self.depth is not None:
            depths[:] = self.depth
        if self.reach is not None:
            reaches[:] = self.reach
        choices = np.unique(np.column_stack([reaches.ravel(), depths.ravel()]), axis=0)
        return np.asarray(choices @ np.stack([space.heading, -space.normal]))
