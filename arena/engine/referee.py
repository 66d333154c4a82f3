"""The rules of a round. The referee refuses an illegal move and never repairs one."""

from typing import Any, NoReturn

import attrs
import numpy as np
import scipy

from arena.core.errors import RuleViolation
from arena.core.matrices import (
    Array,
    Indices,
    Mask,
    Matrix,
    as_matrix,
    dense,
    entries,
    sealed,
    stack,
    with_columns,
)
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.players.contracts import Adversary
from arena.players.registry import name_of
from arena.scenarios.domain import Domain


@attrs.frozen(eq=False)
class Move:
    """What an adversary asks for; `View.inject`, `flip` and `replace` make one.

    In a move that the referee has accepted, `rows` says where `X` and `y` stand in the round.
    """

    rows: Any = None
    X: Any = None
    y: Any = None


@attrs.frozen(eq=False)
class Referee:
    """Judges the moves of one round."""

    adversary: Adversary
    noise: str
    domain: Domain
    clean: Sample
    heads: Indices
    seed: int
    round: int

    @property
    def budget(self) -> int:
        return len(self.heads)

    @property
    def open_rows(self) -> Indices:
        """The rows that the adversary may touch."""
        if self.noise == "malicious":
            return self.heads.copy()
        return np.arange(0 if self.noise == "append" else len(self.clean))

    def accept(self, move: object) -> Move:
        """A private, complete copy of a legal move."""
        if not isinstance(move, Move):
            kind = type(move).__name__
            self._refuse(f"attack must return view.inject, view.flip or view.replace; got {kind}")
        if move.X is None:
            rows = self._own_rows(move.rows)
            return Move(sealed(rows), self.clean.X[rows], -self.clean.y[rows])
        X, y = self._examples(move.X, move.y)
        rows = self._places(len(y)) if move.rows is None else self._own_rows(move.rows)
        if len(rows) != len(y):
            self._refuse(f"replace takes one example a row; got {len(y)} for {len(rows)} rows")
        self._check_points(rows, X)
        if self.domain.locked.any():
            # These columns are no part of a move: the adversary has no say in them.
            locked = np.flatnonzero(self.domain.locked)
            X = with_columns(X, locked, dense(self.clean.X[self._donors(rows)][:, locked]))
        return Move(sealed(rows), X, y)

    def apply(self, move: Move) -> tuple[Sample, Mask]:
        """The round after an accepted move, and which of its rows are corrupted."""
        m, added = len(self.clean), len(move.y) if self.noise == "append" else 0
        corrupted = np.zeros(m + added, dtype=bool)
        corrupted[move.rows] = True
        source = np.zeros(m + added, dtype=np.intp)
        source[~corrupted] = np.arange(m) if added else np.flatnonzero(~corrupted)
        source[move.rows] = m + np.arange(len(move.y))
        # Always a new array, so that its layout and its base say nothing about the move.
        if isinstance(self.clean.X, np.ndarray):
            X = self.clean.X.take(source, axis=0, mode="clip")
            X[move.rows] = move.X
        else:
            X = stack([self.clean.X, move.X])[source]
        origins = None
        if self.clean.given is not None:
            origins = np.append(np.arange(m), self._donors(move.rows))[source]
        return self.clean.holding(X, np.append(self.clean.y, move.y)[source], origins), corrupted

    def _donors(self, rows: Indices) -> Indices:
        """The real rows whose values the poison keeps: those that it replaces, or random ones."""
        if self.noise != "append":
            return rows
        return stream(self.seed, "donors", self.round).permutation(len(self.clean))[: len(rows)]

    def _refuse(self, rule: str) -> NoReturn:
        raise RuleViolation(f"The adversary {name_of(self.adversary)} broke a rule: {rule}.")

    def _spend(self, count: int) -> None:
        if count > self.budget:
            self._refuse(f"it overspent, corrupting {count} rows on a budget of {self.budget}")

    def _places(self, count: int) -> Indices:
        """Where injected rows go: shuffled, so that their order says nothing either."""
        self._spend(count)
        if count == 0:
            return np.arange(0)
        places = np.arange(len(self.clean) + count) if self.noise == "append" else self.heads
        return stream(self.seed, "places", self.round).permutation(places)[:count]

    def _own_rows(self, given: Any) -> Indices:
        try:
            rows = as_rows(given, len(self.clean))
        except ValueError as error:
            self._refuse(str(error))
        self._spend(len(rows))
        if len(rows) == 0:
            return rows
        foreign = rows[~np.isin(rows, self.open_rows)]
        if foreign.size:
            self._refuse(
                f"it touched row {foreign[0]}, which is not its own: under {self.noise} noise it "
                "may touch only view.rows"
            )
        if len(np.unique(rows)) < len(rows):
            self._refuse("it touched the same row twice")
        return rows

    def _examples(self, points: Any, labels: Any) -> tuple[Matrix, Array]:
        try:
            X, y = as_matrix(points, copy=True), dense(as_matrix(labels, copy=True))
        except (TypeError, ValueError) as error:
            self._refuse(f"points and labels must be arrays of numbers ({error})")
        if X.shape == (0,):
            X = np.empty((0, self.clean.dim))
        if y.ndim != 1 or X.shape != (len(y), self.clean.dim):
            self._refuse(
                f"X must have shape (k, {self.clean.dim}) and y shape (k,); "
                f"got {X.shape} and {y.shape}"
            )
        if not (np.isfinite(entries(X)).all() and np.isfinite(y).all()):
            self._refuse("every value must be finite; got NaN or infinity")
        if (np.abs(y) != 1).any():
            self._refuse(f"labels must be +1 or -1; got {y[np.abs(y) != 1][0]:g}")
        return dense(X) if isinstance(self.clean.X, np.ndarray) else scipy.sparse.csr_array(X), y

    def _check_points(self, rows: Indices, X: Matrix) -> None:
        if self.noise != "append":
            X = X[np.flatnonzero((self.clean.X[rows] != X).sum(axis=1))]
        if X.shape[0] == 0:
            return
        if self.noise == "label":
            self._refuse(
                "under label noise only labels may change, not points. An adversary that needs "
                "points says so in `noise_models`"
            )
        for rule, broken in self.domain.breaches(X).items():
            if broken.any():
                self._refuse(
                    f"it left the domain: in {broken.sum()} of its points {rule}. "
                    "view.domain.project brings points inside"
                )


def as_rows(given: Any, size: int) -> Indices:
    """Indices, from indices or from a mask over `size` rows."""
    rows = np.asarray(given)
    if rows.dtype == bool and rows.shape == (size,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise ValueError(
            f"rows must be a list of indices or a mask of length {size}; "
            f"got {rows.dtype} of shape {rows.shape}"
        )
    return rows.astype(np.intp)
