"""A_mlc of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import attrs

from arena.core.checks import OneOf
from learners.boosted import Boosted, Boosting
from learners.filters import NormFilter, SpectralFilter
from learners.parts.weak import LiteralAveraging, WeakAveraging

# Reweighted log-concave data is a little less isotropic than the sphere.
SLACK = 1.1


@attrs.frozen
class KLSLogConcave(Boosting):
    """A_mlc: smooth boosting of a mean that is filtered on the booster's weights.

    With `constants="paper"` the steps are so short that the cap on rounds is always hit.
    """

    constants: str = attrs.field(default="calibrated", validator=OneOf("calibrated", "paper"))

    def plan(self, m: int, n: int) -> Boosted:
        if self.constants == "calibrated":
            return self.over(WeakAveraging((NormFilter(), SpectralFilter(SLACK))))
        weak = LiteralAveraging(m, n, self.epsilon or 0.1, spectral=True)
        return self.over(weak, weak.edge, weak.epsilon)
