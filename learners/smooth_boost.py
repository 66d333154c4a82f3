import attrs

from learners.boosted import Boosted, Boosting
from learners.parts.weak import WeakAveraging


@attrs.frozen
class SmoothBoost(Boosting):
    """Servedio's SmoothBoost over averaging, with no filter.

    It assumes bounded examples, so each row is scaled to length 1.
    """

    def plan(self, m: int, n: int) -> Boosted:
        return self.over(WeakAveraging())
