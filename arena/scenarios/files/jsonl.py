"""JSON Lines, and a JSON array of the same records."""

import json
from pathlib import Path
from typing import Any

import attrs
import pandas as pd

from arena.core.errors import BadInput
from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import text_of
from arena.scenarios.files.unpacking import File

_FORM = 'Give one object a row, as to_json(file, orient="records", lines=True) writes in pandas.'


def read(file: File, hints: Hints) -> Sheet:
    """A key that a record lacks is a missing value."""
    path, text = file.path, text_of(file.plain)
    limits.check_limit(path, text.count(","), limits.MOST_CELLS, "cells or so")
    records = _records(text, path)
    lines, rows = list(records), list(records.values())
    for line, record in records.items():
        if not isinstance(record, dict):
            raise BadInput(f"Row {line} of {path} is not a JSON object. {_FORM}")
    if len(rows) == 1 and _holds_a_table(rows[0]):
        raise BadInput(f"{path} holds a single JSON object. {_FORM}")
    limits.check_shape(path, len(rows), len(set().union(*rows)))
    cells = pd.DataFrame(rows, index=lines).rename(columns=str.strip)
    sheet = Sheet(cells, lines, decimal=hints.decimal, has_types=True)
    # Beside a gap, pandas makes floats of whole numbers.
    return attrs.evolve(
        sheet, reread=lambda at: pd.DataFrame(rows, lines, dtype=object).iloc[:, at]
    )


def _records(text: str, path: Path) -> dict[int, Any]:
    """Each record under its line or, in an array, under its place from 1."""
    number = 1
    try:
        if text.lstrip().startswith("["):
            return dict(enumerate(json.loads(text), 1))
        records = {}
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                records[number] = json.loads(line)
    except json.JSONDecodeError as error:
        place = f"Line {number + error.lineno - 1} of {path}"
        raise BadInput(f"{place} is not a whole JSON record: {error.msg}. {_FORM}") from error
    return records


def _holds_a_table(record: dict[str, Any]) -> bool:
    """Columns or rows inside one object. A lone row may have vectors, but only of numbers."""
    values = list(record.values())
    nested = all(isinstance(value, dict | list) for value in values)
    inner = (x for value in values if isinstance(value, list) for x in value)
    return (nested and len(values) > 1) or any(isinstance(x, dict | list) for x in inner)
