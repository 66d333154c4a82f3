"""Learners that minimise a convex loss, whose gradients filters can ask for."""

from abc import ABC, abstractmethod

import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array
from learners.parts.losses import Loss
from learners.parts.solver import Problem


class ConvexLearner(Learner, ABC):
    @abstractmethod
    def problem(self, sample: Sample) -> Problem: ...

    @property
    @abstractmethod
    def losses(self) -> tuple[Loss, ...]:
        """The loss comes last. Any before it are smoother ones, which lead the solver there."""

    def solve(self, problem: Problem) -> Array:
        return problem.solve(*self.losses)

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        problem = self.problem(sample)
        return problem.design.halfspace(self.solve(problem))
