"""A user's labelled rows, checked once and split afresh for each seed."""

from hashlib import blake2b
from numbers import Real
from typing import Any

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.errors import BadInput, listing
from arena.core.matrices import Array, Indices, Matrix, as_matrix, dense, entries, with_entries
from arena.core.sample import Sample, Schema
from arena.scenarios.distributions import MOST_TYPICAL, Distribution
from arena.scenarios.domain import Domain

TEST_SHARE = 0.3


@attrs.frozen(eq=False)
class Resampling(Distribution):
    """A table's training rows, drawn with replacement: all that an adversary knows of D."""

    _rows: Sample = attrs.field(repr=False)

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Matrix:
        return self._rows.X[rng.integers(len(self._rows), size=m)]

    def typical(self, dim: int, rng: np.random.Generator) -> Matrix:
        # The rows were shuffled, so the first ones are a fair sample.
        return self._rows.X[:MOST_TYPICAL].copy()


@attrs.frozen(unsafe_hash=True)
class Table:
    """Rows to train on, and either rows to test on or the share of each class to hold out.

    `source` holds the arguments of `Scenario.from_file`, if the rows came from there.
    """

    rows: Sample = attrs.field(eq=False, repr=False)
    test: Sample | float = attrs.field(eq=False, repr=False)
    domain: Domain | None = attrs.field(eq=False, repr=False)
    source: dict[str, Any] | None = attrs.field(default=None, eq=False)
    digest: str = attrs.field(init=False)

    @digest.default
    def _digest(self) -> str:
        parts: list[Any] = [self.rows.schema, self.rows.X.shape]
        for part in (self.rows, self.test):
            if not isinstance(part, Sample):
                parts.append(part)
                continue
            parts += [entries(part.X), part.y]
            if not isinstance(part.X, np.ndarray):
                parts += [part.X.indices.astype(np.int64), part.X.indptr.astype(np.int64)]
        if self.domain is not None:
            parts += attrs.astuple(self.domain)
        digest = blake2b(digest_size=8)
        for part in parts:
            digest.update(part.data if isinstance(part, np.ndarray) else repr(part).encode())
        return digest.hexdigest()

    @classmethod
    def of(cls, X: Any, y: Any, test: Any = None, domain: Domain | None = None) -> "Table":
        columns = tuple(X.columns) if hasattr(X, "columns") else None
        labels = _labels(y)
        dtypes = () if columns is None else tuple(map(str, X.dtypes))
        schema = Schema(_two_classes(labels), columns, dtypes)
        rows = _encode(X, labels, schema)
        if domain is not None and not isinstance(domain, Domain):
            raise BadInput(f"domain must be an arena.Domain; got {domain!r}.")
        if test is None or isinstance(test, Real):
            share = TEST_SHARE if test is None else test
            Number(above=0, below=1).check("test", share)
            for label, name in zip((-1, 1), schema.classes, strict=True):
                if (rows.y == label).sum() < 2:
                    raise BadInput(f"Class {name!r} has one row; a split needs two of each class.")
            return cls(rows, float(share), domain)
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise BadInput(
                "test must be a pair (X_test, y_test), or the share of rows to hold out."
            )
        held_out = _encode(test[0], _labels(test[1]), schema)
        if held_out.dim != rows.dim:
            raise BadInput(f"The test set has {held_out.dim} columns, but X has {rows.dim}.")
        return cls(rows, held_out, domain)

    @property
    def training_size(self) -> int:
        return len(self.rows) - sum(self._held_out(len(members)) for members in self._classes())

    def split(self, rng: np.random.Generator) -> tuple[Sample, Sample]:
        """Training rows, shuffled since tables often come sorted by class, and held-out rows."""
        classes = [rng.permutation(members) for members in self._classes()]
        cuts = [np.split(members, [self._held_out(len(members))]) for members in classes]
        held_out, kept = (np.concatenate(side) for side in zip(*cuts, strict=True))
        kept = rng.permutation(kept)
        training = self.rows.holding(self.rows.X[kept], self.rows.y[kept])
        return training, self.test if isinstance(self.test, Sample) else self.rows[held_out]

    def _classes(self) -> list[Indices]:
        # In order of appearance, so that renaming the classes does not change the split.
        return [np.flatnonzero(self.rows.y == sign * self.rows.y[0]) for sign in (1, -1)]

    def _held_out(self, class_size: int) -> int:
        if isinstance(self.test, Sample):
            return 0
        return min(max(round(self.test * class_size), 1), class_size - 1)


def _labels(y: Any) -> Any:
    import pandas as pd

    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise BadInput(f"y must hold one label a row; got shape {labels.shape}.")
    missing = np.flatnonzero(pd.isna(labels))
    if missing.size:
        raise BadInput(
            f"The label is missing in {missing.size:,} rows, first at index {missing[0]}."
        )
    return labels


def _two_classes(labels: Any) -> tuple[Any, Any]:
    import pandas as pd

    found = [x.item() if isinstance(x, np.generic) else x for x in pd.unique(labels).tolist()]
    found.sort(key=lambda label: (isinstance(label, str), label))
    if len(found) == 1:
        raise BadInput(f"The table has only one class, {found[0]!r}; a game needs two.")
    if len(found) > 2:
        raise BadInput(
            f"The table has {len(found):,} classes ({listing(found)}); a game needs two. "
            "Keep the rows of two, which --classes A,B does on the command line."
        )
    return found[0], found[1]


def _encode(X: Any, labels: Any, schema: Schema) -> Sample:
    rows = _numbers(X, schema.columns)
    if rows.shape[0] != len(labels):
        raise BadInput(f"There are {rows.shape[0]:,} rows but {len(labels):,} labels.")
    y: Array = (labels == schema.classes[1]) * 1.0 - (labels == schema.classes[0])
    if not y.all():
        stranger = labels[y == 0].tolist()[0]
        raise BadInput(f"The test set has the label {stranger!r}, which no training row has.")
    return Sample(rows, y, schema=schema)


def _numbers(X: Any, columns: tuple[Any, ...] | None) -> Matrix:
    if hasattr(X, "columns"):
        if columns is not None and tuple(X.columns) != columns:
            if set(X.columns) != set(columns):
                strangers = sorted(set(X.columns) ^ set(columns), key=str)
                raise BadInput(f"Only one of X and the test set has: {listing(strangers)}.")
            X = X[list(columns)]
        for name, dtype in X.dtypes.items():
            if dtype.kind not in "biuf":
                raise BadInput(f"Column {name!r} must hold numbers; its type is {dtype}.")
        X = X.sparse.to_coo() if hasattr(X, "sparse") else X.to_numpy(float, na_value=np.nan)
    try:
        rows = as_matrix(X, copy=True)
    except (TypeError, ValueError) as error:
        raise BadInput(f"X must be a matrix of numbers: {error}.") from error
    if rows.ndim != 2 or 0 in rows.shape:
        raise BadInput(f"X must be a matrix with rows and columns; got shape {rows.shape}.")
    gaps = ~np.isfinite(entries(rows))
    if gaps.any():
        column = int(np.argmax(dense(with_entries(rows, gaps).sum(axis=0)) > 0))
        name = columns[column] if columns else column
        raise BadInput(f"Column {name!r} has a missing or infinite value; fill it or drop its row.")
    return rows
