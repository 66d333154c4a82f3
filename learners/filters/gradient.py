import attrs
import numpy as np

from arena.core.checks import Number
from learners.filters.sieve import Filter, Sieve
from learners.logistic import Logistic
from learners.parts.convex import ConvexLearner
from learners.parts.spectrum import top_direction


@attrs.frozen
class GradientFilter(Filter):
    """SEVER's rule: fit the model; in each class, centre the rows' gradients and score them on
    their top singular vector; drop the highest; repeat.

    Each round takes from each class `rate` times the ηm rows that might all be poison.
    """

    model: ConvexLearner = attrs.field(factory=Logistic)
    rounds: int = attrs.field(default=4, validator=Number(at_least=0, whole=True))
    rate: float = attrs.field(default=0.6, validator=Number(above=0))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        sample = sieve.sample
        cut = self.rate * sample.eta * sample.masses.sum()
        for _ in range(self.rounds if cut else 0):
            rows = np.flatnonzero(sieve.masses)
            problem = self.model.problem(sample[rows])
            slopes, _ = self.model.losses[-1](problem.margins(self.model.solve(problem)))
            suspects = []
            for label in np.unique(problem.y):
                members = np.flatnonzero(problem.y == label)
                design, slope, masses = (
                    problem.design[members],
                    slopes[members],
                    sieve.masses[rows[members]],
                )
                shares = masses / masses.sum()
                mean = design.combine(shares * slope)
                direction = top_direction(design, shares * slope**2, mean)
                order = np.argsort(-np.abs(slope * design.dot(direction) - mean @ direction))
                suspects.append(
                    rows[members[order[np.cumsum(masses[order]) < cut + masses[order]]]]
                )
            for chosen in suspects:
                sieve.remove(chosen)
