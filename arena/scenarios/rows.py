"""Labelled rows as the user gave them, checked but not yet encoded."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np
import scipy

from arena.core.conversions import Conversion, FromDurations, FromVectors
from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.core.errors import BadInput, TableWarning, listing
from arena.core.matrices import Indices, as_matrix, dense, entries, with_entries
from arena.scenarios.files.sheet import Sheet
from arena.scenarios.kinds import check_names, composed, identifiers_in, too_long_for_floats
from arena.scenarios.spellings import gaps_like, one_spelling, plain, respelled


@attrs.frozen(eq=False)
class Rows:
    """`X` is a matrix of finite floats, or else a DataFrame. `named` says that it came as one.

    `lines` holds each row's line in its file, or its index in the user's X. `conversions` says
    which columns hold numbers that the user gave in another form.
    """

    X: Any
    labels: Any
    lines: Indices
    named: bool = False
    file: str | None = None
    conversions: tuple[Conversion, ...] = ()

    @classmethod
    def of(cls, X: Any, y: Any, lines: Any = None, file: str | None = None) -> Self:
        """A copy of the user's rows."""
        timed = getattr(getattr(y, "dtype", None), "kind", None) in ("M", "m")
        labels = np.array(y, dtype=object if isinstance(y, list | tuple) or timed else None)
        if labels.ndim == 2 and labels.shape[1] == 1:
            labels = labels[:, 0]
        if labels.ndim != 1 or labels.size == 0:
            raise BadInput(f"y must hold one label a row; got shape {labels.shape}.")
        X = as_table(X)
        features = _features(X)
        if 0 in features.shape:
            raise BadInput(f"{file or 'X'} needs rows, and a column besides the label.")
        if features.shape[0] != len(labels):
            raise BadInput(f"There are {features.shape[0]:,} rows but {len(labels):,} labels.")
        _check_indexes(X, y)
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

    @property
    def durations(self) -> list[Any]:
        return [c.name for c in self.conversions if isinstance(c, FromDurations)]

    @cached_property
    def coded_labels(self) -> tuple[Indices, Any]:
        """Each row's place among the distinct labels, or −1, and those labels."""
        import pandas as pd

        codes, distinct = pd.factorize(self.labels)
        return codes, distinct

    def labelled(self) -> Self:
        """The rows that have a label, each of which has one spelling."""
        import pandas as pd

        codes, distinct = self.coded_labels
        words = [plain(label, [""]) if isinstance(label, str) else label for label in distinct]
        missing = np.array([*(word is None for word in words), True])[codes]
        if missing.all():
            raise BadInput(f"No row of {self.file or 'the table'} has a label.")
        rows = self[np.flatnonzero(~missing)] if missing.any() else self
        if len(set(words)) < len(words):
            return attrs.evolve(rows, labels=one_spelling(pd.Series(rows.labels)).to_numpy())
        return rows

    def as_frame(self) -> Self:
        import pandas as pd

        return self if self.is_frame else attrs.evolve(self, X=pd.DataFrame(dense(self.X)))

    def with_kinds(
        self, categorical: Sequence[Any] = (), decimal: str | None = None, index: Sequence[str] = ()
    ) -> tuple[Self, dict[Any, str]]:
        """What each column is. A matrix of measurements alone stays one, and has no kinds.

        `index` names the columns that a file calls its index.
        """
        from arena.scenarios.columns import typed_columns
        from arena.scenarios.files.indexes import saved_indexes

        sparse = scipy.sparse.issparse(self.X)
        if sparse and categorical:
            raise BadInput(
                f"Column {categorical[0]} of {self.file or 'the table'} cannot be categorical, "
                "since the table is sparse. Give each code a column of its own."
            )
        if not (self.is_frame or categorical or (identifiers := identifiers_in(self.X))):
            return self, {}
        if sparse:
            raise BadInput(
                f"Column {identifiers[0]} of {self.file or 'the sparse table'}, counting from 0, "
                "numbers the rows, and so may give their labels away. Drop it. "
                "(Columns that are dropped already are not counted.)"
            )
        X, kinds, conversions = typed_columns(
            self.as_frame().X, set(categorical), decimal, self.file is not None
        )
        indexes = set(saved_indexes(X, kinds, index)).difference(categorical)
        kinds |= dict.fromkeys(indexes, "identifier")
        return attrs.evolve(self, X=X, conversions=conversions), kinds

    def read_like(self, training: "Rows", kinds: dict[Any, str], decimal: str | None) -> Self:
        """These test rows, with the training rows' columns, numbers and spellings."""
        from arena.scenarios.columns import as_numbers, replaced
        from arena.scenarios.files.vectors import spread_like

        rows, place = self, Path(self.file or "the test set")
        if self.is_frame and any(isinstance(c, FromVectors) for c in training.conversions):
            rows = attrs.evolve(self, X=spread_like(Sheet(self.X, self.lines), place, kinds).cells)
        rows, changed, durations = rows.like(training), {}, set(training.durations)
        for name, kind in kinds.items():
            cells = rows.X[name]
            if kind == CATEGORY:
                known = training.X[name].dropna().unique().tolist()
                changed[name] = respelled(gaps_like(cells, training.X[name]), known, place)
            elif kind == NUMBER and (name in durations or cells.dtype.kind not in "biuf"):
                changed[name] = as_numbers(cells, name in durations, decimal, place)
        return attrs.evolve(rows, X=replaced(rows.X, changed))

    def like(self, training: "Rows") -> Self:
        """These test rows, with the columns of the training rows in their order."""
        if self.named and training.named and self.is_frame and training.is_frame:
            ours, theirs = (list(map(composed, rows.names)) for rows in (self, training))
            if strangers := sorted(set(ours) ^ set(theirs), key=str):
                raise BadInput(f"Only one of the training and test sets has: {listing(strangers)}.")
            check_names(ours)
            X = self.X.set_axis(ours, axis=1)[theirs]
            return attrs.evolve(self, X=X.set_axis(training.X.columns, axis=1))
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
                if self.X[name].dtype.kind in "mM":
                    raise TypeError("it has dates or durations")
                infinite = np.isinf(as_floats(self.X[name]))
            except (TypeError, ValueError) as error:
                raise BadInput(f"Column {name!r} must hold numbers throughout: {error}.") from error
            if infinite.any():
                line = self.lines[infinite.argmax()]
                place = f"Line {line} of {self.file}" if self.file else f"Row {line}"
                raise BadInput(f"{place} has an infinite value in column {name!r}.")


def as_table(X: Any) -> Any:
    """A DataFrame for whatever names its columns, and an array for a list of rows."""
    import pandas as pd

    if isinstance(X, Mapping) and any(map(pd.api.types.is_scalar, X.values())):
        X = [X]
    if isinstance(X, Mapping) or (isinstance(X, list) and X and isinstance(X[0], Mapping)):
        try:
            return pd.DataFrame(X)
        except (AttributeError, TypeError, ValueError) as error:
            raise BadInput(f"Cannot make a table of these dicts: {error}") from error
    if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
        return X.to_pandas()
    if isinstance(X, pd.DataFrame) or scipy.sparse.issparse(X):
        return X
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)


def _check_indexes(X: Any, y: Any) -> None:
    """Rows meet their labels by position, which is wrong if one of the two has been reordered."""
    import pandas as pd

    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)):
        return
    if X.index.equals(y.index):
        return
    remedy = "Pass y.to_numpy() to match them by position"
    if X.index.isin(y.index).all() and y.index.isin(X.index).all():
        raise BadInput(
            f"X and y have the same index in different orders. {remedy}, or y.loc[X.index] to "
            "match them by index."
        )
    message = f"X and y have different indexes, which are ignored. {remedy} with no warning."
    warnings.warn(message, TableWarning, stacklevel=4)


def _features(X: Any) -> Any:
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        if not hasattr(X, "sparse") or X.empty:
            # pandas copies on write, so that this frame stays as it is.
            return X.reset_index(drop=True)
        X = X.sparse.to_coo()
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


def two_classes(rows: Rows) -> tuple[Any, Any]:
    """The labels behind −1 and +1. The rarer is +1, so that renaming them changes no result."""
    codes, distinct = rows.coded_labels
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
