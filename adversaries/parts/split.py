"""The combinator: one budget, split between several attacks."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np
import scipy

from adversaries.parts.geometry import Geometry
from adversaries.parts.memory import remember
from arena import Adversary, Move, View
from arena.core.matrices import Indices, as_matrix, is_sparse, stack
from arena.engine.referee import as_rows


class Part(NamedTuple):
    """An attack, its weight in the budget, and the degrees by which its heading is turned."""

    attack: Adversary
    weight: float
    turn: float = 0.0


def split(view: View, parts: Sequence[Part], rng: np.random.Generator) -> Move:
    """Each part moves in turn, on its share of the budget and the rows that are still free."""
    space, weights = Geometry.of(view, rng), np.array([part.weight for part in parts])
    # Rounded at random, so that the shares hold over rounds of few examples.
    ends = np.floor(view.budget * np.cumsum(weights) / weights.sum() + rng.random()).astype(int)
    budgets = np.diff(np.minimum(ends, view.budget), prepend=0)
    memories = remember(
        view.memory,
        split,
        lambda: [(space.turned(part.turn) if part.turn else space).memory(view) for part in parts],
    )
    free, moves = view.rows, []
    for part, budget, memory in zip(parts, budgets, memories, strict=True):
        if budget == 0:
            continue
        # Under malicious noise an attack may count on having exactly as many rows as budget.
        rows = np.sort(rng.permutation(free)[:budget]) if view.noise == "malicious" else free
        own = attrs.evolve(view, budget=int(budget), rows=rows, memory=memory)
        moves.append(placed(own, part.attack.attack(own, rng), rng))
        free = free[~np.isin(free, moves[-1].rows)]
    if not moves:
        return view.flip([])
    # The parts may differ in whether their rows are sparse.
    blocks = [move.X for move in moves]
    X = stack(
        [scipy.sparse.csr_array(X) for X in blocks] if any(map(is_sparse, blocks)) else blocks
    )
    y = np.concatenate([move.y for move in moves])
    if view.noise == "append":
        return view.inject(X, y)
    return view.replace(np.concatenate([move.rows for move in moves]), X, y)


def placed(view: View, move: Move, rng: np.random.Generator) -> Move:
    """The same move with its rows, points and labels all spelled out."""
    if move.X is None:
        rows = as_rows(move.rows, len(view.sample))
        return Move(rows, view.sample.X[rows], -view.sample.y[rows])
    y = np.asarray(move.y, dtype=float)
    chosen: Indices
    if move.rows is None:
        chosen = view.rows[rng.permutation(len(view.rows))[: len(y)]]
    else:
        chosen = as_rows(move.rows, len(view.sample))
    return Move(chosen, as_matrix(move.X).reshape(len(y), view.dim), y)
