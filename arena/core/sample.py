"""Labelled examples, and what a learner is told about them."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from arena.core.errors import BadInput
from arena.core.matrices import Array, Indices, Matrix, as_matrix, read_only, sealed, stack
from arena.core.schema import Schema


def _protect(values: Any) -> Matrix:
    return read_only(as_matrix(values))


@attrs.frozen(eq=False)
class Sample:
    """Read-only rows `X` with labels `y` in ±1 and optional `weights`.

    `eta` is the noise rate that the learner is told, and `through_origin` whether the target is
    known to have no bias. `given` is a DataFrame of the user's columns that `X` does not hold in
    full, such as free text.
    """

    X: Matrix = attrs.field(converter=_protect)
    y: Array = attrs.field(converter=_protect)
    weights: Array | None = attrs.field(default=None, converter=attrs.converters.optional(_protect))
    eta: float = attrs.field(default=0.0, kw_only=True)
    through_origin: bool = attrs.field(default=False, kw_only=True)
    schema: Schema = attrs.field(default=Schema(), kw_only=True, repr=False)
    given: Any = attrs.field(default=None, kw_only=True, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.X.ndim != 2 or self.y.shape != self.X.shape[:1]:
            raise BadInput(
                "A sample needs a matrix X and one label a row; "
                f"got shapes {self.X.shape} and {self.y.shape}."
            )
        if not (np.abs(self.y) == 1).all():
            raise BadInput("A sample's labels must be +1 or -1.")
        if self.weights is not None:
            valid = (self.weights >= 0) & np.isfinite(self.weights)
            if valid.shape != self.y.shape or not valid.all():
                raise BadInput("A sample's weights must be one finite number a row, at least 0.")

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Any) -> "Sample":
        """The rows picked by a slice, a mask or indices."""
        if not isinstance(rows, slice):
            rows = np.atleast_1d(np.arange(len(self))[rows])
        weights = None if self.weights is None else self.weights[rows]
        given = None if self.given is None else self.given.iloc[rows]
        return attrs.evolve(self, X=self.X[rows], y=self.y[rows], weights=weights, given=given)

    @property
    def dim(self) -> int:
        return int(self.X.shape[1])

    @property
    def masses(self) -> Array:
        """`weights`, or 1 for each row if there are none."""
        if self.weights is None:
            return np.ones(len(self))
        if len(self) and not self.weights.any():
            raise BadInput("Nothing can be learned from a sample whose weights are all 0.")
        return self.weights

    def copy(self) -> "Sample":
        return self.holding(self.X.copy(), self.y.copy())

    def holding(self, X: Matrix, y: Array, origins: Indices | None = None) -> "Sample":
        """The same facts with other rows, which nobody can write into from now on.

        Each keeps the `given` values of the row that `origins` names, or else of that in its place.
        """
        given = self.given
        if given is not None:
            origins = np.arange(len(y)) % len(given) if origins is None else origins
            given = given.iloc[origins].reset_index(drop=True)
        X = sealed(X) if isinstance(X, np.ndarray) else X
        return attrs.evolve(self, X=X, y=sealed(y), given=given)


def join(samples: Sequence[Sample]) -> Sample:
    """Unweighted samples, one after the other."""
    first = samples[0]
    if len(samples) == 1:
        return first
    if first.given is not None:
        import pandas as pd

        first = attrs.evolve(first, given=pd.concat([s.given for s in samples]))
    return first.holding(stack([s.X for s in samples]), np.concatenate([s.y for s in samples]))
