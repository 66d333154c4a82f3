"""A_alc of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import attrs

from arena.core.checks import OneOf
from learners.boosted import Boosted, Boosting
from learners.filters import NormFilter
from learners.parts.weak import LiteralAveraging, WeakAveraging


@attrs.frozen
class KLSLabel(Boosting):
    """A_alc, for label noise: smooth boosting of the mean of the rows that are not too long.

    With `constants="paper"` the steps are so short that the cap on rounds is always hit.
    """

    constants: str = attrs.field(default="calibrated", validator=OneOf("calibrated", "paper"))

    def plan(self, m: int, n: int) -> Boosted:
        if self.constants == "calibrated":
            return self.over(WeakAveraging((NormFilter(),)))
        weak = LiteralAveraging(m, n, self.epsilon or 0.1, spectral=False)
        return self.over(weak, weak.edge, weak.epsilon)
