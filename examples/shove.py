"""Players of your own. Run this file, or `arena run -a examples/shove.py:Shove`."""

import attrs
import numpy as np

import arena


@attrs.frozen
class Shove(arena.Adversary):
    """Put every corrupted example behind the target, labelled positive."""

    reach: float = arena.parameter(3.0, low=0.1, high=30.0)

    def attack(self, view, rng):
        X = np.tile(-self.reach * view.target.weights, (view.budget, 1))
        return view.inject(view.domain.project(X), np.ones(view.budget))


@attrs.frozen
class Mean(arena.Learner):
    def fit(self, sample, rng):
        return arena.Halfspace(sample.y @ sample.X)


if __name__ == "__main__":
    scenario = arena.Scenario(distribution="gaussian", dim=50, samples=20_000, eta=0.1)
    print(arena.tournament([Shove(), Shove(reach=10)], [Mean(), "kls-uniform"], scenario, seeds=5))
