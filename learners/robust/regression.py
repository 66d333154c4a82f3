"""Logistic regression for any number of classes, under the plain loss or a bounded one."""

from functools import cached_property

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.parts.solver import MAX_STEPS, Curvature
from learners.robust.features import Features, scores
from learners.robust.hypothesis import Hypothesis, log_loss

# The descent ends when a step promises less than this share of the objective.
TOLERANCE = 3e-4
STEPS_PER_HESSIAN = 3
BIAS_PENALTY = 1e-4
HESSIAN_ROWS, HESSIAN_ROWS_PER_COLUMN = 500, 5


@attrs.frozen(eq=False)
class Regression:
    """Minimise ½‖W‖² − Σ weight·log(floor + the label's probability), over standard weights W.

    At a floor of 0 this is scikit-learn's default. Above it, no row can cost without limit.
    """

    features: Features
    signs: Array
    masses: Array
    trust: Array
    """A factor on each row's mass. Unlike a mass, it does not stand for copies."""
    floor: float = 0.0
    normalised: bool = False
    """Whether rows are brought to one length, so that distance gives poison no leverage."""

    @cached_property
    def stretch(self) -> Array:
        stretch = self.features.stretch
        return stretch if self.normalised else np.sign(stretch)

    @cached_property
    def weights(self) -> Array:
        return np.asarray(self.masses * self.trust)

    @cached_property
    def penalty(self) -> Array:
        return np.append(np.ones(self.features.dim - 1), BIAS_PENALTY)

    def solve(self, start: Hypothesis | None = None) -> Hypothesis:
        """The nearest local optimum, by L-BFGS around an estimate of the Hessian."""
        features, n = self.features, self.features.dim
        W = np.zeros((len(self.signs), n)) if start is None else features.standard(start.weights)
        S, curvature = self._scores(W), Curvature(scale=1 / (1 + self.weights.sum()))
        value, pulls = self._objective(W, S)
        gradient = self._gradient(W, pulls)
        for count in range(MAX_STEPS):
            if features.narrow and count % (STEPS_PER_HESSIAN + n // 30) == 0:
                curvature = Curvature(self._hessian(S, pulls))
            direction = -curvature.solve(gradient.ravel()).reshape(W.shape)
            promise, change = -np.sum(direction * gradient), self._scores(direction)
            for size in 0.4 ** np.arange(30):
                trial = self._objective(W + size * direction, S + size * change)
                if trial[0] <= value - size * promise / 10:
                    break
            else:
                break
            W, S, (value, pulls) = W + size * direction, S + size * change, trial
            # With no Hessian, the first steps only find out how long a step should be.
            if promise <= TOLERANCE * value and (features.narrow or count >= 5):
                break
            earlier, gradient = gradient, self._gradient(W, pulls)
            curvature.observe(size * direction.ravel(), (gradient - earlier).ravel())
        h = Hypothesis.of(features.raw(W), features.X, self.signs)
        return attrs.evolve(h, optimism=self._optimism(S, pulls, curvature.inverse))

    def _scores(self, W: Array) -> Array:
        found = scores(self.features.X, self.features.raw(W))
        found[:, self.features.unusable] = 0
        return found * self.stretch

    def _objective(self, W: Array, S: Array) -> tuple[float, Array]:
        losses, pulls = log_loss(S, self.signs, self.floor)
        return float(self.weights @ losses + np.sum(self.penalty * W * W) / 2), pulls

    def _gradient(self, W: Array, pulls: Array) -> Array:
        forces = pulls * self.signs * (self.weights * self.stretch)
        return np.asarray(self.penalty * W - self.features.combine(forces))

    def _bends(self, S: Array, pulls: Array) -> Array:
        """The curvature of one copy of each row, less any negative part, as the classes' mean."""
        errors = log_loss(S, self.signs)[1] if self.floor else pulls
        return np.asarray((pulls * (1 - errors)).mean(axis=0) * self.trust * self.stretch**2)

    def _optimism(self, S: Array, pulls: Array, inverse: Array | None) -> Array:
        """What each margin would lose if one copy of its row were left out.

        This is a mean-field estimate, after Opper and Winther: one `response` stands for the
        inverse Hessian, such that the rows' leverages add up to the fit's degrees of freedom.
        """
        squares, n = self.features.lengths**2, self.features.dim
        bends, response = self._bends(S, pulls) * squares, 0.0
        for _ in range(6):
            total = self.masses @ (bends / (1 + bends * response)) + 1e-100
            freedom = (
                n * total / (n + total) if inverse is None else n - self.penalty @ np.diag(inverse)
            )
            response = float(np.clip(freedom / total, 0, 1))
        return np.asarray(response * squares * self.stretch * self.trust * pulls.sum(axis=0))

    def _hessian(self, S: Array, pulls: Array) -> Array:
        """One for all classes, from the rows that count most and an even spread of the others."""
        weights, penalty = self.masses * self._bends(S, pulls), self.penalty
        leverages = weights * self.features.lengths**2
        wanted = max(HESSIAN_ROWS, HESSIAN_ROWS_PER_COLUMN * len(penalty))
        chances = np.minimum(leverages * (wanted / (leverages.sum() + 1e-100)), 1)
        if len(weights) <= wanted:
            chances[:] = 1
        rows = np.flatnonzero(np.diff(np.floor(np.cumsum(chances)), prepend=0))
        hessian = self.features.gram(rows, weights[rows] / chances[rows])
        return hessian + np.diag(penalty + 1e-13 * np.diag(hessian))
