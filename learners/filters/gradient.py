from typing import Any

import attrs
import numpy as np

from arena import BadInput
from arena.core.checks import Number
from arena.core.matrices import Array
from arena.players.registry import as_learner
from learners.filters.sieve import Filter, Sieve
from learners.logistic import Logistic
from learners.parts.convex import ConvexLearner
from learners.parts.design import Design
from learners.parts.spectrum import top_direction

# Over all rounds, as a share of the sample. Beyond it the last fit has too little left.
MOST_PER_CLASS = 0.25


def _player(given: Any) -> Any:
    return as_learner(given)


@attrs.frozen
class GradientFilter(Filter):
    """SEVER's rule: fit the model; in each class, centre the rows' gradients and score them on
    their top singular vector; drop the highest; repeat.

    Each round takes from each class `rate` times the ηm rows that might all be poison.
    """

    model: ConvexLearner = attrs.field(factory=Logistic, converter=_player)
    rounds: int = attrs.field(default=4, validator=Number(at_least=0, whole=True))
    rate: float = attrs.field(default=0.6, validator=Number(above=0))

    @model.validator
    def _has_gradients(self, attribute: object, model: object) -> None:
        if not isinstance(model, ConvexLearner):
            raise BadInput(
                f"model must be 'logistic' or 'svm', which give gradients; got {model!r}."
            )

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        if self.rounds == 0 or sieve.sample.eta == 0:
            return
        cut = min(self.rate * sieve.sample.eta, MOST_PER_CLASS / self.rounds) * sieve.masses.sum()
        for _ in range(self.rounds):
            rows = np.flatnonzero(sieve.masses)
            masses, problem = sieve.masses[rows], self.model.problem(sieve.sample[rows])
            slopes, _ = self.model.losses[-1](problem.margins(self.model.solve(problem)))
            for label in np.unique(problem.y):
                members = np.flatnonzero(problem.y == label)
                scores = _scores(problem.design[members], slopes[members], masses[members])
                ranked = members[np.argsort(-scores)]
                count = np.searchsorted(np.cumsum(masses[ranked]), cut) + 1
                sieve.remove(rows[ranked[:count]])


def _scores(design: Design, slopes: Array, masses: Array) -> Array:
    """How far each gradient, slope·z, is from their mean along the top singular vector."""
    shares = masses / masses.sum()
    mean = design.combine(shares * slopes)
    direction = top_direction(design, shares * slopes**2, mean)
    return np.abs(slopes * design.dot(direction) - mean @ direction)
