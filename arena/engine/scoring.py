"""The error of a hypothesis: in closed form where there is one, else counted on examples."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from arena.core.halfspace import Classifier, Halfspace
from arena.core.matrices import Array
from arena.core.sample import Sample
from arena.players.estimator import FittedEstimator


class BadAnswer(ValueError):
    """A hypothesis, or what it says about itself, is malformed."""


@attrs.frozen
class Score:
    """The error and, if it was counted, the error on the examples of each label."""

    error: float
    by_class: dict[Any, float] = attrs.field(factory=dict)


class Scorer:
    def __init__(
        self,
        examples: Callable[[], Sample],
        closed_form: Callable[[Halfspace], float | None] = lambda h: None,
    ) -> None:
        self._make_examples = examples
        self._closed_form = closed_form

    def __call__(self, hypothesis: Classifier) -> float:
        return self.in_detail(hypothesis).error

    @cached_property
    def examples(self) -> Sample:
        return self._make_examples()

    def in_detail(self, hypothesis: Classifier) -> Score:
        halfspace = as_halfspace(hypothesis)
        if halfspace is not None and (exact := self._closed_form(halfspace)) is not None:
            return Score(exact)
        # A new wrapper each time, since a sparse matrix's parts can be swapped in place.
        examples = self.examples[:]
        y = examples.y
        guesses = np.asarray(predict_on(hypothesis, examples))
        if guesses.shape != y.shape:
            raise BadAnswer(f"predict must give one label a row; got shape {guesses.shape}")
        valid = ((guesses == 1) | (guesses == -1)) & (guesses.dtype != bool)
        if not valid.all():
            raise BadAnswer(f"predict must give +1 or -1; got {guesses[~valid].tolist()[0]!r}")
        wrong, sides = guesses != y, zip(examples.schema.classes, (y < 0, y > 0), strict=True)
        by_class = {label: float(wrong[rows].mean()) for label, rows in sides if rows.any()}
        return Score(float(wrong.mean()), by_class)


def predict_on(hypothesis: Classifier, sample: Sample) -> Array:
    """A hypothesis with `predict_given` sees the user's columns that the matrix leaves out."""
    if hasattr(hypothesis, "predict_given"):
        return np.asarray(hypothesis.predict_given(sample))
    return hypothesis.predict(sample.X)


def as_halfspace(hypothesis: Classifier) -> Halfspace | None:
    if isinstance(hypothesis, FittedEstimator):
        return hypothesis.as_halfspace()
    # A subclass with a predict of its own is judged by what it predicts.
    if isinstance(hypothesis, Halfspace) and type(hypothesis).predict is Halfspace.predict:
        return hypothesis
    return None
