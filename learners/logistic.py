import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number
from learners.parts import losses
from learners.parts.design import Design
from learners.parts.solver import Problem


@attrs.frozen
class Logistic(Learner):
    """Logistic regression, as scikit-learn's LogisticRegression().

    Off the origin it has an intercept, and standardises the columns.
    """

    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        design = Design.of(sample)
        if not sample.through_origin:
            design = design.with_intercept()
        problem = Problem.of(design, sample.y, self.C * sample.masses, free_bias=True)
        return design.halfspace(problem.solve(losses.logistic))
