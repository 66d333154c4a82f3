import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.matrices import Indices
from learners.filters.sieve import Filter, Sieve
from learners.filters.spectral import top_cosines


@attrs.frozen
class RandomRemovalFilter(Filter):
    """Delete rows at random, in proportion to their squared projection on the top component.

    The allowance is spent over `rounds` on trial. Then the deletions stand up to the round whose
    variance along that component was nearest to its trimmed variance.
    """

    rounds: int = attrs.field(default=20, validator=Number(at_least=1, whole=True))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        trial, batch = sieve.fork(), sieve.allowance / self.rounds
        earlier, gaps = len(trial.rounds), []
        for squares in top_cosines(trial):
            ranked = trial.above(squares, 0)
            terms = trial.shares[ranked] * squares[ranked]
            trimmed = terms[np.cumsum(trial.shares[ranked]) > trial.sample.eta].sum()
            gaps.append(terms.sum() - trimmed)
            # Sorting by weight over an exponential draw samples without replacement.
            order: Indices = trial.above(squares / rng.standard_exponential(len(squares)), 0)
            count = np.searchsorted(np.cumsum(trial.masses[order]), batch) + 1
            if trial.remove(order[:count]).size == 0:
                break
        best = int(np.argmin(gaps)) if gaps else 0
        for rows in trial.rounds[earlier : earlier + best]:
            sieve.remove(rows)
