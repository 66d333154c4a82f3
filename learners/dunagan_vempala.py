import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number
from learners.filters import NormFilter, WhiteningFilter, sifted
from learners.filters.whitening import inverse_root
from learners.parts.mean import mean_halfspace


@attrs.frozen
class DunaganVempala(Learner):
    """Dunagan and Vempala: delete rows that stand out after whitening, then average there.

    `clean_loss` is the share of Gaussian rows that a round is prepared to lose.
    """

    clean_loss: float = parameter(0.01, low=1e-4, high=0.1, validator=Number(above=0, below=1))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        sieve = sifted(sample, (NormFilter(), WhiteningFilter(self.clean_loss)), rng)
        # As in the other averaging learners, each row counts at length 1.
        scales = sieve.design.inverse_lengths
        root = inverse_root(sieve.design, sieve.shares * scales**2)
        return mean_halfspace(
            sample, sieve.design, sieve.masses * scales, ~sieve.kept, root @ root.T
        )
