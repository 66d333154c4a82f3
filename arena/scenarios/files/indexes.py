"""Row numbers that were saved as a column. In a table sorted by class, they give the label away."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from arena.core.encoding import CATEGORY, NUMBER, as_floats
from arena.scenarios.kinds import FEW_ROWS

_INDEX = re.compile(r"__(index_level_\d+|null_dask_index)__([._]\w+)?")
# What pandas, R, Spark and DuckDB call a column with no name. A feature may be called so too.
_NAMELESS = re.compile(r"|level_\d+|Unnamed: \d+(\.\d+)?|\.\.\.\d+|X\.\d+|_c0|column0+")


def saved_indexes(X: Any, kinds: dict[Any, str], declared: Collection[str]) -> list[Any]:
    """Those that `kinds` takes for features. The file itself calls the `declared` ones an index."""
    return [
        name
        for name, kind in kinds.items()
        if (kind in (NUMBER, CATEGORY) and _INDEX.fullmatch(str(name)))
        or (
            kind == NUMBER
            and (name in declared or _NAMELESS.fullmatch(str(name)))
            and _numbers_rows(X[name])
        )
    ]


def _numbers_rows(cells: Any) -> bool:
    numbers = as_floats(cells)
    return len(cells) > FEW_ROWS and cells.is_unique and bool((numbers == np.rint(numbers)).all())
