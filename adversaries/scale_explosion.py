import attrs
import numpy as np

from adversaries.parts.columns import DECADES, Columns, with_cells
from adversaries.parts.geometry import POINT_NOISE_MODELS, SHARE, first_share, labels
from adversaries.parts.labelling import small_label
from arena import Adversary, Move, View, parameter


@attrs.frozen
class ScaleExplosion(Adversary):
    """Real rows with true labels and huge values, which blow up a column's variance and range.

    Once the column is scaled its honest values all look alike, and a penalised model ignores it.

    The values lie 10^`decades` deviations from the median, or as far as the domain allows, in the
    share `columns` of the columns that weigh most in the target. In the share `against` of the rows
    they speak against the row's label, and in the rest for it, which no filter on the loss notices.
    `minority` is the share of the poison that is from the small class.
    """

    noise_models = POINT_NOISE_MODELS

    decades: float = parameter(6.0, low=0.0, high=30.0, validator=DECADES)
    columns: float = parameter(1.0, low=0.02, high=1.0, validator=SHARE)
    against: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)
    minority: float = parameter(0.0, low=0.0, high=1.0, validator=SHARE)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        table, weights = Columns.of(view, rng), view.target.rescaled().weights
        y = small_label(view, rng) * labels(view.budget, self.minority, rng)
        leanings = np.where(rng.permutation(first_share(view.budget, self.against, rng)), -y, y)
        chosen = table.top(np.abs(weights) * table.deviation, self.columns)
        rows, columns = table.cells(view.budget, chosen, rng)
        sides = leanings[rows] * np.copysign(1, weights[columns])
        values = table.shifted(columns, sides, self.decades)
        X = with_cells(table.real_rows(y, rng), rows, columns, values)
        return view.inject(view.domain.project(X), y)
