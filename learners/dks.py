import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array
from learners.parts.localisation import localise
from learners.parts.losses import squared


@attrs.frozen
class DKS(Learner):
    """Diakonikolas, Kane and Stewart: a filtered mean of y·x, on Gaussian bands that shrink.

    A band is thin, so its mean is taken after whitening it, which is least squares.
    """

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return localise(sample, _gaussian, squared, rng)


def _gaussian(distances: Array) -> Array:
    # At this scale the kernel has the same area as a band with hard edges.
    return np.asarray(np.exp(-np.pi / 4 * np.minimum(distances, 30) ** 2))
