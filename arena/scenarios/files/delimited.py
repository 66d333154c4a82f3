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
from arena.scenarios.files.unpacking import File

SEPARATORS = [",", ";", "\t", "|"]
_LONG_LINE = 2000
_CODE = re.compile(numbers.CODE)
_NUMBER = r"[-+]?\.?\d[-+.\deE]*+"
# Before 3.1, pandas rounds a third of all long fractions wrongly unless it is told not to.
_ROUNDING = {"float_precision": "round_trip"} if pd.__version__.startswith("3.0.") else {}


def read(source: File, hints: Hints) -> Sheet:
    path, encoding = source.path, encoding_of(source.plain)
    csv.field_size_limit(limits.MOST_LINE_CHARACTERS)
    with source.plain.open(encoding=encoding) as file:
        lines = _head(_lines(file, path), 20)
        bare_returns = "\r" in np.atleast_1d(file.newlines or "")
    separator = "\t" if hints.format == "tsv" else _separator(lines)
    dialect = separator, _quote(lines, separator)
    records = _records(lines, *dialect)
    rows, ends = [], [0]
    for record in records:
        rows.append([cell.strip() for cell in record])
        ends.append(records.line_num)
    _refuse_split_vectors(rows, ends, path)
    width = max(map(len, rows), default=0)
    share = len("".join(lines).encode(encoding)) / source.plain.stat().st_size if lines else 1
    limits.check_limit(path, width, limits.MOST_COLUMNS, "columns")
    limits.check_limit(path, sum(map(len, rows)) / share, limits.MOST_CELLS, "cells or so")
    header = find_header(rows, hints, path)
    sampled = numbers.readings([cell for row in rows[header.end :] for cell in row])
    decimal = hints.decimal or numbers.decimal_mark(sampled)
    codes = {j for row in rows[header.end :] for j, cell in enumerate(row) if _CODE.fullmatch(cell)}

    def parse(**options: Any) -> Any:
        with (
            source.plain.open(encoding=encoding) as file,
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ):
            return pd.read_csv(
                # pandas is faster on a path, but then skips a row too many after a line of "\r".
                file if bare_returns else source.plain,
                sep=r"\s+" if separator == " " else separator,
                # Where semicolons hint at a decimal comma, 1.234 stays text, to be judged later.
                decimal=decimal or ("," if separator == ";" else "."),
                quotechar=dialect[1],
                header=None,
                names=range(width + 1),
                skiprows=header.end,
                encoding=encoding,
                compression=None,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=set(numbers.MISSING).difference(hints.classes),
                **_ROUNDING,
                **options,
            )

    grid = parse(dtype=dict.fromkeys(codes, "str") or None)
    if not isinstance(grid.index, pd.RangeIndex):
        raise BadInput(f"{path} has more fields in its rows than in its header.")
    heights = _heights(grid)
    if (heights > 1).any():
        with source.plain.open(encoding=encoding) as file:
            _refuse_stray_quotes(_records(file, *dialect, strict=True), path)
    grid.index = starts = ends[header.end] + heights.cumsum() - heights + 1
    sheet = sheet_of(grid, header, decimal, path)
    if header.keeps_empty:
        with source.plain.open(encoding=encoding) as file:
            sheet = without_blank_lines(sheet, file, separator)
    with source.plain.open(encoding=encoding) as file:
        _refuse_short_rows(sheet.cells, file, dialect, len(header.names), path)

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
    head, room, depth = [], count * _LONG_LINE, 0
    while room > 0 and (line := next(lines, "")):
        head.append(line)
        # numpy wraps one vector over hundreds of lines, which must leave room for more rows.
        room -= 4 if depth > 0 and line.startswith(" ") else min(len(line), _LONG_LINE)
        depth += line.count("[") - line.count("]")
    return head


def _separator(lines: list[str]) -> str:
    # The commas, spaces and line breaks within a vector separate no columns.
    lines = numbers.VECTOR.sub("0", "".join(lines)).removesuffix("\n").split("\n")
    head = _head((line + "\n" for line in lines), 3)
    sample = "".join(line[:_LONG_LINE].rstrip("\n") + "\n" for line in head)
    commonest = max(SEPARATORS, key=sample.count)
    frequent = 2 * sample.count(commonest) >= len(sample.split("\n"))
    # The library takes longer to load than a small file to read, so it settles only doubts.
    if sum(mark in sample for mark in SEPARATORS) > frequent:
        import clevercsv

        dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS)
        if dialect is not None and dialect.delimiter in SEPARATORS:
            return str(dialect.delimiter)
    return commonest if frequent else " "


def _quote(lines: list[str], separator: str) -> str:
    """Single quotes, if they enclose cells of the first line or of many, and nothing else does."""
    start, end = rf"(?:^|(?<=[{separator}])) *", rf"\s*?(?=[{separator}]|$)"
    quoted = re.compile(rf"{start}'(?:[^']|'')*+'{end}")
    bare = [quoted.sub("", line) if "'" in line else line for line in lines]
    found = [line != rest for line, rest in zip(lines, bare, strict=True)]
    usual = any(found[:1]) or 10 * sum(found) > len(lines)
    return "'" if usual and not any(re.search(f"{start}['\"]", rest) for rest in bare) else '"'


def _records(lines: Any, separator: str, quote: str, strict: bool = False) -> Any:
    if separator == " ":
        # numpy.savetxt writes its header as a comment.
        lines = (line.strip().removeprefix("# ") + "\n" for line in lines)
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _heights(grid: Any) -> Any:
    """How many lines each row takes. A quoted cell may hold line breaks."""
    heights = np.ones(len(grid), dtype=np.int64)
    for _, cells in grid.select_dtypes(exclude=["number", "bool"]).items():
        text = cells.astype("str")
        if text.drop_duplicates().str.contains("[\r\n]").any():
            heights += text.str.count("\r\n|\r|\n").fillna(0).to_numpy(np.int64)
    return heights


def _refuse_split_vectors(rows: list[list[str]], ends: list[int], path: Path) -> None:
    """The first and the last number would be taken for text, and left out."""
    for row, end in zip(rows, ends, strict=False):
        if re.search(rf"\0\[+ *({_NUMBER})?(\0{_NUMBER})+\0?\]+\0", "\0".join(["", *row, ""])):
            raise BadInput(
                f"Line {end + 1} of {path} has a vector that is split over several columns. "
                "Put it in double quotes."
            )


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


def _refuse_short_rows(
    cells: Any, file: TextIO, dialect: tuple[str, str], width: int, path: Path
) -> None:
    """pandas pads a row that has lost a field, leaving its values in the wrong columns."""
    open_ended = cells[cells.iloc[:, -1].isna()]
    suspects = set(open_ended.index[open_ended.count(axis=1) > 1])
    for number, line in enumerate(file if suspects else (), 1):
        if number in suspects and line.count(dialect[1]) % 2 == 0:
            found = len(next(_records([line], *dialect)))
            if found < min(width, cells.shape[1]):
                raise BadInput(
                    f"Line {number} of {path} has {found} fields; the table has {width}."
                )
