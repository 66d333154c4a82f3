"""Newton's method for a linear model under a convex loss and a ridge penalty."""

from collections.abc import Callable

import attrs
import numpy as np

from arena.core.matrices import Array
from learners.parts.design import Design
from learners.parts.losses import Loss

MAX_STEPS = 100
TOLERANCE = 1e-5
# A row this many times longer than the median already acts as a hard constraint. Shortening
# longer ones to that barely moves the optimum, and keeps the Hessian invertible in float64.
LONGEST = 1e6


@attrs.frozen(eq=False)
class Problem:
    """Minimise ½ Σ penaltyⱼ wⱼ² + Σ costᵢ loss(yᵢ w·zᵢ)."""

    design: Design
    y: Array
    costs: Array
    penalty: Array

    @classmethod
    def of(cls, design: Design, y: Array, costs: Array, free_bias: bool) -> "Problem":
        lengths = design.distances()
        if lengths.any() and lengths.max() > (limit := LONGEST * np.median(lengths[lengths > 0])):
            design = design.shortened(float(limit))
        penalty = np.ones(design.dim)
        if design.intercept and free_bias:
            # Not quite 0, so that there is an optimum when only one class is present.
            penalty[-1] = 1e-8
        return cls(design, y, costs, penalty)

    def solve(self, loss: Loss, start: Array | None = None) -> Array:
        w = np.zeros(self.design.dim) if start is None else start
        margins = self.y * self.design.dot(w)
        for _ in range(MAX_STEPS):
            slope, curvature = loss(margins)
            gradient = self.penalty * w + self.design.combine(self.costs * slope * self.y)
            direction = self._newton_direction(gradient, self.costs * curvature)
            change = self.y * self.design.dot(direction)
            descent = float(gradient @ direction)
            step = self._line_search(loss, w, direction, margins, change, descent)
            w, margins = w + step * direction, margins + step * change
            if max(step, 1) * np.linalg.norm(direction) <= TOLERANCE * np.linalg.norm(w):
                break
        return w

    def _newton_direction(self, gradient: Array, curvature: Array) -> Array:
        design = self.design
        if not design.narrow:
            return _conjugate_gradients(
                lambda v: self.penalty * v + design.combine(curvature * design.dot(v)), -gradient
            )
        hessian = design.gram(curvature)
        hessian[np.diag_indices(design.dim)] *= 1 + 1e-13
        return np.asarray(np.linalg.solve(hessian + np.diag(self.penalty), -gradient), dtype=float)

    def _line_search(
        self, loss: Loss, w: Array, direction: Array, margins: Array, change: Array, descent: float
    ) -> float:
        """The step at which the objective stops falling. It needs no pass over the matrix."""
        pull, stiffness = (self.penalty * direction) @ w, (self.penalty * direction) @ direction
        first, second = self.costs * change, self.costs * change**2
        low, high, step = 0.0, np.inf, 1.0
        for _ in range(60):
            slope, curvature = loss(margins + step * change)
            derivative = pull + step * stiffness + first @ slope
            if abs(derivative) <= 0.01 * abs(descent):
                return step
            low, high = (step, high) if derivative < 0 else (low, step)
            guess = step - derivative / (stiffness + second @ curvature + 1e-300)
            step = float(guess) if low < guess < high else min(2 * step, (low + high) / 2)
        return low


def _conjugate_gradients(product: Callable[[Array], Array], target: Array) -> Array:
    from scipy.sparse.linalg import LinearOperator, cg

    size = np.abs(target).max() or 1.0
    operator = LinearOperator((len(target),) * 2, product, dtype=float)
    return np.asarray(size * cg(operator, target / size, rtol=0.05, maxiter=100)[0])
