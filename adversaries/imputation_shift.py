import attrs
import numpy as np

from adversaries.parts.columns import DECADES, Columns, with_cells
from adversaries.parts.geometry import POINT_NOISE_MODELS
from arena import Adversary, Move, View, parameter


@attrs.frozen
class ImputationShift(Adversary):
    """Repeat one far value in each column with gaps, which moves its mean, median and mode.

    The poison is real rows of the class that is rarer among the rows with gaps, with true labels.
    The value lies 10^`decades` deviations from the median, or as far as the domain allows, on the
    side that speaks for that class. A row whose gap is filled then looks like the poison. If
    no column has gaps, it takes the one that weighs most in the target.
    """

    noise_models = POINT_NOISE_MODELS

    decades: float = parameter(3.0, low=-1.0, high=6.0, validator=DECADES)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        table, weights = Columns.of(view, rng), view.target.rescaled().weights
        flags = {column: flag for column, flag, _ in view.domain.gaps if column in table.numbers}
        gaps = table.sample.X[:, list(flags.values())].sum(axis=1)
        label = -1.0 if gaps @ table.sample.y > 0 else 1.0
        chosen = np.array(list(flags)) if flags else table.top(np.abs(weights) * table.deviation, 0)
        rows, columns = table.cells(view.budget, chosen, rng)
        values = table.shifted(columns, label * np.copysign(1, weights[columns]), self.decades)
        y = np.full(view.budget, label)
        X = with_cells(table.real_rows(y, rng), rows, columns, values)
        return view.inject(view.domain.project(X), y)
