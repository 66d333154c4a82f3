"""The sample as directions z, which a halfspace w gets right when w·z > 0."""

from collections.abc import Iterator
from typing import Self

import attrs
import numpy as np

from arena import Halfspace
from arena.core.matrices import Array, Indices, Matrix, by_row, entries, row_blocks, row_norms
from learners.parts.design import Design
from learners.parts.solver import Problem
from learners.robust.columns import Columns

# A row this many times as long as the median one, or as short, is not used at all.
LONGEST = 1e12
BIAS_PENALTY = 0.01


@attrs.frozen(eq=False)
class Frame:
    """z is y times the row in robust units, with a 1 for the intercept, at the median `length`.

    A row's side of a boundary does not depend on its length, so poison gains nothing by distance.
    X stays as it was given, in any numeric type, and z is worked out where it is needed.
    """

    X: Matrix
    columns: Columns
    intercept: bool
    length: float
    stretch: Array
    """y times the factor that brings each row to `length`; 0 for a row that is not used."""
    masses: Array

    @classmethod
    def of(
        cls, X: Matrix, y: Array, masses: Array, intercept: bool, rng: np.random.Generator
    ) -> Self:
        columns = Columns.of(X, rng.permutation(np.flatnonzero(masses)), intercept)
        lengths = np.concatenate([row_norms(columns.apply(block)) for _, block in row_blocks(X)])
        lengths = np.hypot(np.nan_to_num(lengths, nan=np.inf) / 2, intercept / 2) * 2
        usable = (masses > 0) & (lengths > 1e-100) & (lengths < 1e100)
        length = float(np.median(lengths[usable])) if usable.any() else 1.0
        usable &= (lengths > length / LONGEST) & (lengths < length * LONGEST)
        stretch = np.divide(y * length, lengths, where=usable, out=np.zeros(len(y)))
        return cls(X, columns, intercept, length, stretch, masses * usable)

    @property
    def dim(self) -> int:
        return int(self.X.shape[1]) + self.intercept

    @property
    def size(self) -> int:
        """How many rows are used."""
        return int(np.count_nonzero(self.masses))

    def pick(self, count: int, rng: np.random.Generator, among: Indices | None = None) -> Indices:
        """At most this many of the rows that are used, at random."""
        rows = np.flatnonzero(self.masses) if among is None else among
        return rows if len(rows) <= count else np.sort(rng.choice(rows, count, replace=False))

    def design(self, rows: Indices) -> Design:
        """These rows of z."""
        design = Design(self.columns.apply_in_place(self.X[rows].astype(float, copy=False)))
        Z = design.with_intercept().rows if self.intercept else design.rows
        np.multiply(entries(Z), by_row(Z, self.stretch[rows]), out=entries(Z))
        return Design(Z)

    def problem(self, design: Design, costs: Array, C: float, tolerance: float) -> Problem:
        penalty = np.full(self.dim, 1 / C)
        penalty[self.X.shape[1] :] *= BIAS_PENALTY
        deviation = self.length / self.dim**0.5
        return Problem(design, np.ones(len(costs)), costs, penalty, deviation, tolerance)

    def margins(self, W: Array) -> Array:
        """w·z in every row, for one w or for each of several, given as rows."""
        return np.concatenate([block for _, block in self.margins_by_block(W)], axis=-1)

    def margins_by_block(self, W: Array) -> Iterator[tuple[slice, Array]]:
        weights, bias = self._in_given_units(W)
        for rows, block in row_blocks(self.X):
            with np.errstate(over="ignore", invalid="ignore"):
                margins = weights @ block.T
                margins += bias[..., None]
                margins *= self.stretch[rows]
            # Only rows that are not used can overflow.
            margins[..., self.stretch[rows] == 0] = 0
            yield rows, margins

    def halfspace(self, w: Array) -> Halfspace:
        weights, bias = self._in_given_units(w)
        return Halfspace(weights, float(bias))

    def _in_given_units(self, W: Array) -> tuple[Array, Array]:
        n = self.X.shape[1]
        weights = W[..., :n] * self.columns.factor
        return weights, np.asarray(W[..., n:].sum(axis=-1) - weights @ self.columns.centre)
