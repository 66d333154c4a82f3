"""Coordinates in which every scenario looks alike, so that an attack is written once."""

import math
from functools import partial

import attrs
import numpy as np

from adversaries.parts.memory import facts, fresh_memory, remember
from adversaries.parts.whitening import Rescaling, Whitening
from arena import Classifier, Distribution, Domain, View
from arena.core.checks import Number
from arena.core.matrices import Array, Mask, Matrix, as_matrix, unit
from arena.engine.scoring import as_halfspace
from arena.scenarios.table import Resampling

POINT_NOISE_MODELS = ("malicious", "nasty", "append")
"""Those under which an adversary may choose points."""
SHARE = Number(at_least=0, at_most=1)
SIDES = np.array([1.0, -1.0])


@attrs.frozen(eq=False)
class Geometry:
    """Whitened coordinates, in standard deviations of D, whose origin is on the target's boundary.

    In them the target is sign(normal·t), and the mean of D is at −pivot. Every attack tries to turn
    the learner toward `heading`, a unit direction along the boundary that is random unless a search
    has aimed it. In one dimension there is no such direction, and it is 0.
    """

    whitening: Whitening | Rescaling
    normal: Array
    pivot: Array
    heading: Array
    distribution: Distribution
    domain: Domain
    seed: int

    @classmethod
    def of(cls, view: View, rng: np.random.Generator) -> "Geometry":
        """Worked out once a game."""
        unaimed = remember(facts(view), cls, lambda: cls._measured(view, rng))
        return remember(view.memory, cls, lambda: unaimed)

    @classmethod
    def _measured(cls, view: View, rng: np.random.Generator) -> "Geometry":
        dim, (weights, bias) = view.dim, view.target.normal_form()
        whitening: Whitening | Rescaling
        if (sigma := view.distribution.deviation(dim)) is None:
            X = view.distribution.typical(dim, rng)
            estimate = partial(Whitening.estimate, X, weights)
            # A table's typical rows are the same in every game; others are drawn from rng.
            whitening = view.cached(Whitening, estimate) if on_table(view) else estimate()
        else:
            whitening = Rescaling(np.zeros(dim), sigma)
        gradient = whitening.normal(weights)
        if gradient.any():
            normal = unit(gradient)
            pivot = -(weights @ whitening.centre + bias) / (gradient @ normal) * normal
        else:
            # A constant target has no boundary, so any direction serves.
            normal, pivot = unit(np.ones_like(gradient)), gradient
        seed = int(rng.integers(2**63))
        space = cls(whitening, normal, pivot, 0 * normal, view.distribution, view.domain, seed)
        return space.aimed(rng.standard_normal(len(normal)))

    @property
    def dim(self) -> int:
        return len(self.normal)

    @property
    def isotropic(self) -> bool:
        """Whether D is known to have the same variance in every direction."""
        return isinstance(self.whitening, Rescaling)

    def aimed(self, direction: Array) -> "Geometry":
        """With the heading nearest to this direction, or the same one if none is nearest."""
        direction = unit(direction)
        along = direction - (direction @ self.normal) * self.normal
        return attrs.evolve(self, heading=unit(along)) if along @ along > 1e-16 else self

    def turned(self, degrees: float) -> "Geometry":
        """With the heading turned within the boundary, toward another random direction."""
        angle = math.radians(degrees)
        aimed = self.aimed(np.array([math.cos(angle), math.sin(angle)]) @ self.across(2))
        return attrs.evolve(aimed, seed=self.seed + 1)

    def memory(self, view: View) -> dict[object, object]:
        """For an attack that another one runs in this geometry."""
        return fresh_memory(view) | {Geometry: self}

    def across(self, count: int) -> Array:
        """The heading, then random directions on the boundary, orthogonal while there is room."""
        if self.dim <= 2 or count == 1:
            return np.tile(self.heading, (count, 1))
        others = min(count, self.dim - 1) - 1
        guesses = np.random.default_rng(self.seed).standard_normal((others, self.dim))
        basis, triangle = np.linalg.qr(np.vstack([self.normal, self.heading, guesses]).T)
        # QR fixes each column's sign by a rule, which would make the directions guessable.
        directions: Array = (basis * np.sign(np.diag(triangle))).T[1:]
        return directions[np.arange(count) % len(directions)]

    def scatter(self, count: int, fixed: Array, rng: np.random.Generator) -> Array:
        """Clean examples, less their parts along the normal and the orthogonal `fixed` rows."""
        if count == 0:
            return np.empty((0, self.dim))
        X = as_matrix(self.distribution.draw(count, len(self.whitening.centre), rng))
        noise = self.whitening.whiten(X)
        frame = np.vstack([self.normal, fixed[: self.dim - 1]])
        return np.asarray(noise - noise @ frame.T @ frame)

    def points(self, T: Array, rng: np.random.Generator | None = None) -> Matrix:
        """The rows of the domain nearest to these coordinates. `rng` rounds at random."""
        return self.domain.project(self.whitening.colour(T + self.pivot), rng)

    def coordinates(self, X: Matrix) -> Array:
        return self.whitening.whiten(X) - self.pivot

    def sides(self, X: Matrix) -> Array:
        """Each row's coordinate along the heading."""
        weights = self.whitening.functional(self.heading)
        return np.asarray(X @ weights - weights @ self.whitening.centre)

    def heights(self, X: Matrix, view: View) -> Array:
        """Each row's signed distance from the target's boundary."""
        weights, bias = view.target.normal_form()
        deviation = float(self.whitening.normal(weights) @ self.normal) or 1.0
        return np.asarray((X @ weights + np.clip(bias, -1e100, 1e100)) / deviation)

    def boundary(self, hypothesis: Classifier, view: View) -> tuple[Array, float]:
        """The unit normal u and the b for which a hypothesis is about sign(u·t + b).

        One that is not a halfspace is read from its answers on the rows of `view.sample`.
        """
        if (linear := as_halfspace(hypothesis)) is not None:
            weights, bias = linear.normal_form()
            gradient = self.whitening.normal(weights)
            if (length := float(gradient @ unit(gradient))) == 0:
                return self.normal, 0.0
            at_mean = (weights @ self.whitening.centre + bias) / length
            return unit(gradient), float(at_mean + unit(gradient) @ self.pivot)
        X = view.sample.X
        disagreement = hypothesis.predict(X) - view.target.predict(X)
        # On Gaussian data the mean of sign(u·t)·t is √(2/π)·u.
        shift = disagreement @ self.coordinates(X) / len(disagreement)
        return unit(math.sqrt(2 / math.pi) * self.normal + shift), 0.0


def on_table(view: View) -> bool:
    return isinstance(view.distribution, Resampling)


def first_share(count: int, share: float, rng: np.random.Generator) -> Mask:
    """A mask of the first share of the rows, rounded at random so that it holds over rounds."""
    return np.arange(count) < math.floor(share * count + rng.random())


def labels(count: int, positive: float, rng: np.random.Generator) -> Array:
    return np.where(first_share(count, positive, rng), 1.0, -1.0)
