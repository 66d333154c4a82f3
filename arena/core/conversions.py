"""Columns that a table holds as numbers, and the way back to the form that the user gave."""

import math
import re
from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np

from arena.core.encoding import as_floats

_AFFIX = re.compile(r"[^\w.,()+−-]*")


@attrs.frozen(eq=False)
class Conversion:
    """The user's column `name` became the table's columns `parts`."""

    name: Any

    @property
    def parts(self) -> list[Any]:
        return [self.name]

    def undo(self, frame: Any) -> Any:
        """The user's column, from a frame that has the parts."""
        raise NotImplementedError


@attrs.frozen(eq=False)
class FromText(Conversion):
    """`spellings` is a Series of the user's text for each number, indexed by number and sorted."""

    spellings: Any = attrs.field(repr=False)
    decimal: str

    def undo(self, frame: Any) -> Any:
        numbers = as_floats(frame[self.name])
        text = self.spellings.reindex(numbers).set_axis(frame.index)
        new = text.isna().to_numpy() & ~np.isnan(numbers)
        # Poison gets the column's decimal mark, and its currency or percent sign.
        example = str(self.spellings[self.spellings.index.max()])
        before, after = _AFFIX.findall(example)[0], _AFFIX.findall(example[::-1])[0][::-1]
        text[new] = [
            before + np.format_float_positional(x, trim="-").replace(".", self.decimal) + after
            for x in numbers[new]
        ]
        return text


@attrs.frozen(eq=False)
class FromDurations(Conversion):
    """The table holds seconds."""

    dtype: str

    def undo(self, frame: Any) -> Any:
        import pandas as pd

        unit, scale = ("ns", 1e9) if "[ns]" in self.dtype else ("us", 1e6)
        durations = pd.to_timedelta(np.rint(as_floats(frame[self.name]) * scale), unit=unit)
        return pd.Series(durations, frame.index).astype(self.dtype)


@attrs.frozen(eq=False)
class FromVectors(Conversion):
    """The table has a column for each entry. The user's `form` is array, list or text."""

    shape: tuple[int, ...]
    form: str
    whole: bool

    @classmethod
    def like(cls, name: Any, length: int, example: Any) -> Self:
        """For vectors of the same form as this cell."""
        array = np.asarray(example)
        form = {np.ndarray: "array", str: "text"}.get(type(example), "list")
        shape = array.shape if array.ndim and array.size == length else (length,)
        return cls(name, shape, form, array.dtype.kind in "iu")

    @property
    def parts(self) -> list[Any]:
        return [f"{self.name}_{entry}" for entry in range(math.prod(self.shape))]

    def undo(self, frame: Any) -> Any:
        import pandas as pd

        block = frame[self.parts].to_numpy(np.float64, copy=True)
        known = ~np.isnan(block).all(axis=1)
        block = block[known].reshape(-1, *self.shape)
        if self.whole and (block == np.rint(block)).all():
            block = block.astype(np.int64)
        rows = list(block) if self.form == "array" else block.tolist()
        vectors = pd.Series(rows, frame.index[known], object).reindex(frame.index)
        return vectors.astype("str") if self.form == "text" else vectors.mask(~known, None)


def undone(frame: Any, conversions: Sequence[Conversion]) -> Any:
    """The frame with the user's columns in place of their parts."""
    if not conversions:
        return frame
    import pandas as pd

    owners = {part: conversion for conversion in conversions for part in conversion.parts}
    columns = {}
    for name in frame.columns:
        if (owner := owners.get(name)) is None:
            columns[name] = frame[name]
        elif owner.name not in columns:
            columns[owner.name] = owner.undo(frame)
    return pd.DataFrame(columns)
