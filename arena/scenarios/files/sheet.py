"""What every format's reader is asked, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from arena.core.checks import OneOf


@attrs.frozen(kw_only=True)
class Hints:
    """What the user says about a file. Whatever is None is told from the file itself.

    `features` is set for rows to predict, and holds the names, if any, that the model knows.
    """

    label: str | int | None = None
    format: str | None = None
    header: bool | None = None
    decimal: str | None = attrs.field(
        default=None, validator=attrs.validators.optional(OneOf(".", ","))
    )
    sheet: str | None = None
    classes: Sequence[str] = ()
    categorical: Sequence[str] = ()
    features: Sequence[str] | None = None


@attrs.frozen(eq=False)
class Sheet:
    """A file's cells, and the line on which each row stands.

    `cells` is a DataFrame that includes the label, or a matrix that comes with `labels`.
    `label` is the column that the format sets aside for them, and `decimal` the decimal mark.
    `has_types` says that the format tells the text "1" from the number 1. Where it does not,
    `reread` gives the columns at some positions as text. `index` names the columns that the file
    calls its index. `empty_at_end` counts the fields that were empty at the end of every line.
    """

    cells: Any
    lines: Any
    labels: Any = None
    label: str | None = None
    named: bool = True
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    first_index: int = 1
    has_types: bool = False
    reread: Callable[[list[int]], Any] | None = None
    index: tuple[str, ...] = ()
    empty_at_end: int = 0

    def selected(self, positions: Sequence[int], names: Sequence[Any]) -> "Sheet":
        """These columns alone, under new names."""
        cells, whole = self.cells.iloc[:, positions].set_axis(names, axis=1), self.reread
        if whole is None:
            return attrs.evolve(self, cells=cells)
        return attrs.evolve(self, cells=cells, reread=lambda at: whole([positions[j] for j in at]))

    def as_written(self, positions: Iterable[int]) -> "Sheet":
        """With text in these columns. Read as numbers, the names 1.1 and 1.10 have become one."""
        dtypes = self.cells.dtypes.tolist()
        parsed = sorted(j for j in positions if dtypes[j] != "str")
        if self.reread is None or not parsed:
            return self
        import pandas as pd

        # One column at a time would take quadratic time.
        others = sorted(set(range(len(dtypes))).difference(parsed))
        cells = pd.concat([self.cells.iloc[:, others], self.reread(parsed)], axis=1)
        cells = cells.iloc[:, np.argsort(others + parsed)]
        return attrs.evolve(self, cells=cells.set_axis(self.cells.columns, axis=1))


def _positions(given: Iterable[int]) -> tuple[int, ...]:
    return tuple(map(int, given))


@attrs.frozen
class Layout:
    """Where a table's columns stood, which a model needs in order to read another like it.

    `width` counts them all, and `label` and `dropped` are positions among them. `named` says
    whether they had names, and `first_index` is where a LIBSVM file's indices start.
    """

    width: int
    label: int | None = None
    dropped: tuple[int, ...] = attrs.field(default=(), converter=_positions)
    named: bool = False
    decimal: str | None = None
    first_index: int = 1

    def spread(self, features: Sequence[Any]) -> list[Any]:
        """The features in their places, with None for the other columns."""
        rest, others = iter(features), {self.label, *self.dropped}
        return [None if place in others else next(rest) for place in range(self.width)]

    def without(self, feature: int) -> "Layout":
        """As if that feature had never stood in the table."""
        gone = self.spread(range(self.width)).index(feature)
        label = self.label and self.label - (self.label > gone)
        dropped = [place - (place > gone) for place in self.dropped]
        return attrs.evolve(self, width=self.width - 1, label=label, dropped=dropped)
