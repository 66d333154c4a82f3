"""The learner's side of the table: what it is handed, and what it must hand back."""

from collections.abc import Callable
from numbers import Integral
from typing import NoReturn

import numpy as np

from arena.core.errors import RuleViolation
from arena.core.halfspace import Classifier, Halfspace
from arena.core.matrices import Mask
from arena.core.sample import Sample
from arena.engine.referee import as_rows
from arena.engine.scoring import BadAnswer, Score, Scorer
from arena.players.contracts import Learner
from arena.players.registry import name_of


class Handle:
    """Draws from the examples so far, and holds no way back to the oracle."""

    __slots__ = ("_drawn", "_refuse", "_sample")

    def __init__(self, sample: Sample, refuse: Callable[[str], NoReturn]) -> None:
        self._sample, self._refuse, self._drawn = sample, refuse, 0

    @property
    def remaining(self) -> int:
        return len(self._sample) - self._drawn

    def draw(self, m: int) -> Sample:
        if not isinstance(m, Integral) or not 0 <= m <= self.remaining:
            self._refuse(f"it asked to draw {m!r} examples, with {self.remaining} remaining")
        self._drawn += m
        return self._sample[self._drawn - m : self._drawn]


class Seat:
    """Asks one learner for its answers, and holds it to the rules."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.online = hasattr(learner, "update")

    def learn(self, sample: Sample, rng: np.random.Generator) -> Classifier:
        return self._checked(self.learner.learn(Handle(sample, self._refuse), rng), sample.dim)

    def update(self, last: Classifier, sample: Sample, rng: np.random.Generator) -> Classifier:
        answer = self.learner.update(last, sample, rng)  # type: ignore[attr-defined]
        return self._checked(answer, sample.dim)

    def score(self, hypothesis: Classifier, scorer: Scorer) -> Score:
        try:
            return scorer.in_detail(hypothesis)
        except BadAnswer as error:
            self._refuse(str(error))

    def removed(self, hypothesis: Classifier, size: int) -> Mask | None:
        """The rows that the hypothesis says it distrusted, if it says."""
        distrusted = getattr(hypothesis, "distrusted", None)
        if distrusted is None:
            return None
        mask = np.zeros(size, dtype=bool)
        try:
            mask[as_rows(distrusted, size)] = True
        except (ValueError, IndexError) as error:
            self._refuse(f"`distrusted` must name rows of the sample: {error}")
        return mask

    def _checked(self, answer: Classifier, dim: int) -> Classifier:
        if not callable(getattr(answer, "predict", None)):
            self._refuse(f"it must return an object with predict(X); got {type(answer).__name__}")
        if isinstance(answer, Halfspace) and len(answer.weights) != dim:
            self._refuse(f"its halfspace has {len(answer.weights)} weights, but dim is {dim}")
        return answer

    def _refuse(self, rule: str) -> NoReturn:
        raise RuleViolation(f"The learner {name_of(self.learner)} broke a rule: {rule}.")
