import attrs
import numpy as np

from arena import Halfspace, Learner, Sample, parameter
from arena.core.checks import Number
from learners.filters import NormFilter, Sieve, sifted
from learners.logistic import Logistic


@attrs.frozen
class Trimmed(Learner):
    """Refit logistic regression on the 1 − η of the rows with the least loss, until they settle.

    A fit that far rows have captured gives them little loss, so the first fit leaves them out.
    """

    rounds: int = parameter(10, low=1, high=50, validator=Number(at_least=1, whole=True))
    C: float = parameter(1.0, low=1e-3, high=1e3, validator=Number(above=0))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        model, kept = Logistic(self.C), sifted(sample, (NormFilter(),), rng).kept
        hypothesis = model.fit(sample[kept], rng)
        for _ in range(self.rounds):
            sieve = Sieve(sample, share=sample.eta)
            sieve.remove(sieve.above(-sample.y * hypothesis.margins(sample.X), -np.inf))
            if (sieve.kept == kept).all():
                break
            kept = sieve.kept
            hypothesis = model.fit(sample[kept], rng)
        return attrs.evolve(hypothesis, distrusted=~kept)
