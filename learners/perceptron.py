import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.checks import boolean
from arena.core.matrices import Array
from learners.parts.design import Design, Scaling

# Margins are computed this many rows ahead, since most rows are no mistake.
LOOKAHEAD = 48


@attrs.frozen(eq=False)
class Memory:
    """The weights after `seen` examples, and the sum of the weights after each of them."""

    weights: Array
    total: Array
    scaling: Scaling | None


@attrs.frozen
class OnlineHalfspace(Halfspace):
    memory: Memory = attrs.field(kw_only=True, eq=False, repr=False)


@attrs.frozen
class Perceptron(Learner):
    """One online pass that adds y·x at each mistake.

    It answers with the mean of its weights over time, or with the last ones if `averaged` is off.
    Off the origin it has an intercept, and standardises by the examples so far.
    """

    averaged: bool = attrs.field(default=True, validator=boolean)

    def fit(self, sample: Sample, rng: np.random.Generator) -> OnlineHalfspace:
        zeros = np.zeros(sample.dim + (not sample.through_origin))
        return self._continue(Memory(zeros, zeros, None), sample)

    def update(
        self, hypothesis: OnlineHalfspace, sample: Sample, rng: np.random.Generator
    ) -> OnlineHalfspace:
        return self._continue(hypothesis.memory, sample)

    def _continue(self, memory: Memory, sample: Sample) -> OnlineHalfspace:
        if sample.through_origin:
            design = Design.raw(sample.X)
        else:
            scaling = Scaling.of(sample)
            if memory.scaling is not None:
                scaling = memory.scaling.merged(scaling)
            design = Design.standardised(sample.X, scaling).with_intercept()
        w, steps = _one_pass(design, sample.y, sample.masses, memory.weights)
        # A step taken at row i is part of the weights for the m − i rows from there on.
        m = len(sample)
        total = memory.total + m * memory.weights + design.combine(steps * np.arange(m, 0, -1))
        answer = design.halfspace(total if self.averaged else w)
        return OnlineHalfspace(answer.weights, answer.bias, memory=Memory(w, total, design.scaling))


def _one_pass(design: Design, y: Array, masses: Array, w: Array) -> tuple[Array, Array]:
    """The final weights, and the multiple of each row that was added to them."""
    steps, start = np.zeros(len(y)), 0
    while start < len(y):
        ahead = slice(start, start + LOOKAHEAD)
        mistakes = y[ahead] * design[ahead].dot(w) <= 0
        first = int(mistakes.argmax())
        if not mistakes[first]:
            start += LOOKAHEAD
            continue
        row = slice(start + first, start + first + 1)
        steps[row] = masses[row] * y[row]
        w = w + design[row].combine(steps[row])
        start = row.stop
    return w, steps
