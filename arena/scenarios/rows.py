"""Labelled rows as the user gave them, checked but not yet encoded."""

from typing import Any, Self

import attrs
import numpy as np
import scipy

from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput, listing
from arena.core.matrices import Indices, as_matrix, dense, entries, with_entries
from arena.scenarios.kinds import identifiers_in, kinds_of, too_long_for_floats
from arena.scenarios.spellings import respelled


@attrs.frozen(eq=False)
class Rows:
    """`X` is a matrix of finite floats, or else a DataFrame. `named` says that it came as one.

    `lines` holds each row's line in its file, or its index in the user's X.
    """

    X: Any
    labels: Any
    lines: Indices
    named: bool = False
    file: str | None = None

    @classmethod
    def of(cls, X: Any, y: Any, lines: Any = None, file: str | None = None) -> Self:
        """A copy of the user's rows."""
        timed = getattr(getattr(y, "dtype", None), "kind", None) in ("M", "m")
        labels = np.array(y, dtype=object if isinstance(y, list | tuple) or timed else None)
        if labels.ndim == 2 and labels.shape[1] == 1:
            labels = labels[:, 0]
        if labels.ndim != 1 or labels.size == 0:
            raise BadInput(f"y must hold one label a row; got shape {labels.shape}.")
        features = _features(X)
        if 0 in features.shape:
            raise BadInput(f"{file or 'X'} needs rows, and a column besides the label.")
        if features.shape[0] != len(labels):
            raise BadInput(f"There are {features.shape[0]:,} rows but {len(labels):,} labels.")
        lines = np.arange(len(labels)) if lines is None else np.asarray(lines)
        return cls(features, labels, lines, hasattr(X, "columns"), file)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Indices) -> Self:
        X = self.X.iloc[rows] if self.is_frame else self.X[rows]
        return attrs.evolve(self, X=X, labels=self.labels[rows], lines=self.lines[rows])

    @property
    def is_frame(self) -> bool:
        return hasattr(self.X, "columns")

    @property
    def names(self) -> Any:
        return list(self.X.columns) if self.is_frame else range(self.X.shape[1])

    def labelled(self) -> Self:
        """The rows that have a label."""
        import pandas as pd

        codes, distinct = pd.factorize(self.labels)
        blank = [isinstance(label, str) and not label.strip() for label in distinct]
        missing = np.array([*blank, True])[codes]
        if missing.all():
            raise BadInput(f"No row of {self.file or 'the table'} has a label.")
        return self[np.flatnonzero(~missing)] if missing.any() else self

    def as_frame(self) -> Self:
        import pandas as pd

        return self if self.is_frame else attrs.evolve(self, X=pd.DataFrame(dense(self.X)))

    def with_kinds(self) -> tuple[Self, dict[Any, str]]:
        """What each column is. A matrix has no kinds, unless an identifier makes a frame of it."""
        if not self.is_frame and not (identifiers := identifiers_in(self.X)):
            return self, {}
        if scipy.sparse.issparse(self.X):
            raise BadInput(
                f"Column {identifiers[0]} of {self.file or 'the sparse table'}, counting from 0, "
                "numbers the rows, and so may give their labels away. Drop it. "
                "(Columns that are dropped already are not counted.)"
            )
        rows = self.as_frame()
        return rows, kinds_of(rows.X)

    def spelled_like(self, training: "Rows", kinds: dict[Any, str]) -> Self:
        """These test rows, with their categories spelled as in the training rows."""
        X, place = self.X.copy(deep=False), self.file or "the test set"
        for name in (name for name, kind in kinds.items() if kind == CATEGORY):
            X[name] = respelled(X[name], training.X[name].dropna().unique().tolist(), place)
        return attrs.evolve(self, X=X)

    def like(self, training: "Rows") -> Self:
        """These test rows, with the columns of the training rows in their order."""
        if self.named and training.named and self.is_frame and training.is_frame:
            if strangers := sorted(set(self.names) ^ set(training.names), key=str):
                raise BadInput(f"Only one of the training and test sets has: {listing(strangers)}.")
            return attrs.evolve(self, X=self.X[training.names])
        if (width := self.X.shape[1]) != training.X.shape[1]:
            raise BadInput(
                f"The test set has {width} columns, but the training set has {training.X.shape[1]}."
            )
        if training.is_frame:
            return attrs.evolve(self, X=self.as_frame().X.set_axis(training.names, axis=1))
        self.check_numbers(dict.fromkeys(self.names, NUMBER))
        if self.is_frame and self.X.isna().any(axis=None):
            raise BadInput("The test set of a sparse table cannot have missing values.")
        form = scipy.sparse.csr_array if scipy.sparse.issparse(training.X) else dense
        return attrs.evolve(self, X=form(as_matrix(self.X)))

    def check_numbers(self, kinds: dict[Any, str]) -> None:
        for name in kinds if self.is_frame else ():
            if kinds[name] != NUMBER or self.X[name].dtype.kind in "biu":
                continue
            try:
                infinite = np.isinf(as_floats(self.X[name]))
            except (TypeError, ValueError) as error:
                raise BadInput(f"Column {name!r} must hold numbers throughout: {error}.") from error
            if infinite.any():
                line = self.lines[infinite.argmax()]
                place = f"Line {line} of {self.file}" if self.file else f"Row {line}"
                raise BadInput(f"{place} has an infinite value in column {name!r}.")


def _features(X: Any) -> Any:
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        if not hasattr(X, "sparse") or X.empty:
            # pandas copies on write, so that this frame stays as it is.
            return X.reset_index(drop=True)
        X = X.sparse.to_coo()
    elif hasattr(X, "to_pandas"):
        return X.to_pandas()
    if not scipy.sparse.issparse(X):
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if X.ndim != 2:
        raise BadInput(f"X must be a matrix with rows and columns; got shape {X.shape}.")
    if X.dtype.kind not in "biuf":
        return pd.DataFrame(dense(X), copy=True).infer_objects()
    whole = isinstance(X, np.ndarray) and X.dtype.kind in "iu" and X.size
    if whole and too_long_for_floats(pd.Series([X.min(), X.max()])):
        return pd.DataFrame(X, copy=True)
    matrix = as_matrix(X, copy=True)
    gaps = ~np.isfinite(entries(matrix))
    if gaps.any() and scipy.sparse.issparse(matrix):
        column = int(np.argmax(with_entries(matrix, gaps).sum(axis=0) > 0))
        raise BadInput(f"Column {column} of the sparse table has a missing or infinite value.")
    return pd.DataFrame(matrix) if gaps.any() else matrix


def two_classes(labels: Any) -> tuple[Any, Any]:
    """The labels behind −1 and +1. The rarer is +1, so that renaming them changes no result."""
    import pandas as pd

    codes, distinct = pd.factorize(labels)
    found = [x.item() if isinstance(x, np.generic) else x for x in distinct.tolist()]
    if len(found) == 1:
        raise BadInput(f"The table has only one class, {found[0]!r}; a game needs two.")
    if len(found) > 2:
        found.sort(key=lambda label: (type(label).__name__, label))
        raise BadInput(
            f"The table has {len(found):,} classes ({listing(found, 30)}); a game needs two. "
            "Pick them with --classes A,B."
        )
    first, second = found
    swap = first == 1 if {first, second} == {-1, 1} else codes.mean() >= 0.5
    return (second, first) if swap else (first, second)
