"""SmoothBoost (Servedio 2003), over any weak learner with real-valued hypotheses.

A row's weight is 1 until the vote so far gets it right, and falls exponentially from there. So
while the mean weight is at least ε, no row holds more than 1/(εm) of the total.
"""

import math

import attrs
import numpy as np

from arena import Classifier, Halfspace, Learner, OracleHandle, Sample
from arena.core.matrices import Array, Indices
from arena.engine.seat import Seat
from learners.filters import Sieve
from learners.parts.mean import with_best_bias
from learners.parts.votes import Ensemble, Voter

# A row this much lighter than the mean moves no weak learner, and leaving it out saves work.
NEGLIGIBLE = 1e-4
# A hypothesis that correlates less than this with the weighted labels has nothing left to add.
LEAST_CORRELATION = 0.003


class Source:
    """The batch that a round works on. `first` is its place among all the examples."""

    def __init__(self, batch: Sample, shorten: bool) -> None:
        self.first, self._shorten = 0, shorten
        self._load(batch, np.zeros(len(batch)))

    @property
    def weights(self) -> Array:
        return np.exp(-np.maximum(self.scales * self.scores, 0))

    def _load(self, batch: Sample, scores: Array) -> None:
        self.batch, self.scores = batch, scores
        self.scales = _row_scales(batch) if self._shorten else np.ones(len(batch))


class Reweighting(Source):
    """Every round uses the whole sample, and the weak learner gets weights."""

    default_rounds = 100

    def __init__(self, oracle: OracleHandle, rounds: int, shorten: bool) -> None:
        super().__init__(oracle.draw(oracle.remaining), shorten)

    def choose(
        self, weights: Array, mean: float, rng: np.random.Generator
    ) -> tuple[Indices, Sample]:
        rows = np.flatnonzero((weights > NEGLIGIBLE * mean) & (self.batch.masses > 0))
        masses = (weights * self.batch.masses)[rows]
        return rows, attrs.evolve(self.batch[rows], weights=masses / masses.mean())

    def advance(self, gain: Array | None, ensemble: Ensemble) -> bool:
        """Get ready for another round, if one can add anything."""
        if gain is not None:
            self.scores += gain
        return gain is not None


class Rejecting(Source):
    """Every round draws fresh examples, and accepts each with the probability of its weight."""

    default_rounds = 12

    def __init__(self, oracle: OracleHandle, rounds: int, shorten: bool) -> None:
        self._oracle, self._size = oracle, math.ceil(oracle.remaining / rounds)
        super().__init__(oracle.draw(self._size), shorten)

    def choose(
        self, weights: Array, mean: float, rng: np.random.Generator
    ) -> tuple[Indices, Sample]:
        odds = weights * self.batch.masses / self.batch.masses.max()
        accepted = odds > rng.random(len(odds))
        # Many learners need both classes, so the heaviest row of each is always taken.
        for label in np.unique(self.batch.y):
            accepted[np.argmax(np.where(self.batch.y == label, odds, -1))] = True
        rows = np.flatnonzero(accepted)
        return rows, attrs.evolve(self.batch[rows], weights=None)

    def advance(self, gain: Array | None, ensemble: Ensemble) -> bool:
        if self._oracle.remaining == 0:
            return False
        self.first += len(self.batch)
        batch = self._oracle.draw(min(self._size, self._oracle.remaining))
        self._load(batch, ensemble.scores(batch))
        return True


SAMPLINGS: dict[str, type[Reweighting | Rejecting]] = {"reweight": Reweighting, "reject": Rejecting}


def boost(
    weak: Learner,
    oracle: OracleHandle,
    rng: np.random.Generator,
    *,
    epsilon: float | None,
    rounds: int | None,
    sampling: str,
    edge: float | None,
) -> Classifier:
    m, rounds = oracle.remaining, rounds or SAMPLINGS[sampling].default_rounds
    source = SAMPLINGS[sampling](oracle, rounds, shorten=edge is None)
    seat, ensemble = Seat(weak), Ensemble(m)
    epsilon = epsilon or _calibrated_epsilon(source.batch, m)
    note = None
    for count in range(rounds + 1):
        batch, weights = source.batch, source.weights
        mean = float(np.average(weights, weights=batch.masses))
        if mean < epsilon:
            break
        if count == rounds:
            note = (
                f"Boosting hit its cap of {rounds} rounds with a mean weight of {mean:.3g}, "
                f"short of {epsilon:.3g}."
            )
            break
        rows, offered = source.choose(weights, mean, rng)
        # All the poison may still have its full weight.
        answer = seat.learn(attrs.evolve(offered, eta=min(batch.eta / mean, 0.45)), rng)
        removed = seat.removed(answer, len(rows))
        trusted = np.ones(len(rows), dtype=bool) if removed is None else ~removed
        ensemble.tally(source.first + rows, trusted)
        voter = Voter.of(answer, offered.X, trusted, rescale=edge is None)
        gains = batch.y * voter(batch.X)
        if edge is None:
            step, toll = (
                _measured_step((source.scales * gains)[rows], offered.masses * trusted),
                0.0,
            )
        else:
            step, toll = -math.log1p(-edge) / 2, edge / (2 + edge)
        if step > 0 or count == 0:
            ensemble.add(voter, step, toll)
        if not source.advance(step * (gains - toll) if step > 0 else None, ensemble):
            break
    vote = ensemble.classifier(note)
    if isinstance(vote, Halfspace) and len(source.batch) == m and not source.batch.through_origin:
        # Like any convex loss, the weights give up a small class too early.
        return with_best_bias(vote, source.batch)
    return vote


def _row_scales(sample: Sample) -> Array:
    """Long rows count as if they had the median length, which changes no vote's sign.

    Otherwise a few long rows on the wrong side outweigh every edge, and end the boosting.
    """
    sieve = Sieve(sample)
    lengths = sieve.design.lengths
    typical = sieve.median(lengths)
    return np.divide(
        typical, lengths, where=(lengths > typical) & (typical > 0), out=np.ones(len(sample))
    )


def _measured_step(gains: Array, masses: Array) -> float:
    """The step that most lowers a quadratic bound on the total weight; 0 if there is no edge."""
    edge, power = float(masses @ gains), float(masses @ gains**2)
    return edge / power if edge > LEAST_CORRELATION * math.sqrt(power * masses.sum()) > 0 else 0.0


def _calibrated_epsilon(sample: Sample, m: int) -> float:
    """Below a few η the poison holds most of the weight, and below some n/m too few rows do."""
    epsilon = min(max(3 * sample.eta, min(10 * sample.dim / m, 0.1), 0.02), 0.7)
    if sample.through_origin:
        return epsilon
    # Any more than the smaller class's share, and a constant vote would be good enough.
    minority = (1 - abs(float(np.average(sample.y, weights=sample.masses)))) / 2
    return min(epsilon, max(minority, 0.005))
