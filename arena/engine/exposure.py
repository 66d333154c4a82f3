"""Whether a learner reads any open column: one in which poison may choose the values."""

from copy import deepcopy

import numpy as np

from arena.core.halfspace import Classifier
from arena.core.matrices import Mask, column_range, dense, with_columns
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.engine.nature import Nature
from arena.engine.scoring import predict_on
from arena.engine.seat import Seat
from arena.players.contracts import Learner

MOST_ROWS = 2000


def ignores_open_columns(nature: Nature, learner: Learner, clean_answer: Classifier) -> bool:
    """Whether the learner reads only columns that are locked, or that the matrix leaves out."""
    rows = nature.clean[:MOST_ROWS]
    locked = np.broadcast_to(nature.domain.locked, rows.dim)
    if locked.all() or (rows.given is None and not locked.any()):
        return bool(locked.all())
    rng = stream(nature.seed, "exposure")
    shuffled = rows.holding(
        with_columns(
            rows.X[rng.permutation(len(rows))],
            np.flatnonzero(locked),
            dense(rows.X[:, np.flatnonzero(locked)]),
        ),
        rows.y.copy(),
    )

    def uses_open_columns(answer: Classifier) -> bool:
        return not np.array_equal(predict_on(answer, rows), predict_on(answer, shuffled))

    try:
        if uses_open_columns(clean_answer):
            return False
        # The clean labels may not have needed the open columns, so refit on labels that do.
        refitted = Seat(deepcopy(learner)).learn(_labelled_by_open_columns(rows, locked, rng), rng)
        # A baseline that always answers alike reads no column, and hides nothing.
        varies = any(np.ptp(predict_on(answer, rows)) for answer in (clean_answer, refitted))
        return varies and not uses_open_columns(refitted)
    except Exception:
        # These rows are no part of a game, so a failure on them proves nothing.
        return False


def _labelled_by_open_columns(rows: Sample, locked: Mask, rng: np.random.Generator) -> Sample:
    low, high = column_range(rows.X)
    scores = rows.X @ (rng.normal(size=rows.dim) * ~locked / np.where(high > low, high - low, 1))
    # By rank, since the classes must be even for any learner to take them up.
    ranks = np.argsort(np.argsort(scores, kind="stable"))
    return rows.holding(rows.X.copy(), np.where(ranks >= len(rows) / 2, 1.0, -1.0))
