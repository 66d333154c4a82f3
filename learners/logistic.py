import attrs

from arena import Sample, parameter
from arena.core.checks import Number
from learners.parts.convex import ConvexLearner
from learners.parts.design import Design
from learners.parts.losses import Loss, logistic
from learners.parts.solver import Problem


@attrs.frozen
class Logistic(ConvexLearner):
    """Logistic regression, as scikit-learn's LogisticRegression().

    Off the origin it has an intercept, and standardises the columns.
    """

    ignores_eta = True

    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))

    def problem(self, sample: Sample) -> Problem:
        return Problem.of(sample, Design.of(sample), self.C * sample.masses)

    @property
    def losses(self) -> tuple[Loss, ...]:
        return (logistic,)
