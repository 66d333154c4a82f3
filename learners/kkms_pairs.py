import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number
from learners.filters import NormFilter, PairFilter, sifted
from learners.parts.mean import mean_of_directions


@attrs.frozen
class KKMSPairs(Learner):
    """Kalai, Klivans, Mansour and Servedio: delete close pairs, then average.

    `clean_loss` is the share of clean rows on the sphere that it is prepared to lose.
    """

    clean_loss: float = parameter(0.05, low=0.001, high=0.5, validator=Number(above=0, below=1))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return mean_of_directions(sifted(sample, (NormFilter(), PairFilter(self.clean_loss)), rng))
