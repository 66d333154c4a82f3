import attrs

from arena import Sample, parameter
from arena.core.checks import Number, OneOf, boolean
from learners.parts.convex import ConvexLearner
from learners.parts.design import Design
from learners.parts.losses import HINGE, Loss, squared_hinge
from learners.parts.solver import Problem


@attrs.frozen
class SVM(ConvexLearner):
    """A linear support vector machine, as scikit-learn's LinearSVC().

    Off the origin it has an intercept, and standardises the columns unless `standardise` is off.
    LinearSVC penalises the intercept; with `free_bias` it goes unpenalised, as in SVC.
    """

    ignores_eta = True

    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))
    loss: str = attrs.field(default="squared_hinge", validator=OneOf("squared_hinge", "hinge"))
    standardise: bool = attrs.field(default=True, validator=boolean)
    free_bias: bool = attrs.field(default=False, validator=boolean)

    def problem(self, sample: Sample) -> Problem:
        design = Design.of(sample) if self.standardise else Design.raw(sample.X)
        return Problem.of(sample, design, self.C * sample.masses, self.free_bias)

    @property
    def losses(self) -> tuple[Loss, ...]:
        return (squared_hinge, *HINGE) if self.loss == "hinge" else (squared_hinge,)
