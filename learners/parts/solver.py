"""A linear model under a loss and a ridge penalty.

The method is L-BFGS with a line search on the margins, which costs no pass over the matrix. That
is enough for data near isotropic. When it is slow, the true Hessian becomes its preconditioner.
"""

from collections import deque

import attrs
import numpy as np

from arena import Sample
from arena.core.matrices import Array
from learners.parts.design import Design
from learners.parts.losses import Loss

MAX_STEPS = 1000
WIDEST_HESSIAN = 1024
# From 0, isotropic data is mostly done in this many steps, before a Hessian would pay.
ISOTROPIC_STEPS = 12
# A row this many times longer than the median already acts as a hard constraint. Shortening
# longer ones to that barely moves the optimum, and keeps the Hessian invertible in float64.
LONGEST = 1e6


class Curvature:
    """An estimate of the inverse Hessian: an earlier one or a number, and the latest steps."""

    def __init__(self, hessian: Array | None = None, scale: float = 1.0) -> None:
        self.inverse: Array | None = None if hessian is None else np.asarray(np.linalg.inv(hessian))
        self._scale = scale
        self._pairs: deque[tuple[Array, Array, float]] = deque(maxlen=10)

    def observe(self, step: Array, gradient_change: Array) -> None:
        if (overlap := float(step @ gradient_change)) > 1e-300:
            self._pairs.append((step, gradient_change, 1 / overlap))
            self._scale = overlap / float(gradient_change @ gradient_change)

    def solve(self, gradient: Array) -> Array:
        direction, shares = gradient.copy(), []
        for step, change, weight in reversed(self._pairs):
            shares.append(weight * step.dot(direction))
            direction -= shares[-1] * change
        if self.inverse is None:
            direction *= self._scale
        else:
            direction = (direction.reshape(-1, len(self.inverse)) @ self.inverse).ravel()
        for (step, change, weight), share in zip(self._pairs, reversed(shares), strict=True):
            direction += (share - weight * change.dot(direction)) * step
        return direction


@attrs.frozen(eq=False)
class Problem:
    """Minimise ½ Σ penaltyⱼ wⱼ² + Σ costᵢ loss(yᵢ w·zᵢ)."""

    design: Design
    y: Array
    costs: Array
    penalty: Array
    deviation: float
    """The size of a typical entry, which sets the scale of the gradient."""
    tolerance: float = 1e-3
    """Of the last step and of the gradient, relative to the weights and to the forces on them."""

    @classmethod
    def of(cls, sample: Sample, design: Design, costs: Array, free_bias: bool = True) -> "Problem":
        """The design holds the sample's rows. Off the origin it gains an intercept."""
        if not (sample.through_origin or design.intercept):
            design = design.with_intercept()
        lengths = design.lengths
        typical = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
        design = design.shortened(LONGEST * typical)
        penalty = np.ones(design.dim)
        if design.intercept and free_bias:
            # Not quite 0, so that there is an optimum when only one class is present.
            penalty[-1] = 1e-8
        return cls(design, sample.y, costs, penalty, typical / design.dim**0.5)

    def margins(self, w: Array) -> Array:
        return self.y * self.design.dot(w) if w.any() else np.zeros(len(self.y))

    def solve(self, *losses: Loss, start: Array | None = None) -> Array:
        """The optimum of the last loss. Each one starts from the optimum of the one before."""
        w = np.zeros(self.design.dim) if start is None else start
        grace = ISOTROPIC_STEPS if start is None and self._isotropic() else 0
        for loss in losses:
            # On absurd scales a trial step can overflow. The descent then ends where it stands.
            with np.errstate(over="ignore", invalid="ignore"):
                w, grace = self._descend(loss, w, grace), 0
        return w

    def _descend(self, loss: Loss, w: Array, grace: int) -> Array:
        patience, margins = self.steps_per_hessian(), self.margins(w)
        slope, bend = loss(margins)
        gradient = self.gradient(w, slope)
        curvature = Curvature(scale=1 / (1 + float(self.costs @ bend) * self.deviation**2))
        for count in range(1, MAX_STEPS):
            if count % patience == 0 and count > grace:
                curvature = Curvature(self.hessian(bend))
            direction = -curvature.solve(gradient)
            change = self.margins(direction)
            size, slope, bend = self.line_search(loss, w, direction, margins, change, gradient)
            if size == 0:
                break
            w, margins = w + size * direction, margins + size * change
            earlier, gradient = gradient, self.gradient(w, slope)
            curvature.observe(size * direction, gradient - earlier)
            forces = np.linalg.norm(self.penalty * w) - self.deviation * self.costs @ slope
            stride, length = np.linalg.norm(direction), np.linalg.norm(w)
            settled = max(size, 1) * stride <= self.tolerance * length
            stuck = size * stride <= 1e-12 * length
            if stuck or (settled and np.linalg.norm(gradient) <= self.tolerance * forces):
                break
        return w

    def _isotropic(self) -> bool:
        """Whether a few of many rows show no direction with much less than the typical spread.

        Along such a one the gradient is small, and a descent with no Hessian would stop early.
        """
        few = 8 * self.design.dim
        if len(self.y) < 8 * few or not self.design.narrow:
            return False
        rows = np.arange(0, len(self.y), len(self.y) // few)
        costs = self.costs[rows]
        least = np.linalg.eigvalsh(self.design[rows].gram(costs))[0]
        return bool(least > 0.25 * self.deviation**2 * costs.sum())

    def steps_per_hessian(self) -> int:
        """About as many steps as cost the same as two Hessians."""
        m, n = self.design.rows.shape
        if n > WIDEST_HESSIAN:
            return MAX_STEPS
        # Rough costs; the constant is the interpreter's, which rules a small problem's steps.
        hessian, step = m * n * (n + 100) / 20 + n**3 / 8, 1.5 * m * (n + 40) + 2e5
        return max(1, round(2 * hessian / step))

    def gradient(self, w: Array, slope: Array) -> Array:
        return self.penalty * w + self.design.combine(self.costs * slope * self.y)

    def hessian(self, bend: Array) -> Array:
        hessian = self.design.gram(self.costs * bend)
        return hessian + np.diag(self.penalty + 1e-13 * np.diag(hessian))

    def line_search(
        self, loss: Loss, w: Array, direction: Array, margins: Array, change: Array, gradient: Array
    ) -> tuple[float, Array, Array]:
        """The step at which the objective stops falling, and the loss's derivatives there."""
        pull, stiffness = (self.penalty * direction) @ w, (self.penalty * direction) @ direction
        first = self.costs * change
        second, flat = first * change, min(30 * self.tolerance, 0.3) * abs(gradient @ direction)
        low, high, size = 0.0, np.inf, 1.0
        for _ in range(60):
            slope, bend = loss(margins + size * change)
            derivative = pull + size * stiffness + first @ slope
            if abs(derivative) <= flat:
                return size, slope, bend
            low, high = (size, high) if derivative < 0 else (low, size)
            guess = size - derivative / (stiffness + second @ bend + 1e-300)
            size = float(guess) if low < guess < high else min(2 * size, (low + high) / 2)
        return low, *loss(margins + low * change)
