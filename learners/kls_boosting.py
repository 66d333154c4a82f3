"""What A_mlc and A_alc share. They differ only in whether the weak learner filters by spectrum."""

from typing import ClassVar

import attrs

from arena.core.checks import OneOf
from learners.boosted import Boosted, Boosting
from learners.filters import NormFilter, SpectralFilter
from learners.parts.weak import LiteralAveraging, WeakAveraging

# Reweighted log-concave data is a little less isotropic than the sphere.
SLACK = 1.1


@attrs.frozen
class KLSBoosting(Boosting):
    spectral: ClassVar[bool]

    constants: str = attrs.field(default="calibrated", validator=OneOf("calibrated", "paper"))

    def plan(self, m: int, n: int) -> Boosted:
        if self.constants == "paper":
            weak = LiteralAveraging(m, n, self.epsilon or 0.1, self.spectral)
            return self.over(weak, weak.edge, weak.epsilon)
        filters = (NormFilter(), SpectralFilter(SLACK)) if self.spectral else (NormFilter(),)
        return self.over(WeakAveraging(filters))
