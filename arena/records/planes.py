"""A game's sample, seen in the plane of the target and the learned halfspace."""

import json
import math
from typing import Any, Self

import attrs
import numpy as np

from arena.core.halfspace import Halfspace
from arena.core.matrices import Array, Indices
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.engine.game import Game
from arena.engine.scoring import as_halfspace, predict_on
from arena.players.registry import as_learner

STEPS = 50
"""Coordinates are whole numbers from −STEPS to STEPS."""
KINDS = ("clean", "clean removed", "corrupted", "corrupted removed")
MOST_POINTS = 300, 100, 100, 100
MOST_MEASURED = 5_000
LEAST_REACH, MOST_REACH = 3.5, 8.0

Line = tuple[float, float, float]
"""(a, b, c) for the halfspace ax + by + c ≥ 0."""


def _line(given: Any) -> Line:
    a, b, c = map(float, given)
    return a, b, c


def _points(given: Any) -> Indices:
    points = np.array(given, dtype=np.intp).reshape(-1, 4)
    points[:, 2:] = points[:, 2:].clip(-STEPS, STEPS)
    return points


@attrs.frozen(eq=False)
class Plane:
    """Enough to draw one game: a few hundred rows, as two coarse coordinates each.

    Each row of `points` is an index into `KINDS`, a label, x and y. `reach` is the distance to the
    edge, in deviations of the clean rows. If not `exact`, the learner's answer was no halfspace,
    and `learned` is fitted to its predictions.
    """

    id: str
    error: float
    reach: float = attrs.field(converter=float)
    exact: bool
    target: Line = attrs.field(converter=_line)
    learned: Line = attrs.field(converter=_line)
    points: Indices = attrs.field(converter=_points, repr=False)

    @classmethod
    def of(cls, game: Game, id: str) -> Self:
        sample, rng = game.sample, stream(game.seed, "picture")
        kinds = 2 * game.corrupted + (False if game.removed is None else game.removed)
        members = [rng.permutation(np.flatnonzero(kinds == kind)) for kind in range(len(KINDS))]
        shown = np.concatenate([m[:most] for m, most in zip(members, MOST_POINTS, strict=True)])
        exact = as_halfspace(game.classifier)
        learned = exact or _imitation(game, sample[:MOST_MEASURED], rng)

        def margins(rows: Indices) -> Array:
            X = sample.X[rows]
            both = [h.rescaled().margins(X) for h in (game.target, learned)]
            return np.column_stack(both).clip(-1e100, 1e100)

        clean = np.flatnonzero(~game.corrupted)[:MOST_MEASURED]
        centre, axes = _frame(margins(clean if clean.size else shown))
        xy = np.linalg.solve(axes, (margins(shown) - centre).T).T
        distances = np.abs(xy).max(axis=1)
        near = distances[(distances < MOST_REACH) & game.corrupted[shown]]
        reach = max(1.15 * float(np.quantile(near, 0.9)) if near.size else 0, LEAST_REACH)
        # A point beyond the edge keeps its direction.
        cells = np.rint(STEPS * xy / np.maximum(distances, reach)[:, None])
        points = np.column_stack([kinds[shown], sample.y[shown], cells])
        lines = np.column_stack([axes * reach / STEPS, centre])
        lines = (lines / np.abs(lines).max(axis=1, keepdims=True)).round(6)
        # Sorted, so that the order tells nothing about a table's rows.
        points = points[np.lexsort(points.T[::-1])]
        return cls(id, game.error, round(reach, 2), exact is not None, lines[0], lines[1], points)

    def to_json(self) -> str:
        fields = attrs.asdict(self, recurse=False) | {"points": self.points.ravel().tolist()}
        return json.dumps(fields, separators=(",", ":"))


def _imitation(game: Game, rows: Sample, rng: np.random.Generator) -> Halfspace:
    guesses = np.asarray(predict_on(game.classifier, rows), dtype=float)
    if np.ptp(guesses) == 0:
        return Halfspace(np.zeros(rows.dim), guesses[0])
    fitted = as_learner("logistic").fit(Sample(rows.X, guesses), rng)
    assert isinstance(fitted, Halfspace)
    return fitted


def _frame(margins: Array) -> tuple[Array, Array]:
    """The c and the triangular A for which margins = c + A(x, y), with x and y standard.

    So x runs along the target's normal, and a column's unit has no say in the picture.
    """
    low, high = np.quantile(margins, [0.05, 0.95], axis=0)
    fence = np.where(high > low, 2 * (high - low), np.inf)
    usual = margins[((margins >= low - fence) & (margins <= high + fence)).all(axis=1)]
    centre = usual.mean(axis=0)
    f, h = (usual - centre).T
    across = float(f.std()) or 1.0
    shared = float(f @ h) / len(f) / across
    # Parallel halfspaces span no plane, and their rounding errors must not pass for one.
    rest = max(math.sqrt(max(h.var() - shared**2, 0)), 1e-6 * max(h.std(), abs(centre[1])))
    return centre, np.array([[across, 0], [shared, rest or 1e-100]])
