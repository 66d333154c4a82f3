"""Real-valued weak hypotheses, and their weighted vote."""

from typing import Self

import attrs
import numpy as np

from arena import Classifier, Halfspace, Sample
from arena.core.matrices import Array, Indices, Mask, Matrix
from arena.engine.scoring import as_halfspace

# A margin this many times the 90th percentile is clipped.
FAR = 8


@attrs.frozen(eq=False)
class Voter:
    """A halfspace's margin, or what another hypothesis predicts, clipped to [−1, 1]."""

    hypothesis: Classifier
    linear: bool
    """Whether it is a halfspace that is clipped only on far rows."""

    @classmethod
    def of(cls, answer: Classifier, X: Matrix, trusted: Mask, rescale: bool) -> Self:
        """With `rescale`, a halfspace is scaled so that its values on the trusted rows just fit."""
        h = as_halfspace(answer)
        if h is None:
            return cls(answer, linear=False)
        h = h.rescaled() if rescale else Halfspace(h.weights, h.bias)
        sizes = np.append(np.abs(h.margins(X)[trusted]), 1e-300)
        if not rescale:
            return cls(h, linear=bool(sizes.max() <= 1))
        # One far row must not shrink the vote on all the others.
        size = max(min(sizes.max(), FAR * float(np.quantile(sizes, 0.9))), 1e-300)
        return cls(Halfspace(h.weights / size, h.bias / size), linear=True)

    def __call__(self, X: Matrix) -> Array:
        h = self.hypothesis
        return np.clip(h.margins(X) if type(h) is Halfspace else h.predict(X), -1.0, 1.0)


@attrs.frozen(eq=False)
class Vote:
    terms: list[tuple[float, Voter]]
    distrusted: Mask | None = None
    note: str | None = None

    def margins(self, X: Matrix) -> Array:
        return sum((step * voter(X) for step, voter in self.terms), np.zeros(X.shape[0]))

    def predict(self, X: Matrix) -> Array:
        return np.where(self.margins(X) >= 0, 1.0, -1.0)


class Ensemble:
    """The weak hypotheses so far, and how often their learner trusted each of m rows."""

    def __init__(self, m: int) -> None:
        self._terms: list[tuple[float, Voter]] = []
        self._tolls = 0.0
        self._trust = np.zeros(m)

    def add(self, voter: Voter, step: float, toll: float) -> None:
        """`toll` is the margin θ that each row must make good in this round."""
        # A first hypothesis with no edge is still the best answer that there is.
        self._terms.append((max(step, 1e-100), voter))
        self._tolls += step * toll

    def tally(self, rows: Indices, trusted: Mask) -> None:
        self._trust[rows] += np.where(trusted, 1, -1)

    def scores(self, sample: Sample) -> Array:
        """By how much the vote so far is right on each row."""
        return sample.y * Vote(self._terms).margins(sample.X) - self._tolls

    def classifier(self, note: str | None = None) -> Classifier:
        """A vote of halfspaces is a halfspace, but for the clipping of far rows."""
        distrusted = self._trust < 0
        linear = [
            h for _, v in self._terms if v.linear and isinstance(h := v.hypothesis, Halfspace)
        ]
        if len(linear) < len(self._terms):
            return Vote(self._terms, distrusted, note)
        steps = np.array([step for step, _ in self._terms])
        coefficients = (steps / steps.sum()) @ [np.append(h.weights, h.bias) for h in linear]
        return Halfspace(coefficients[:-1], coefficients[-1], distrusted=distrusted, note=note)
