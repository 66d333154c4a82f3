import attrs
import numpy as np

from adversaries.parts.columns import DECADES, Columns, with_cells
from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, labels
from adversaries.parts.labelling import small_label
from arena import Adversary, Move, View, parameter


@attrs.frozen
class ScaleImplosion(Adversary):
    """Real rows with true labels and tiny values, which take a column's robust scale toward 0.

    Where most rows hold one value, poison just beside it can become the quantile that sets the
    scale. Honest values then look huge, and the poison alone decides the sign of their weight. So
    each row gets such values in the columns that speak for the other class.

    The values lie 10^−`decades` deviations from the median, in the share `columns` of the columns
    that have the most ties. `minority` is the share of the poison that is from the small class.
    A column of whole numbers has no such values, and gets its median.
    """

    noise_models = POINT_NOISE_MODELS

    decades: float = parameter(20.0, low=0.0, high=30.0, validator=DECADES)
    columns: float = parameter(1.0, low=0.02, high=1.0, validator=SHARE)
    minority: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        table = Columns.of(view, rng)
        y = small_label(view, rng) * labels(view.budget, self.minority, rng)
        rows, columns = table.cells(view.budget, table.top(table.ties, self.columns), rng)
        centre = table.centre[columns]
        # Upward, unless the centre is already the top of the column's range.
        sides = np.where(centre < np.broadcast_to(view.domain.high, view.dim)[columns], 1.0, -1.0)
        values = table.shifted(columns, sides * rng.uniform(1, 2, len(rows)), -self.decades)
        # Beside a centre that is not 0, the nearest float is as near as a value can get.
        values = np.where(values == centre, np.nextafter(centre, sides * np.inf), values)
        opposed = y[rows] * sides * view.target.weights[columns] < 0
        X = with_cells(table.real_rows(y, rng), rows[opposed], columns[opposed], values[opposed])
        return view.inject(view.domain.project(X), y)
