"""How large a file may be. Each limit is checked before the memory is spent."""

import zipfile
from pathlib import Path

from arena.core.errors import BadInput

MOST_BYTES = 8 * 2**30
MOST_WORKBOOK_BYTES = 2**30
MOST_EXPANSION = 200
MOST_BYTES_AT_ANY_EXPANSION = 2**28
MOST_LINE_CHARACTERS = 2**24
MOST_CELLS = 500_000_000
MOST_WORKBOOK_CELLS = 50_000_000
MOST_COLUMNS = 100_000
MOST_SPARSE_COLUMNS = 20_000_000


def check_limit(path: Path, found: float, most: int, unit: str) -> None:
    if found > most:
        raise BadInput(
            f"{path} is too large: it has {found:,.0f} {unit}, and the limit is {most:,}. "
            "Use a part of it."
        )


def check_shape(path: Path, rows: float, columns: int) -> None:
    check_limit(path, columns, MOST_COLUMNS, "columns")
    check_limit(path, rows * columns, MOST_CELLS, "cells")


def check_expansion(path: Path, unpacked: int, packed: int) -> None:
    """Tables shrink some tenfold. A file that shrank far more is given up on early."""
    check_limit(path, unpacked, MOST_BYTES, "bytes or more unpacked")
    if unpacked > max(MOST_BYTES_AT_ANY_EXPANSION, MOST_EXPANSION * packed):
        raise BadInput(
            f"{path} is too large: it unpacks to over {MOST_EXPANSION} times its size. "
            "If it is a table, unpack it first."
        )


def check_unpacked(path: Path, archive: zipfile.ZipFile, most: int) -> None:
    """zipfile reads no member past its stated size, so that understating it gains nothing."""
    check_limit(path, sum(part.file_size for part in archive.infolist()), most, "bytes unpacked")
