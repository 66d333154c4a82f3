from abc import ABC, abstractmethod

import attrs
import numpy as np

from arena import Classifier, Learner, OracleHandle, Sample
from arena.core.checks import Number, OneOf
from arena.engine.seat import Seat
from arena.players.registry import as_learner
from learners.parts.booster import SAMPLINGS, boost


@attrs.frozen(kw_only=True)
class Boosting(Learner, ABC):
    """The settings of the smooth booster.

    It stops when the mean weight falls below `epsilon`, which by default follows η, or after
    `rounds`. `sampling="reweight"` hands the weak learner weights; `"reject"` hands it fresh
    examples from the oracle, each accepted with the probability of its weight.
    """

    epsilon: float | None = attrs.field(
        default=None, validator=Number(above=0, below=1, optional=True)
    )
    rounds: int | None = attrs.field(default=None, validator=Number(1, whole=True, optional=True))
    sampling: str = attrs.field(default="reweight", validator=OneOf(*SAMPLINGS))

    @abstractmethod
    def plan(self, m: int, n: int) -> "Boosted":
        """The weak learner and the steps, for m examples in n dimensions."""

    def over(
        self, weak: Learner, edge: float | None = None, epsilon: float | None = None
    ) -> "Boosted":
        return Boosted(
            weak, edge, sampling=self.sampling, epsilon=self.epsilon or epsilon, rounds=self.rounds
        )

    def fit(self, sample: Sample, rng: np.random.Generator) -> Classifier:
        return Seat(self).learn(sample, rng)

    def learn(self, oracle: OracleHandle, rng: np.random.Generator) -> Classifier:
        plan = self.plan(oracle.remaining, oracle.draw(0).dim)
        return boost(
            plan.weak,
            oracle,
            rng,
            epsilon=plan.epsilon,
            rounds=plan.rounds,
            sampling=plan.sampling,
            edge=plan.edge,
        )


@attrs.frozen
class Boosted(Boosting):
    """Boost any weak learner: `Boosted(DecisionTreeClassifier(max_depth=1))`.

    A halfspace votes with its margin, and anything else with what it predicts, which may be any
    value in [−1, 1]. With `edge`, steps are SmoothBoost's for that guaranteed edge; otherwise each
    follows the edge that is measured.
    """

    weak: Learner = attrs.field(converter=as_learner)
    edge: float | None = attrs.field(
        default=None, validator=Number(above=0, below=0.5, optional=True)
    )

    def plan(self, m: int, n: int) -> "Boosted":
        return self
