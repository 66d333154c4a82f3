import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number, OneOf, boolean
from learners.parts import losses
from learners.parts.design import Design
from learners.parts.solver import Problem

# The plain hinge has no curvature, so Newton's method follows ever sharper roundings of it.
HINGE_WIDTHS = (1.0, 0.1, 0.01, 0.001)


@attrs.frozen
class SVM(Learner):
    """A linear support vector machine, as scikit-learn's LinearSVC().

    Off the origin it has an intercept, and standardises the columns unless `standardise` is off.
    LinearSVC penalises the intercept; with `free_bias` it goes unpenalised, as in SVC.
    """

    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))
    loss: str = attrs.field(default="squared_hinge", validator=OneOf("squared_hinge", "hinge"))
    standardise: bool = attrs.field(default=True, validator=boolean)
    free_bias: bool = attrs.field(default=False, validator=boolean)

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        design = Design.of(sample) if self.standardise else Design.raw(sample.X)
        if not sample.through_origin:
            design = design.with_intercept()
        problem = Problem.of(design, sample.y, self.C * sample.masses, self.free_bias)
        w = problem.solve(losses.squared_hinge)
        if self.loss == "hinge":
            for width in HINGE_WIDTHS:
                w = problem.solve(losses.SmoothHinge(width), start=w)
        return design.halfspace(w)
