"""A convex model that answers like the learner, found from one of the learner's own fits."""

from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import attrs
import numpy as np
import scipy

from adversaries.parts.memory import facts, remember
from arena import Classifier, Halfspace, Sample, View
from arena.core.matrices import Array, dense
from arena.engine.scoring import as_halfspace
from arena.engine.view import NoLearner
from learners.parts.design import NARROW, Design, Scaling
from learners.parts.losses import Loss, logistic, squared_hinge
from learners.parts.solver import Problem

# Relative differences between a surrogate's margins and the learner's.
SAME, UNLIKE = 0.005, 0.15


def soft_hinge(margins: Array, width: float = 0.05) -> tuple[Array, Array]:
    """The hinge as a softplus, whose slope never quite vanishes: a fitted point can still move."""
    slope, bend = logistic((margins - 1) / width)
    return slope, bend / width


LOSSES: tuple[Loss, ...] = (logistic, squared_hinge, soft_hinge)


@attrs.frozen
class Surrogate:
    """½‖w‖² + C·Σ loss, on columns that are `standardised` or as given."""

    loss: Loss
    C: float
    standardised: bool
    intercept: bool

    @classmethod
    def of(cls, view: View) -> "Surrogate":
        """The nearest to the learner, or logistic regression if none is near. It costs one fit."""
        return remember(facts(view), cls, lambda: cls._identified(view))

    @classmethod
    def _identified(cls, view: View) -> "Surrogate":
        sample, answer = view.after(view.flip([])), None
        with suppress(NoLearner):
            answer = _linear(view.fit(sample), sample)
        biased = not sample.through_origin if answer is None else answer.bias != 0
        best, least = cls(logistic, 1.0, not sample.through_origin, biased), UNLIKE
        if answer is None:
            return best
        if answer.distrusted is not None:
            sample = sample[np.delete(np.arange(len(sample)), answer.distrusted)]
        for loss, standardised in product(LOSSES, [best.standardised, not best.standardised]):
            if biased or not standardised:
                with np.errstate(all="ignore"):
                    fitted, gap = cls(loss, 1.0, standardised, biased)._matched(answer, sample)
                if gap < least:
                    best, least = fitted, gap
                if least < SAME:
                    break
        return best

    def problem(self, sample: Sample) -> Problem:
        X = sample.X
        if sample.dim > NARROW and isinstance(X, np.ndarray) and np.count_nonzero(X) < X.size / 4:
            # Products take most of a wide problem's time, and these are quicker.
            X = scipy.sparse.csr_array(X)
        design = Design.standardised(X, Scaling.of(sample)) if self.standardised else Design.raw(X)
        sample = attrs.evolve(sample, through_origin=not self.intercept)
        return Problem.of(sample, design, self.C * sample.masses, self.loss is not squared_hinge)

    def _matched(self, answer: Halfspace, sample: Sample) -> tuple["Surrogate", float]:
        """With the C that the answer implies, and how far its optimum then is from the answer."""
        problem, w, bias = self.problem(sample), answer.weights, answer.bias
        if (scaling := problem.design.scaling) is not None:
            w, bias = w * scaling.deviation, bias + float(w @ scaling.mean)
        w = np.append(w, bias) if self.intercept else w
        margins = problem.margins(w)
        # The soft hinge gives rows just past the margin a pull, which would underrate C.
        loss = partial(soft_hinge, width=0.02) if self.loss is soft_hinge else self.loss
        # At an optimum the penalty and the loss pull equally hard along w.
        C = float((problem.penalty * w) @ w / -(loss(margins)[0] @ margins))
        # Where the penalty hardly matters, the solver's tolerance can hide its pull altogether.
        # And a C near the usual default is that default, which lets learners share their optima.
        C = C if 1e-12 < C < 1e12 and abs(C - 1) > 0.1 else 1.0
        # The solver starts at the answer, so a rough solution shows whether it moves away.
        rough = attrs.evolve(problem, costs=C * problem.costs, tolerance=0.03)
        optimum = rough.solve(loss, start=w)
        gap = np.abs(problem.margins(optimum) - margins).sum() / np.abs(margins).sum()
        return attrs.evolve(self, C=C), float(gap)


def _linear(hypothesis: Classifier, sample: Sample) -> Halfspace | None:
    """The hypothesis's coefficients on their own scale, if it shows them."""
    if (halfspace := as_halfspace(hypothesis)) is not None:
        return halfspace
    model: Any = getattr(hypothesis, "estimator", None)
    if not hasattr(model, "coef_") or model.coef_.shape != (1, sample.dim):
        return None
    weights: Array = dense(model.coef_).ravel()
    halfspace = Halfspace(weights, np.ravel(getattr(model, "intercept_", 0))[0])
    agreement = 1 if halfspace.predict(sample.X) @ hypothesis.predict(sample.X) > 0 else -1
    return Halfspace(agreement * halfspace.weights, agreement * halfspace.bias)
