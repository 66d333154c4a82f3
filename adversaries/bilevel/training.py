"""The surrogate's training as a function of the poison, and the derivatives of that function."""

from functools import cached_property

import attrs
import numpy as np
import scipy

from adversaries.bilevel.surrogate import Surrogate
from adversaries.parts.memory import facts, remember
from arena import View
from arena.core.matrices import Array, stack
from arena.scenarios.table import Resampling
from learners.parts.design import Design
from learners.parts.losses import Loss, logistic
from learners.parts.solver import Problem

# More rows than this, or than 50 a column, change the best poison little and cost time.
ENOUGH_ROWS = 5000


@attrs.frozen(eq=False)
class Poison:
    """A few points, each repeated so as to take its share of the budget."""

    X: Array
    y: Array
    shares: Array


@attrs.frozen(eq=False)
class Training:
    """`clean` holds the clean rows, at no cost where poison replaces them.

    `force` is the cost of all the poison together. Errors are measured on `judge`.
    """

    clean: Problem
    loss: Loss
    force: float
    judge: Problem

    @classmethod
    def of(cls, view: View, survivors: float, rng: np.random.Generator) -> "Training":
        surrogate, m = Surrogate.of(view), len(view.sample)
        kept = np.full(m, 1 - view.budget / m if view.noise == "nasty" else 1.0)
        if view.noise == "malicious":
            kept[view.rows] = 0
        rows = np.sort(rng.permutation(m)[: max(ENOUGH_ROWS, 50 * view.dim)])
        problem = surrogate.problem(view.sample[rows])
        costs = problem.costs * kept[rows] * m / len(rows)
        clean = judge = attrs.evolve(problem, costs=costs)
        if not isinstance(view.distribution, Resampling):
            # Fresh examples, or the poison would be fitted to the accidents of the sample.
            X = remember(facts(view), cls, lambda: view.distribution.typical(view.dim, rng))
            scaling = clean.design.scaling
            design = Design.raw(X) if scaling is None else Design.standardised(X, scaling)
            design = design.with_intercept() if clean.design.intercept else design
            judge = attrs.evolve(clean, design=design, y=view.target.predict(X))
        return cls(clean, surrogate.loss, surrogate.C * survivors * view.budget, judge)

    @cached_property
    def factor(self) -> Array:
        """The derivative of a row of the design in the point that it stands for."""
        design = self.clean.design
        scaling = design.scaling
        return np.ones(design.dim - design.intercept) if scaling is None else scaling.factor

    def embed(self, X: Array) -> Array:
        """Points as rows of the design."""
        design = self.clean.design
        Z = X if design.scaling is None else X * self.factor - design.scaling.mean * self.factor
        return np.column_stack([Z, np.ones(len(Z))]) if design.intercept else Z

    def poisoned(self, poison: Poison) -> Problem:
        clean, design, Z = self.clean, self.clean.design, self.embed(poison.X)
        if design.shift is not None:
            Z = Z + design.shift
        added = Z if isinstance(design.rows, np.ndarray) else scipy.sparse.csr_array(Z)
        return attrs.evolve(
            clean,
            design=attrs.evolve(design, rows=stack([design.rows, added])),
            y=np.append(clean.y, poison.y),
            costs=np.append(clean.costs, self.force * poison.shares),
        )

    def fit(self, poison: Poison, start: Array | None = None) -> Array:
        return self.poisoned(poison).solve(self.loss, start=start)

    def error(self, w: Array) -> float:
        return float(np.mean(self.judge.margins(w) <= 0))

    def error_gradient(self, w: Array) -> tuple[float, Array]:
        """The error, and the gradient of its smoothed form, mean(sigmoid(−margin/width))."""
        margins = self.judge.margins(w)
        width = smoothing_width(margins)
        rates = -logistic(margins / width)[1] / (width * len(margins))
        return float(np.mean(margins <= 0)), self.judge.design.combine(rates * self.judge.y)

    def pull(self, poison: Poison, w: Array) -> Array:
        """The poison's part of the training objective's gradient at w."""
        Z = poison.y[:, None] * self.embed(poison.X)
        return np.asarray(self.force * (poison.shares * self.loss(Z @ w)[0]) @ Z)

    def pull_derivative(self, poison: Poison, w: Array, v: Array) -> tuple[Array, Array]:
        """The gradient of v·pull in the points and in their shares."""
        Z = poison.y[:, None] * self.embed(poison.X)
        slope, bend = self.loss(Z @ w)
        by_rows = np.outer(slope, v) + np.outer(bend * (Z @ v), w)
        by_points = by_rows[:, : len(self.factor)] * self.factor
        scales = self.force * poison.shares * poison.y
        return scales[:, None] * by_points, self.force * slope * (Z @ v)

    def influence(self, poison: Poison, w: Array, gradient: Array) -> tuple[Array, Array]:
        """The gradient in the poison of something whose gradient in the optimum w is given.

        The objective's gradient stays 0, so w moves by −H⁻¹ times any change in the pull.
        """
        problem = self.poisoned(poison)
        bends = problem.costs * self.loss(problem.margins(w))[1]
        v = _inverse_hessian_times(problem.design, bends, problem.penalty, gradient)
        return self.pull_derivative(poison, w, -v)


def smoothing_width(margins: Array) -> float:
    """Sharp enough to follow the true error, and wide enough to average over many rows."""
    share: float = min(4.2 * len(margins) ** (-1 / 3), 0.5)
    return max(share * float(np.abs(margins).mean()), 1e-100)


def _inverse_hessian_times(design: Design, bends: Array, penalty: Array, vector: Array) -> Array:
    if design.narrow:
        hessian = design.gram(bends)
        hessian += np.diag(penalty + 1e-12 * np.diag(hessian))
        return np.asarray(np.linalg.solve(hessian, vector))

    from scipy.sparse.linalg import LinearOperator, cg

    active, bends = design[np.flatnonzero(bends)], bends[bends > 0]
    operator = LinearOperator(
        (design.dim, design.dim), lambda v: penalty * v + active.combine(bends * active.dot(v))
    )
    return np.asarray(cg(operator, vector, rtol=1e-3, maxiter=200)[0])
