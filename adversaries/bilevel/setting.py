"""What an optimising attack works with, and where it starts."""

from functools import cached_property

import attrs
import numpy as np

from adversaries.bilevel.region import Region
from adversaries.bilevel.retraining import Retraining
from adversaries.bilevel.training import Poison, Training
from adversaries.parts.geometry import SIDES, Geometry
from arena import Sample
from arena.core.matrices import Array, dense

# A decoy must leave each class some of its rows, or it is a constant that no poison can reach.
MOST_FLIPPED = 0.6


@attrs.frozen(eq=False)
class Setting:
    """`examples` holds a few clean rows, picked at random.

    `earlier` is the same attack's optimum under other parameters, if a search has found one.
    """

    training: Training
    region: Region
    space: Geometry
    examples: Sample
    earlier: Poison | None = None

    @property
    def splits(self) -> tuple[float, ...]:
        """Shares of the label +1 worth trying. With no intercept, (x, y) acts as (−x, −y) does."""
        return (0.5, 0.0, 1.0) if self.training.clean.design.intercept else (0.5,)

    @cached_property
    def retraining(self) -> Retraining:
        return Retraining(self.training)

    def start(self, positive: float) -> Poison:
        """One point a label on the wrong side, as long as a typical row.

        Two labels turn the model, so they lie along the heading too. One label lies straight
        behind the boundary, where it shrinks the weights until the intercept decides alone.
        """
        space = self.space
        pull = np.sqrt(space.dim) * (0.5 * (0 < positive < 1) * space.heading - space.normal)
        X = self.region.project(dense(space.whitening.colour(np.outer(SIDES, pull) + space.pivot)))
        shares = np.array([positive, 1 - positive])
        return Poison(X[shares > 0], SIDES[shares > 0], shares[shares > 0])

    def crowd(self) -> Poison:
        """Real rows with the wrong labels, which can each climb to a place of its own."""
        X, y = self.region.project(dense(self.examples.X)), self.examples.y
        return Poison(X, -y, np.full(len(y), 1 / len(y)))

    def decoy(self, flips: float, positive: float) -> Array:
        """The surrogate retrained with `flips` budgets of wrong labels, all leaning one way."""
        training, clean = self.training, self.training.clean
        across, factor = self.space.whitening.functional(self.space.heading), training.factor
        across = np.divide(across, factor, where=factor > 0, out=0 * across)
        sides = clean.design.dot(np.append(across, [0.0] * clean.design.intercept))
        margins = clean.margins(training.clean_optimum)
        scores = margins / (margins.std() or 1) - clean.y * (sides - sides.mean())
        count, y = flips * training.force / (clean.costs.mean() or 1), clean.y.copy()
        for label, share in zip(SIDES, (positive, 1 - positive), strict=True):
            members = np.flatnonzero(clean.y != label)
            most = round(min(share * count, MOST_FLIPPED * len(members)))
            y[members[np.argsort(-scores[members])[:most]]] = label
        return attrs.evolve(clean, y=y).solve(training.loss, start=training.clean_optimum)

    def harm(self, poison: Poison) -> float:
        self.retraining.fit(poison)
        return self.retraining.error
