"""What the attacks on preprocessing share: facts about columns, and rows with changed cells."""

import attrs
import numpy as np
import scipy

from adversaries.parts.memory import facts, remember, whole_game
from arena import Sample, View
from arena.core.checks import Number
from arena.core.matrices import Array, Indices, Matrix, column_moments, entries, is_sparse

DECADES = Number(at_least=-300, at_most=300)
# Medians are estimated from this many rows.
ENOUGH_ROWS = 5000


@attrs.frozen(eq=False)
class Columns:
    """`numbers` lists the columns that vary and are neither categories, flags nor locked.

    `ties` is the share of the rows that hold a column's `centre`: its median, or 0 if it is sparse.
    """

    sample: Sample
    numbers: Indices
    centre: Array
    deviation: Array
    ties: Array

    @classmethod
    def of(cls, view: View, rng: np.random.Generator) -> "Columns":
        return remember(facts(view), cls, lambda: cls._measured(whole_game(view, rng)))

    @classmethod
    def _measured(cls, view: View) -> "Columns":
        X, domain = view.sample.X, view.domain
        deviation = column_moments(X)[1]
        free = (deviation > 0) & ~domain.locked
        free[[column for group in domain.groups for column in group]] = False
        free[[flag for _, flag, _ in domain.gaps]] = False
        numbers, (centre, ties) = np.flatnonzero(free), np.zeros((2, view.dim))
        if isinstance(X, np.ndarray):
            block = X[:ENOUGH_ROWS, numbers]
            centre[numbers] = np.quantile(block, 0.5, axis=0, method="lower")
            ties[numbers] = np.mean(block == centre[numbers], axis=0)
        else:
            ties = 1 - np.bincount(X.indices, minlength=view.dim) / X.shape[0]
        return cls(view.sample, numbers, centre, deviation, ties)

    def top(self, scores: Array, share: float) -> Indices:
        """This share of the `numbers`, and at least one, from the highest score down."""
        ranked = self.numbers[np.argsort(-scores[self.numbers], kind="stable")]
        return ranked[: max(1, round(share * len(ranked)))]

    def shifted(self, columns: Indices, sides: Array, decades: float) -> Array:
        """The values that lie 10^decades deviations from the centre, on these sides."""
        with np.errstate(over="ignore"):
            values = self.centre[columns] + sides * 10.0**decades * self.deviation[columns]
        return np.asarray(np.nan_to_num(values))

    def real_rows(self, labels: Array, rng: np.random.Generator) -> Matrix:
        """A random row of each of these classes, or of any class if that one has none."""
        y, rows = self.sample.y, rng.integers(len(self.sample), size=len(labels))
        for label in np.intersect1d(labels, y):
            wanted = labels == label
            rows[wanted] = rng.choice(np.flatnonzero(y == label), wanted.sum())
        return self.sample.X[rows]

    def cells(
        self, count: int, columns: Indices, rng: np.random.Generator
    ) -> tuple[Indices, Indices]:
        """The cells of these columns in `count` rows, by row and by column.

        So that a sparse table stays sparse, they are no more than the values that it stores.
        """
        total = count * len(columns)
        most = entries(self.sample.X).size if is_sparse(self.sample.X) else total
        picks = np.arange(total) if total <= most else rng.choice(total, most, replace=False)
        rows, places = np.divmod(picks, max(len(columns), 1))
        return rows, columns[places]


def with_cells(X: Matrix, rows: Indices, columns: Indices, values: Array) -> Matrix:
    """A copy of X with other values in these cells."""
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[rows, columns] = values
        return X
    changed = scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), X.shape)
    return X - X * changed + scipy.sparse.csr_array((values, (rows, columns)), X.shape)
