"""The surrogate's training as a function of the poison, and the derivatives of that function."""

from functools import cached_property

import attrs
import numpy as np

from adversaries.bilevel.surrogate import Surrogate
from adversaries.parts.geometry import on_table
from adversaries.parts.memory import facts, remember
from arena import View
from arena.core.matrices import Array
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
    def of(cls, view: View, survivors: float) -> "Training":
        surrogate, m = Surrogate.of(view), len(view.sample)
        kept = np.full(m, 1 - view.budget / m if view.noise == "nasty" else 1.0)
        if view.noise == "malicious":
            kept[view.rows] = 0
        # A mock of the later rounds has another sample than the round itself.
        key = cls, view.round, view.rounds
        problem, judge = remember(facts(view), key, lambda: _problems(view, surrogate))
        count = len(problem.y)
        clean = attrs.evolve(problem, costs=problem.costs * kept[:count] * m / count)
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

    @cached_property
    def clean_optimum(self) -> Array:
        return self.clean.solve(self.loss)

    def signed_rows(self, poison: Poison) -> Array:
        """The poison's rows of the design, each times its label."""
        return poison.y[:, None] * self.embed(poison.X)

    def error_gradient(self, margins: Array, bandwidth: float) -> Array:
        """The gradient in w of mean(sigmoid(−margin/width)), given the judge's margins."""
        width = smoothing_width(margins, bandwidth)
        rates = -logistic(margins / width)[1] / (width * len(margins))
        return self.judge.design.combine(rates * self.judge.y)

    def pull(self, poison: Poison, w: Array) -> Array:
        """The poison's part of the training objective's gradient at w."""
        Z = self.signed_rows(poison)
        return np.asarray(self.force * (poison.shares * self.loss(Z @ w)[0]) @ Z)

    def pull_derivative(self, poison: Poison, w: Array, v: Array) -> tuple[Array, Array]:
        """The gradient of v·pull in the points and in their shares."""
        Z = self.signed_rows(poison)
        slope, bend = self.loss(Z @ w)
        by_rows = np.outer(slope, v) + np.outer(bend * (Z @ v), w)
        by_points = by_rows[:, : len(self.factor)] * self.factor
        scales = self.force * poison.shares * poison.y
        return scales[:, None] * by_points, self.force * slope * (Z @ v)


def smoothing_width(margins: Array, bandwidth: float) -> float:
    """More rows allow a sharper kernel, as in density estimation."""
    share: float = min(bandwidth * len(margins) ** (-1 / 3), 0.5)
    return max(share * float(np.abs(margins).mean()), 1e-100)


def _problems(view: View, surrogate: Surrogate) -> tuple[Problem, Problem]:
    """The surrogate's problem on the first rows, which come in random order, and the judge."""
    problem = surrogate.problem(view.sample[: max(ENOUGH_ROWS, 50 * view.dim)])
    if on_table(view):
        return problem, problem
    # Fresh examples, or the poison would be fitted to the accidents of the sample.
    # Their seed is fixed, so that games which share an optimum would each have found it.
    X = view.distribution.typical(view.dim, np.random.default_rng(0))
    scaling = problem.design.scaling
    design = Design.raw(X) if scaling is None else Design.standardised(X, scaling)
    design = design.with_intercept() if problem.design.intercept else design
    return problem, attrs.evolve(problem, design=design, y=view.target.predict(X))
