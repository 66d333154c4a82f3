"""CSV, TSV and their kin."""

import csv
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import attrs
import numpy as np
import pandas as pd

from arena.core.errors import BadInput
from arena.scenarios.files import limits, numbers
from arena.scenarios.files.grid import sheet_of, without_blank_lines
from arena.scenarios.files.header import find_header
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import encoding_of

SEPARATORS = [",", ";", "\t", "|"]
_LONG_LINE = 2000
_CODE = re.compile(numbers.CODE)


def read(path: Path, hints: Hints) -> Sheet:
    encoding = encoding_of(path)
    csv.field_size_limit(limits.MOST_LINE_CHARACTERS)
    with path.open(encoding=encoding) as file:
        lines = _head(_lines(file, path), 20)
        bare_returns = "\r" in np.atleast_1d(file.newlines or "")
    separator = "\t" if hints.format == "tsv" else _separator(lines)
    records = _records(lines, separator)
    rows, ends = [], [0]
    for record in records:
        rows.append([cell.strip() for cell in record])
        ends.append(records.line_num)
    width = max(map(len, rows), default=0)
    share = len("".join(lines).encode(encoding)) / path.stat().st_size if lines else 1
    limits.check_limit(path, width, limits.MOST_COLUMNS, "columns")
    limits.check_limit(path, sum(map(len, rows)) / share, limits.MOST_CELLS, "cells or so")
    header = find_header(rows, hints, path)
    sampled = numbers.readings([cell for row in rows[header.end :] for cell in row])
    decimal = hints.decimal or numbers.decimal_mark(sampled)
    codes = {j for row in rows[header.end :] for j, cell in enumerate(row) if _CODE.fullmatch(cell)}

    def parse(**options: Any) -> Any:
        with (
            path.open(encoding=encoding) as file,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            return pd.read_csv(
                # pandas is faster on a path, but then skips a row too many after a line of "\r".
                file if bare_returns else path,
                sep=r"\s+" if separator == " " else separator,
                # Where semicolons hint at a decimal comma, 1.234 stays text, to be judged later.
                decimal=decimal or ("," if separator == ";" else "."),
                header=None,
                names=range(width + 1),
                skiprows=header.end,
                encoding=encoding,
                compression=None,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=set(numbers.MISSING).difference(hints.classes),
                **options,
            )

    grid = parse(dtype=dict.fromkeys(codes, "str") or None)
    if not isinstance(grid.index, pd.RangeIndex):
        raise BadInput(f"{path} has more fields in its rows than in its header.")
    heights = _heights(grid)
    if (heights > 1).any():
        with path.open(encoding=encoding) as file:
            _refuse_stray_quotes(_records(file, separator, strict=True), path)
    grid.index = starts = ends[header.end] + heights.cumsum() - heights + 1
    sheet = sheet_of(grid, header, decimal, path)
    if header.keeps_empty:
        with path.open(encoding=encoding) as file:
            sheet = without_blank_lines(sheet, file, separator)
    with path.open(encoding=encoding) as file:
        _refuse_short_rows(sheet.cells, file, separator, len(header.names), path)

    def reread(positions: list[int]) -> Any:
        columns = np.flatnonzero(header.names)[positions].tolist()
        text = parse(dtype=dict.fromkeys(columns, "str"))
        return text[columns].set_axis(starts).loc[sheet.lines]

    return attrs.evolve(sheet, reread=reread)


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    while line := file.readline(limits.MOST_LINE_CHARACTERS + 1):
        limits.check_limit(path, len(line), limits.MOST_LINE_CHARACTERS, "characters in a line")
        limits.check_limit(
            path, max(map(line.count, SEPARATORS)) + 1, limits.MOST_COLUMNS, "columns"
        )
        if "\0" in line:
            raise BadInput(f"{path} is not text. If it is a table, name its format with --format.")
        yield line


def _head(lines: Iterator[str], count: int) -> list[str]:
    """The first `count` lines, or more if they are short."""
    head, room = [], count * _LONG_LINE
    while room > 0 and (line := next(lines, "")):
        head.append(line)
        room -= min(len(line), _LONG_LINE)
    return head


def _separator(lines: list[str]) -> str:
    sample = "".join(line[:_LONG_LINE].rstrip("\n") + "\n" for line in _head(iter(lines), 3))
    commonest = max(SEPARATORS, key=sample.count)
    frequent = 2 * sample.count(commonest) >= len(sample.split("\n"))
    # The library takes longer to load than a small file to read, so it settles only doubts.
    if sum(mark in sample for mark in SEPARATORS) > frequent:
        import clevercsv

        dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS)
        if dialect is not None and dialect.delimiter in SEPARATORS:
            return str(dialect.delimiter)
    return commonest if frequent else " "


def _records(lines: Any, separator: str, strict: bool = False) -> Any:
    if separator == " ":
        # numpy.savetxt writes its header as a comment.
        lines = (line.strip().removeprefix("# ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _heights(grid: Any) -> Any:
    """How many lines each row takes. A quoted cell may hold line breaks."""
    heights = np.ones(len(grid), dtype=np.int64)
    for _, cells in grid.select_dtypes(exclude=["number", "bool"]).items():
        text = cells.astype("str")
        if text.drop_duplicates().str.contains("[\r\n]").any():
            heights += text.str.count("\r\n|\r|\n").fillna(0).to_numpy(np.int64)
    return heights


def _refuse_stray_quotes(records: Any, path: Path) -> None:
    """Such a quote swallows the rows down to the next one, which then stands inside a cell."""
    while True:
        start = records.line_num + 1
        try:
            if next(records, None) is None:
                return
        except csv.Error as error:
            if records.line_num > start:
                raise BadInput(
                    f"Line {start} of {path} opens a quote that runs on to line "
                    f"{records.line_num}, and swallows the rows between. Close or remove it."
                ) from error


def _refuse_short_rows(cells: Any, file: TextIO, separator: str, width: int, path: Path) -> None:
    """pandas pads a row that has lost a field, leaving its values in the wrong columns."""
    open_ended = cells[cells.iloc[:, -1].isna()]
    suspects = set(open_ended.index[open_ended.count(axis=1) > 1])
    for number, line in enumerate(file if suspects else (), 1):
        if number in suspects and line.count('"') % 2 == 0:
            found = len(next(_records([line], separator)))
            if found < min(width, cells.shape[1]):
                raise BadInput(
                    f"Line {number} of {path} has {found} fields; the table has {width}."
                )
