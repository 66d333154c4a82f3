"""What a game leaves behind."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

import attrs
import msgspec

from arena.core.errors import BadInput
from arena.players.registry import Role

FORMAT = 1
Status = Literal["ok", "inapplicable", "illegal", "failed", "timeout"]


@cache
def package_versions() -> dict[str, str]:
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
    traceback: str | None = attrs.field(default=None, repr=False)
    replay: str | None = attrs.field(default=None, repr=False)
    floor: float | None
    setting: str
    round_errors: list[float] = attrs.field(factory=list, repr=False)
    search: dict[str, Any] | None = attrs.field(default=None, repr=False)
    recipes: dict[str, Any] = attrs.field(repr=False)
    versions: dict[str, str] = attrs.field(factory=package_versions, repr=False)

    @property
    def faulty(self) -> bool:
        return self.status not in ("ok", "inapplicable")

    @property
    def at_fault(self) -> str:
        """The culprit's name. Where there is none, as for a note, the learner's."""
        return self.adversary if self.culprit == "adversary" else self.learner

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self, recurse=False), allow_nan=False)


def as_record(fields: Any) -> Record:
    if isinstance(fields, Record):
        return fields
    if isinstance(fields, dict) and isinstance(written := fields.get("format"), int):
        _check_format(written)
    try:
        return checked(msgspec.convert(fields, Record))
    except msgspec.ValidationError as error:
        raise BadInput(f"This is not the record of a game: {error}.") from error


def checked(record: Record) -> Record:
    """What the types of its fields do not settle."""
    _check_format(record.format)
    if record.recipes.keys() != {"adversary", "learner", "scenario"}:
        raise BadInput("This is not the record of a game: its recipes are wrong.")
    return record


def _check_format(written: int) -> None:
    if written > FORMAT:
        raise BadInput(f"The record has format {written}; upgrade halfspace-arena to read it.")
