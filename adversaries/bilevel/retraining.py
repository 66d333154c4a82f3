"""The surrogate's optimum, followed while the poison moves.

A step of the poison changes a few rows much, and the clean rows' curvature little. So each Newton
step is solved by conjugate gradients, preconditioned with an old inverse of the clean Hessian to
which the poison's part is added exactly.
"""

from collections.abc import Callable

import attrs
import numpy as np

from adversaries.bilevel.training import Poison, Training
from arena.core.matrices import Array
from learners.parts.solver import WIDEST_HESSIAN

MOST_NEWTON_STEPS, MOST_CG_STEPS = 40, 30


class Retraining:
    """`w` is the latest fit, and the start of the next.

    A fit ends once a step moves the margins by less than `tolerance`, as a share of their size.
    """

    def __init__(self, training: Training, tolerance: float = 0.05) -> None:
        self.training, self._tolerance = training, tolerance
        self.w = training.clean_optimum
        self._margins = training.clean.margins(self.w)
        self._slope, self._bend = training.loss(self._margins)
        self._inverse, self._extra_steps = self._clean_inverse(), 0
        self._judged: Array | None = None

    def fit(self, poison: Poison, most_steps: int = MOST_NEWTON_STEPS) -> Array:
        loss, clean, m = self.training.loss, self.training.clean, len(self._margins)
        Z, costs = self.training.signed_rows(poison), self.training.force * poison.shares
        both = attrs.evolve(clean, costs=np.append(clean.costs, costs))
        slope, bend = loss(Z @ self.w)
        for _ in range(most_steps):
            gradient = clean.gradient(self.w, self._slope) + (costs * slope) @ Z
            margins = np.append(self._margins, Z @ self.w)
            # On absurd scales a step can overflow. The line search then refuses it.
            with np.errstate(over="ignore", invalid="ignore"):
                step, change = self._solve(Z, costs * bend, -gradient)
                change = np.append(change, Z @ step)
                size, slopes, bends = both.line_search(
                    loss, self.w, step, margins, change, gradient
                )
            if size == 0:
                break
            self.w, self._margins = self.w + size * step, self._margins + size * change[:m]
            self._slope, slope, self._bend, bend = slopes[:m], slopes[m:], bends[:m], bends[m:]
            self._judged = None
            moved, extent = both.costs @ np.abs(change), both.costs @ np.abs(margins)
            if max(size, 1) * moved <= self._tolerance * extent:
                break
        return self.w

    @property
    def error(self) -> float:
        return float(np.count_nonzero(self._judge_margins <= 0) / len(self._judge_margins))

    def error_gradients(self, poison: Poison, bandwidth: float) -> tuple[Array, Array]:
        """The gradient of the smoothed error in the points and in their shares.

        The training objective's gradient stays 0, so w moves by −H⁻¹ times any change in the pull.
        """
        training, Z = self.training, self.training.signed_rows(poison)
        bends = training.force * poison.shares * training.loss(Z @ self.w)[1]
        v, _ = self._solve(Z, bends, training.error_gradient(self._judge_margins, bandwidth))
        return training.pull_derivative(poison, self.w, -v)

    @property
    def _judge_margins(self) -> Array:
        judge = self.training.judge
        if judge.design is self.training.clean.design:
            return self._margins
        if self._judged is None:
            self._judged = judge.margins(self.w)
        return self._judged

    def _solve(self, Z: Array, bends: Array, vector: Array) -> tuple[Array, Array]:
        """H⁻¹·vector, roughly, and the clean rows' margins under it."""
        clean, U = self.training.clean, np.sqrt(bends)[:, None] * Z
        precondition = self._preconditioner(U)
        x, margins, residual = np.zeros_like(vector), np.zeros_like(self._margins), vector
        direction = guess = precondition(residual)
        first = size = guess @ residual
        for count in range(MOST_CG_STEPS):
            # A rough solution will do, since the next Newton step or step of the poison mends it.
            if not size > 6 * self._tolerance * first:
                break
            change = clean.margins(direction)
            image = clean.gradient(direction, self._bend * change) + (U @ direction) @ U
            step = size / (direction @ image)
            x, margins = x + step * direction, margins + step * change
            residual = residual - step * image
            guess, earlier = precondition(residual), size
            size = guess @ residual
            direction = guess + size / earlier * direction
            self._extra_steps += count > 0
        return x, margins

    def _preconditioner(self, U: Array) -> Callable[[Array], Array]:
        """About (clean Hessian + UᵀU)⁻¹, by Woodbury's identity."""
        # The inverse is renewed once its age has cost about as much as a new one.
        if self._extra_steps > self.training.clean.steps_per_hessian():
            self._inverse, self._extra_steps = self._clean_inverse(), 0
        inverse = self._inverse
        V = np.dot(U, inverse)
        gram = V @ U.T
        correction = np.linalg.solve(gram + np.diag(1 + 1e-12 * np.diag(gram)), V)
        return lambda vector: np.dot(vector, inverse) - (V @ vector) @ correction

    def _clean_inverse(self) -> Array | float:
        """Of the clean Hessian or, if that is too wide, of a typical entry on its diagonal."""
        clean = self.training.clean
        if clean.design.dim > WIDEST_HESSIAN:
            return 1 / (1 + float(clean.costs @ self._bend) * clean.deviation**2)
        return np.asarray(np.linalg.inv(clean.hessian(self._bend)), dtype=float)
