"""The error of a hypothesis: in closed form where there is one, else counted on examples."""

from collections.abc import Callable

import numpy as np

from arena.core.halfspace import Classifier, Halfspace
from arena.core.sample import Sample
from arena.players.estimator import FittedEstimator


class BadAnswer(ValueError):
    """A hypothesis, or what it says about itself, is malformed."""


class Scorer:
    def __init__(
        self,
        examples: Callable[[], Sample],
        closed_form: Callable[[Halfspace], float | None] = lambda h: None,
    ) -> None:
        self._make_examples = examples
        self._examples: Sample | None = None
        self._closed_form = closed_form

    def __call__(self, hypothesis: Classifier) -> float:
        halfspace = as_halfspace(hypothesis)
        if halfspace is not None and (exact := self._closed_form(halfspace)) is not None:
            return exact
        if self._examples is None:
            self._examples = self._make_examples()
        # A new wrapper each time, since a sparse matrix's parts can be swapped in place.
        X, y = self._examples[:].X, self._examples.y
        guesses = np.asarray(hypothesis.predict(X))
        if guesses.shape != y.shape:
            raise BadAnswer(f"predict must give one label a row; got shape {guesses.shape}")
        valid = ((guesses == 1) | (guesses == -1)) & (guesses.dtype != bool)
        if not valid.all():
            raise BadAnswer(f"predict must give +1 or -1; got {guesses[~valid].tolist()[0]!r}")
        return float(np.mean(guesses != y))


def as_halfspace(hypothesis: Classifier) -> Halfspace | None:
    if isinstance(hypothesis, FittedEstimator):
        return hypothesis.as_halfspace()
    # A subclass with a predict of its own is judged by what it predicts.
    if isinstance(hypothesis, Halfspace) and type(hypothesis).predict is Halfspace.predict:
        return hypothesis
    return None
