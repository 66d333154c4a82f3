"""A file of one JSON object a line, which survives a crash or a full disk at any moment."""

import json
import mmap
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from arena.core.errors import BadInput

T = TypeVar("T")


class Journal:
    """Appends to one file, a whole line at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _writing(path):
            self._file = path.open("ab+", buffering=0)

    def __enter__(self) -> "Journal":
        # A line that a crash cut short is no record, and must not swallow the next one.
        with _writing(self._path):
            if tail := self._unfinished_line():
                if _is_torn(tail):
                    self._file.truncate(self._file.seek(-len(tail), os.SEEK_END))
                else:
                    self.append(b"")
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, line: bytes) -> None:
        line += b"\n"
        with _writing(self._path, " Finished games are kept."):
            while line:
                line = line[self._file.write(line) :]

    def _unfinished_line(self) -> bytes:
        if not (size := self._file.seek(0, os.SEEK_END)):
            return b""
        with mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ) as text:
            return text[text.rfind(b"\n") + 1 :]


def _is_torn(line: bytes) -> bool:
    with suppress(ValueError):
        json.loads(line)
        return False
    return line.startswith(b"{")


def check_ours(path: Path, opening: bytes, make: Callable[[bytes], object]) -> None:
    """Refuse a file unless one of its lines is an entry, or the start of one, or it has none."""

    def is_entry(line: bytes) -> bool:
        if _is_torn(line):
            return opening.startswith(line[: len(opening)])
        with suppress(TypeError, ValueError, LookupError, OverflowError):
            return make(line) is not None
        return False

    with _writing(path):
        if not path.is_file() or not path.stat().st_size:
            return
        with path.open("rb") as lines:
            if any(map(is_entry, lines)):
                return
    # If the reader can name a cause, such as a later format, that is the better message.
    with warnings.catch_warnings(action="ignore"):
        next(read_lines(path, make), None)
    raise BadInput(f"{path} was not written by a run, and is never changed. Choose another folder.")


@contextmanager
def _writing(path: Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Cannot write to {path}: {error.strerror}.{advice}") from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system frees the lock when its holder ends, so a crash leaves none behind."""
    from filelock import FileLock, Timeout

    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(path / ".lock").acquire(blocking=False)
        except Timeout:
            raise BadInput(f"{path} is in use by another run. Wait, or choose another.") from None
    with held:
        yield


def read_lines(path: Path, make: Callable[[bytes], T]) -> Iterator[T]:
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    yield make(line)
                except BadInput as error:
                    raise BadInput(f"Line {number} of {path}: {error}") from error
                except (TypeError, ValueError, LookupError, OverflowError):
                    if line.strip():
                        warnings.warn(
                            f"Line {number} of {path} is damaged and left out.", stacklevel=2
                        )
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


def parsed(line: bytes) -> Any:
    return json.loads(line, parse_constant=_refuse)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
