"""A run's folder: files of one JSON object a line, to which runs only ever append."""

import json
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from arena.core.errors import BadInput

GAMES, PLANS, PLANES = "games.jsonl", "plans.jsonl", "planes.jsonl"
T = TypeVar("T")


class Journal:
    """Appends to one file, a whole line at a time."""

    def __init__(self, folder: str | os.PathLike[str], name: str) -> None:
        self._path = Path(folder, name)

    def __enter__(self) -> Self:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("ab+", buffering=0)
        except OSError as error:
            raise BadInput(f"Cannot write to {self._path}: {error.strerror}.") from error
        # A line that a crash cut short must not swallow the next one.
        if self._file.seek(0, os.SEEK_END):
            self._file.seek(-1, os.SEEK_END)
            if self._file.read(1) != b"\n":
                self._write(b"\n")
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, line: str) -> None:
        self._write(line.encode() + b"\n")

    def _write(self, line: bytes) -> None:
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise BadInput(f"Cannot write to {self._path}: {error.strerror}.") from error


def read_lines(path: Path, make: Callable[[Any], T]) -> list[T]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    found = []
    for number, line in enumerate(lines, 1):
        try:
            found.append(make(json.loads(line, parse_constant=_refuse)))
        except BadInput as error:
            raise BadInput(f"Line {number} of {path}: {error}") from error
        except (TypeError, ValueError, OverflowError):
            if line.strip():
                warnings.warn(f"Line {number} of {path} is damaged and left out.", stacklevel=3)
    return found


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
