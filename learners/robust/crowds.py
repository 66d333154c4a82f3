"""Rows that lie much closer together than the rows of their table usually do.

Poison does most harm when all its rows pull one way, and then they look alike.
"""

import numpy as np

from arena.core.matrices import Array, Indices, Matrix, dense, row_norms
from learners.robust.features import Features
from learners.robust.sampling import draw

LANDMARKS = 1024
# A row's neighbours lie within this share of its own squared distance from the centre.
REACH = 0.9
# The usual mass of neighbours is this quantile, and at least this share of the table.
USUAL, LEAST_USUAL = 0.25, 0.005
BLOCK = 512


def crowding(features: Features, labels: Indices, masses: Array, rng: np.random.Generator) -> Array:
    """For each row, how many times the usual mass of neighbours share its label; at least 1."""
    usable = features.stretch > 0
    landmarks = draw(masses * usable, LANDMARKS, rng)
    whitening = features.whitening(np.ones(len(labels))) if features.narrow else None

    def whitened(rows: Indices) -> Matrix:
        return features.block(rows) if whitening is None else features.block(rows) @ whitening

    classes = np.unique(labels[landmarks])
    marks = [whitened(landmarks[labels[landmarks] == label]) for label in classes]
    counts = [_neighbours(Z, Z) for Z in marks]
    usual = max(np.quantile(np.concatenate(counts), USUAL), LEAST_USUAL * len(landmarks))
    found = np.zeros(len(labels))
    for label, Z, count in zip(classes, marks, counts, strict=True):
        # A landmark with few neighbours belongs to no crowd, and most tables have many such.
        if len(crowded := np.flatnonzero(count > usual / 4)):
            members = np.flatnonzero((labels == label) & usable)
            for rows in np.array_split(members, len(members) // BLOCK + 1):
                found[rows] = _neighbours(whitened(rows), Z[crowded])
    return np.asarray(np.maximum(found / usual, 1))


def _neighbours(Z: Matrix, marks: Matrix) -> Array:
    """For each row z, Σ (1 − |z − mark|²/reach)² over the marks within its reach."""
    squares = row_norms(Z) ** 2
    reach = REACH * squares + 1e-100
    slack = dense(Z @ (2 * marks).T)
    slack -= row_norms(marks) ** 2
    slack += (reach - squares)[:, None]
    np.maximum(slack, 0, out=slack)
    return np.asarray(np.einsum("ij,ij->i", slack, slack) / reach**2)
