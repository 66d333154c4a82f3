"""A_mu of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import math

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.checks import OneOf
from learners.filters import NormFilter, Sieve, SpectralFilter, ThresholdFilter, sifted
from learners.parts.mean import mean_halfspace, mean_of_directions


@attrs.frozen
class KLSUniform(Learner):
    """A_mu: remove outliers along directions of high variance, then average.

    By default its thresholds are calibrated to what clean data gives. Those of the paper,
    `constants="paper"`, serve its proof, and leave plain averaging unless n > 10 log m.
    """

    constants: str = attrs.field(default="calibrated", validator=OneOf("calibrated", "paper"))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        if self.constants == "calibrated":
            return mean_of_directions(sifted(sample, (NormFilter(), SpectralFilter()), rng))
        sieve = Sieve(sample, share=1, reserve=0)
        # The paper's examples have length 1. Here the median length is the unit.
        unit = sieve.median(sieve.design.lengths)
        ThresholdFilter(10 * math.log(len(sample)) / sample.dim * unit**2).sift(sieve, rng)
        return mean_halfspace(sample, sieve.design, sieve.masses, distrusted=~sieve.kept)
