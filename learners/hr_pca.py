import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number
from learners.filters import NormFilter, RandomRemovalFilter, sifted
from learners.parts.mean import mean_of_directions


@attrs.frozen
class HRPCA(Learner):
    """After Xu, Caramanis and Mannor: delete at random along the top component, then average."""

    rounds: int = parameter(20, low=5, high=100, validator=Number(at_least=1, whole=True))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        filters = NormFilter(), RandomRemovalFilter(self.rounds)
        return mean_of_directions(sifted(sample, filters, rng))
