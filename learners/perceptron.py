from itertools import count, pairwise
from typing import Any

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.checks import boolean
from arena.core.matrices import Array, row_blocks
from learners.parts.design import Design, Scaling


@attrs.frozen(eq=False)
class Memory:
    """The latest weights, and the sum of the weights after each example so far."""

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

    ignores_eta = True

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
        one_pass = _dense_pass if isinstance(sample.X, np.ndarray) else _sparse_pass
        steps = one_pass(design, sample.y, sample.masses, memory.weights)
        w = memory.weights + design.combine(steps)
        # A step taken at one row is part of the weights for every row from there on.
        onward = np.cumsum(sample.masses[::-1])[::-1]
        total = memory.total + onward[0] * memory.weights + design.combine(steps * onward)
        answer = design.halfspace(total if self.averaged else w)
        return OnlineHalfspace(answer.weights, answer.bias, memory=Memory(w, total, design.scaling))


def _dense_pass(design: Design, y: Array, masses: Array, w: Array) -> Array:
    """The multiple of each row that one pass adds to the weights."""
    from scipy.linalg.blas import daxpy, ddot  # A third of the cost of numpy's, on one row.

    w, n, steps, mistakes = w.copy(), len(w), y * masses, np.zeros(len(y), dtype=bool)
    for rows, block in row_blocks(design.rows):
        # BLAS finds a row by its offset, which costs less than making a view of it.
        values, starts = block.ravel(), []
        for start, step in zip(count(0, n), steps[rows].tolist()):
            if step * ddot(values, w, n, start) <= 0:
                daxpy(values, w, n, step, start)
                starts.append(start)
        mistakes[rows][np.array(starts, dtype=np.intp) // n] = True
    return steps * mistakes


def _sparse_pass(design: Design, y: Array, masses: Array, w: Array) -> Array:
    """The same, touching only stored entries: the weights are w − total·shift."""
    rows: Any = design.rows
    shift = np.zeros(design.dim) if design.shift is None else design.shift
    w, steps, total, overlaps = w.copy(), (y * masses).tolist(), 0.0, design.dot(shift)
    shifted = float(shift @ w)
    for i, (start, stop) in enumerate(pairwise(rows.indptr.tolist())):
        columns, values = rows.indices[start:stop], rows.data[start:stop]
        if steps[i] * (values.dot(w[columns]) - shifted - total * overlaps[i]) <= 0:
            w[columns] += steps[i] * values
            shifted += steps[i] * values.dot(shift[columns])
            total += steps[i]
        else:
            steps[i] = 0.0
    return np.array(steps)
