import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number, OneOf, boolean
from learners.filters import GradientFilter, NormFilter, Sieve
from learners.logistic import Logistic
from learners.parts.convex import ConvexLearner
from learners.svm import SVM


@attrs.frozen
class Sever(Learner):
    """SEVER of Diakonikolas and others: drop rows with outlying gradients, and refit.

    Each round takes `rate`·ηm rows from each class. `standardise` applies to the hinge.

    Far rows that the fit has given way to have no gradient, and would stay. So unless `bounded` is
    off, the norm filter goes first.
    """

    loss: str = attrs.field(default="logistic", validator=OneOf("logistic", "hinge"))
    rounds: int = parameter(4, low=1, high=16, validator=Number(at_least=0, whole=True))
    rate: float = parameter(0.6, low=0.1, high=1.0, validator=Number(above=0))
    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))
    standardise: bool = attrs.field(default=True, validator=boolean)
    bounded: bool = attrs.field(default=True, validator=boolean)

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        model: ConvexLearner = Logistic(self.C)
        if self.loss == "hinge":
            model = SVM(self.C, "hinge", self.standardise, free_bias=True)
        sieve = Sieve(sample, share=0.05 + (1 + 2 * self.rounds * self.rate) * sample.eta)
        if self.bounded:
            NormFilter().sift(sieve, rng)
        GradientFilter(model, self.rounds, self.rate).sift(sieve, rng)
        return attrs.evolve(model.fit(sample[sieve.kept], rng), distrusted=~sieve.kept)
