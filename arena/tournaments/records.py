"""What a game leaves behind, and the file that holds it."""

import json
import os
import platform
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

import attrs

from arena.core.errors import BadInput
from arena.players.registry import Role

FORMAT = 1
FILE_NAME = "games.jsonl"
Status = Literal["ok", "inapplicable", "illegal", "failed"]


@cache
def _versions() -> dict[str, str]:
    packages = ("halfspace-arena", "numpy", "scipy", "scikit-learn")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


@attrs.frozen(kw_only=True)
class Record:
    """One game, as plain data. docs/records.md describes each field."""

    format: int = FORMAT
    id: str
    adversary: str
    learner: str
    eta: float
    seed: int
    status: Status
    error: float | None = None
    clean_error: float | None = None
    degradation: float | None = None
    class_errors: dict[str, float] = attrs.field(factory=dict, repr=False)
    clean_class_errors: dict[str, float] = attrs.field(factory=dict, repr=False)
    constant_error: float | None = None
    corrupted: int | None = None
    removed_clean: int | None = None
    removed_corrupted: int | None = None
    seconds: float
    culprit: Role | None = None
    message: str | None = None
    floor: float | None
    setting: str
    round_errors: list[float] = attrs.field(factory=list, repr=False)
    search: dict[str, Any] | None = attrs.field(default=None, repr=False)
    recipes: dict[str, Any] = attrs.field(repr=False)
    versions: dict[str, str] = attrs.field(factory=_versions, repr=False)

    @property
    def faulty(self) -> bool:
        return self.status not in ("ok", "inapplicable")

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self, recurse=False), allow_nan=False)


class Journal:
    """Appends to a folder's games.jsonl, a whole line at a time."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._path = Path(folder, FILE_NAME)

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

    def append(self, record: Record) -> None:
        self._write(record.to_json().encode() + b"\n")

    def _write(self, line: bytes) -> None:
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise BadInput(f"Cannot write to {self._path}: {error.strerror}.") from error


def read_records(folder: str | os.PathLike[str]) -> list[Record]:
    path = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records.append(as_record(json.loads(line)))
        except BadInput as error:
            raise BadInput(f"Line {number} of {path}: {error}") from error
        except ValueError:
            if line.strip():
                warnings.warn(f"Line {number} of {path} is damaged and left out.", stacklevel=2)
    return records


def as_record(fields: Any) -> Record:
    if isinstance(fields, Record):
        return fields
    written = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(written, int) and written > FORMAT:
        raise BadInput(f"The record has format {written}; upgrade halfspace-arena to read it.")
    try:
        return Record(**fields)
    except TypeError as error:
        raise BadInput(f"This is not the record of a game: {error}.") from error
