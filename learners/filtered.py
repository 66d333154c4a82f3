from typing import Any

import attrs
import numpy as np

from arena import BadInput, Classifier, Halfspace, Learner, Sample
from arena.core.matrices import Array, Mask, Matrix
from arena.engine.scoring import as_halfspace, predict_on
from arena.engine.seat import Seat
from arena.players.registry import as_learner
from learners.filters import Filter, sifted


def _filters(given: Any) -> tuple[Filter, ...]:
    filters = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(step, Filter) for step in filters):
        raise BadInput(f"filters must be one or more of learners.filters; got {given!r}.")
    return filters


@attrs.frozen
class Filtered(Learner):
    """Any filters in front of any learner: `Filtered(SpectralFilter(), "logistic")`."""

    filters: tuple[Filter, ...] = attrs.field(converter=_filters)
    learner: Learner = attrs.field(converter=as_learner)

    def fit(self, sample: Sample, rng: np.random.Generator) -> Classifier:
        kept, seat = sifted(sample, self.filters, rng).kept, Seat(self.learner)
        answer = seat.learn(sample[kept], rng)
        distrusted = ~kept
        if (more := seat.removed(answer, int(kept.sum()))) is not None:
            distrusted[kept] = more
        note = getattr(answer, "note", None)
        if (linear := as_halfspace(answer)) is not None:
            return Halfspace(linear.weights, linear.bias, distrusted=distrusted, note=note)
        return FilteredClassifier(answer, distrusted, note)


@attrs.frozen(eq=False)
class FilteredClassifier:
    classifier: Classifier
    distrusted: Mask
    note: str | None

    def predict(self, X: Matrix) -> Array:
        return self.classifier.predict(X)

    def predict_given(self, sample: Sample) -> Array:
        return predict_on(self.classifier, sample)
