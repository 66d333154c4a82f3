import math

import attrs
import numpy as np

from arena import Halfspace, Inapplicable, Learner, Sample, parameter
from arena.core.checks import Number
from arena.core.matrices import Array
from learners.filters import NormFilter, sifted

CLEAN_TRIALS = 3
"""How many subsamples are expected to miss all the poison."""
WIDEST = 128


@attrs.frozen
class KearnsLi(Learner):
    """Kearns and Li: a linear program on each of many subsamples; keep what errs least.

    A subsample is as large as `trials` allow while some still miss all the poison. It needs at
    least n rows, so the learner is inapplicable once ηn passes about log(trials/3).
    """

    trials: int = parameter(100, low=10, high=1000, validator=Number(at_least=4, whole=True))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        size, trials = self._plan(sample)
        # Far rows would set the scale of the columns.
        sieve = sifted(sample, (NormFilter(),), rng)
        design = sieve.design if sample.through_origin else sieve.design.with_intercept()
        signs, pool = sample.y * design.inverse_lengths, np.flatnonzero(sieve.masses)

        def candidate() -> Array:
            rows = rng.choice(pool, min(size, len(pool)), replace=False)
            return _widest_margin(signs[rows, None] * design.block(rows))

        def mistakes(w: Array) -> float:
            return float(sieve.masses @ (sample.y * design.dot(w) <= 0))

        best = min((candidate() for _ in range(trials)), key=mistakes)
        return design.halfspace(best, distrusted=~sieve.kept)

    def _plan(self, sample: Sample) -> tuple[int, int]:
        n, decay = sample.dim, -math.log1p(-sample.eta)
        affordable = math.log(self.trials / CLEAN_TRIALS)
        if n > WIDEST:
            raise Inapplicable(f"kearns-li is limited to {WIDEST} columns; got {n:,}.")
        if decay * n > affordable:
            raise Inapplicable(
                f"With {self.trials} trials kearns-li is limited to eta * dim <= {affordable:.1f}; "
                f"got {sample.eta * n:.1f}."
            )
        size = int(min(np.clip(30 * n, 300, 1000), affordable / max(decay, 1e-12), len(sample)))
        return size, min(self.trials, math.ceil(CLEAN_TRIALS * math.exp(decay * size)))


def _widest_margin(Z: Array) -> Array:
    """Minimise ‖w‖∞/100 + Σ max(0, 1 − w·z), which has an answer on noisy tables too.

    The program below is its dual, which has only n + 1 rows. w is read off their prices.
    """
    from scipy.optimize import linprog

    k, n = Z.shape
    found = linprog(
        c=np.append(-np.ones(k), np.zeros(2 * n)),
        A_ub=[np.append(np.zeros(k), np.ones(2 * n))],
        b_ub=[0.01],
        A_eq=np.hstack([Z.T, -np.eye(n), np.eye(n)]),
        b_eq=np.zeros(n),
        bounds=[(0, 1)] * k + [(0, None)] * (2 * n),
        options={"presolve": False},
    )
    return np.asarray(-found.eqlin.marginals) if found.success else np.zeros(n)
