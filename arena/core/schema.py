"""How the user wrote the data, so that it can be handed back in that form."""

from typing import Any

import attrs
import numpy as np
import scipy

from arena.core.conversions import Conversion, undone
from arena.core.encoding import CATEGORY, NUMBER, Encoding, as_floats
from arena.core.matrices import Array, Matrix


@attrs.frozen
class Schema:
    """The labels behind −1 and +1 and, unless the data was a plain matrix, its columns.

    `named` says whether those came as a DataFrame, and `conversions` which are numbers only here.
    """

    classes: tuple[Any, Any] = (-1, 1)
    encoding: Encoding | None = None
    dtypes: tuple[Any, ...] = ()
    named: bool = False
    conversions: tuple[Conversion, ...] = attrs.field(default=(), repr=False)

    @property
    def needs_encoding(self) -> bool:
        """Whether the user's columns are anything but the matrix's."""
        columns = self.encoding.columns if self.encoding else ()
        return bool(self.conversions) or any(c.kind != NUMBER or c.flagged for c in columns)

    @property
    def identifiers(self) -> list[Any]:
        """The columns that the matrix leaves out, though a model could take them for numbers."""
        pairs = zip(self.encoding.columns, self.dtypes, strict=True) if self.encoding else ()
        return [
            c.name for c, dtype in pairs if c.kind not in (NUMBER, CATEGORY) and dtype.kind in "iuf"
        ]

    def without(self, names: list[Any]) -> "Schema":
        """For columns that the matrix leaves out, so that it stays as it is."""
        assert self.encoding is not None
        kept = [i for i, column in enumerate(self.encoding.columns) if column.name not in names]
        encoding = attrs.evolve(
            self.encoding, columns=tuple(self.encoding.columns[i] for i in kept)
        )
        conversions = tuple(c for c in self.conversions if set(names).isdisjoint(c.parts))
        dtypes = tuple(self.dtypes[i] for i in kept)
        return attrs.evolve(self, encoding=encoding, dtypes=dtypes, conversions=conversions)

    def labels(self, y: Array) -> Any:
        alike = type(self.classes[0]) is type(self.classes[1]) and np.isscalar(self.classes[0])
        pair = np.array(self.classes) if alike else np.fromiter(self.classes, object)
        return pair[(y > 0).astype(int)]

    def signs(self, labels: Any) -> Array:
        """±1 for the two classes, and 0 for any other label."""
        pair = self.labels(np.array([-1.0, 1.0]))
        return np.asarray((labels == pair[1:]) * 1.0 - (labels == pair[:1]))

    def rows(self, X: Matrix, given: Any = None) -> Any:
        """A copy of X in the user's form. Columns of the frame `given` are taken as they are."""
        if not isinstance(X, np.ndarray):
            # This constructor narrows the indices to the 32 bits that liblinear and trees need.
            return scipy.sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape, copy=True)
        if self.encoding is None:
            return np.array(X)
        import pandas as pd

        decoded, columns = self.encoding.undo(X), {}
        for column, dtype in zip(self.encoding.columns, self.dtypes, strict=True):
            if given is not None and column.name in given:
                cells = given[column.name]
                values = as_floats(cells) if column.kind == NUMBER else cells.array
            else:
                values = decoded.get(column.name, np.full(len(X), np.nan))
            if column.kind == CATEGORY and dtype.kind in "biuf":
                # A new row may lack a code, or have one that does not fit the type.
                values = pd.Series(values).infer_objects()
                values = values.astype(dtype) if values.isin(column.categories).all() else values
            elif column.kind == CATEGORY:
                values = pd.Series(values, dtype=dtype, copy=False)
            elif column.kind == NUMBER:
                values = _narrowed(values, dtype)
            columns[column.name] = values
        frame = undone(pd.DataFrame(columns), self.conversions)
        return frame if self.named else frame.to_numpy(copy=True)


def _narrowed(numbers: Array, dtype: Any) -> Any:
    """A pipeline may pick columns by type. Poison that does not fit the type is never truncated."""
    import pandas as pd

    if dtype.kind not in "biu":
        return numbers
    nullable = not isinstance(dtype, np.dtype)
    known = numbers[~np.isnan(numbers)] if nullable else numbers
    with np.errstate(invalid="ignore"):
        narrow = known.astype(getattr(dtype, "numpy_dtype", dtype))
    if (narrow != known).any():
        return numbers
    return pd.Series(numbers).astype(dtype) if nullable else narrow
