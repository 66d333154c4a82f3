import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array
from learners.parts.localisation import localise
from learners.parts.losses import SmoothHinge


@attrs.frozen
class ABL(Learner):
    """Awasthi, Balcan and Long: minimise the hinge loss in filtered bands that halve."""

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return localise(sample, _inside, SmoothHinge(0.5), rng)


def _inside(distances: Array) -> Array:
    return np.where(distances <= 1, 1.0, 0.0)
