"""A limit on the fits of surrogates, so that a search spends its time on the learner."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from adversaries.parts.memory import facts, remember
from arena import Inapplicable, View


@attrs.define
class Allowance:
    """How many more times a game's attacks may fit a surrogate. Only a search limits it."""

    fits: float = math.inf

    @classmethod
    def of(cls, view: View) -> "Allowance":
        return remember(facts(view), cls, cls)

    def spend(self, fits: int) -> None:
        """The last to spend may overdraw, so that even a small allowance buys one attack."""
        if self.fits <= 0:
            raise Inapplicable("The search has no more time for fitting surrogates.")
        self.fits -= fits

    @contextmanager
    def limited(self, fits: float) -> Iterator[None]:
        earlier, self.fits = self.fits, fits
        try:
            yield
        finally:
            self.fits = earlier
