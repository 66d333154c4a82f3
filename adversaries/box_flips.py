import attrs
import numpy as np

from adversaries.parts.labelling import Pool
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Indices, dense

CENTRES = 6
CANDIDATE_COLUMNS = 24
"""How many random columns are compared for each side of a box."""


@attrs.frozen
class BoxFlips(Adversary):
    """Outvote one box, bounded in at most `sides` columns, which a tree isolates in a few splits.

    The box grows round a random row, and holds about `width` times as many rows of that row's class
    as the budget. They get the wrong label, so below 1 injected copies outnumber them. Of a few
    such boxes, it takes the smallest.
    """

    width: float = parameter(0.8, low=0.1, high=2.0, validator=Number(above=0))
    sides: int = parameter(4, low=1, high=12, validator=Number(1, 1000, whole=True))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        pool = Pool.of(view, rng)
        return pool.relabel(pool.chosen(self, lambda: self._flips(pool, rng)), rng)

    def _flips(self, pool: Pool, rng: np.random.Generator) -> Indices:
        y, size = pool.sample.y, pool.size(self.width)
        # A class with too few rows to fill a box offers no centre, unless both are too small.
        large = [rows for label in (-1, 1) if len(rows := pool.members(label)) >= size]
        if not large:
            return rng.permutation(pool.rows)[: pool.budget]
        centres = rng.choice(np.concatenate(large), CENTRES)
        boxes = [(self._box(pool, centre, size, rng), centre) for centre in centres]
        box, centre = min(boxes, key=lambda found: len(found[0]))
        return rng.permutation(box[y[box] == y[centre]])[: pool.budget]

    def _box(self, pool: Pool, centre: int, size: int, rng: np.random.Generator) -> Indices:
        """Each side is the cut that leaves the fewest rows, with `size` of the centre's class."""
        X, y, rows = pool.sample.X, pool.sample.y, pool.rows
        # In a sparse table, a column where the centre is 0 cuts off hardly any rows.
        stored = [] if isinstance(X, np.ndarray) else X[[centre]].indices
        for _ in range(self.sides):
            columns = rng.permutation(stored if len(stored) else X.shape[1])[:CANDIDATE_COLUMNS]
            block = X[:, columns] if len(rows) == len(y) else X[rows][:, columns]
            # Halved, so that no difference overflows.
            values = dense(block).T / 2
            offsets = np.abs(values - values[:, rows == centre])
            alike = offsets.compress(y[rows] == y[centre], axis=1)
            inside = offsets <= np.sort(alike)[:, [size - 1]]
            rows = rows[inside[np.count_nonzero(inside, axis=1).argmin()]]
        return rows
