import itertools
import math

import attrs
import numpy as np
import scipy

from adversaries.parts.geometry import POINT_NOISE_MODELS
from adversaries.parts.memory import remember, whole_game
from arena import Adversary, Move, Sample, View, parameter
from arena.core.checks import Number
from arena.core.matrices import Array, Matrix, dense, is_sparse, row_norms, stack
from learners.parts.design import Design, Scaling

LLOYD_STEPS = 3
BLOCK_ROWS = 4000
"""Rows are clustered this many at a time, which keeps the work linear in their number."""


@attrs.frozen
class Hubs(Adversary):
    """Wrong labels at the centres of each class's k-means clusters, with `copies` of each.

    In many dimensions a cluster's mean is nearer to its rows than they are to one another. So a few
    copies of it win the vote of the nearest neighbours for the whole cluster.
    """

    noise_models = POINT_NOISE_MODELS

    copies: int = parameter(3, low=1, high=25, validator=Number(at_least=1, whole=True))

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.budget == 0:
            return view.flip([])
        X, y = remember(view.memory, self, lambda: self._hubs(whole_game(view, rng), rng))
        # Counted over all the rounds, so that each hub gets its copies before the next gets any.
        used = remember(view.memory, (self, "used"), itertools.count)
        picks = np.fromiter(used, int, view.budget) // self.copies % len(y)
        return view.inject(X[picks], y[picks])

    def _hubs(self, view: View, rng: np.random.Generator) -> tuple[Matrix, Array]:
        sample, count = view.sample, max(view.budget // self.copies, 1)
        blocks = min(math.ceil(len(sample) / BLOCK_ROWS), count)
        found = [
            _centroids(sample[block::blocks], len(range(block, count, blocks)), rng)
            for block in range(blocks)
        ]
        X, y = stack([X for X, _ in found]), np.concatenate([y for _, y in found])
        return view.domain.project(X), -y


def _centroids(sample: Sample, count: int, rng: np.random.Generator) -> tuple[Matrix, Array]:
    """By Lloyd's algorithm in standardised columns, with no cluster across two classes."""
    # A shift changes no distance, so sparse rows and their means stay sparse.
    Z = Design.standardised(sample.X, Scaling.of(sample)).rows
    seeds = rng.permutation(len(sample))[:count]
    labels, centres, places = sample.y[seeds], Z[seeds], np.arange(len(seeds))
    alike = labels[:, None] == sample.y
    for _ in range(LLOYD_STEPS):
        distances = row_norms(centres)[:, None] ** 2 - 2 * dense(centres @ Z.T)
        nearest = np.where(alike, distances, np.inf).argmin(axis=0)
        # Each cluster keeps its seed, so that none is empty.
        nearest[seeds] = places
        members = alike & (nearest == places[:, None])
        shares = members / members.sum(axis=1, keepdims=True)
        shares = scipy.sparse.csr_array(shares) if is_sparse(Z) else shares
        centres = shares @ Z
    return shares @ sample.X, labels
