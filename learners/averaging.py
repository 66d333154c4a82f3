import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from learners.parts.design import Design
from learners.parts.mean import mean_halfspace


@attrs.frozen
class Averaging(Learner):
    """The mean of y·x. It tolerates a noise rate of order ε/√n."""

    ignores_eta = True

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return mean_halfspace(sample, Design.of(sample), sample.masses)
