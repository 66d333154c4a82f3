"""What a game leaves behind."""

import json
import platform
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any, Literal

import attrs
import msgspec
from msgspec import Meta

from arena.core.errors import BadInput, unknown
from arena.players.registry import Role

FORMAT = 1
ROUNDING = 1e-9
"""Errors that differ by less are the same."""
Share = Annotated[float, Meta(ge=-ROUNDING, le=1 + ROUNDING)]
Count = Annotated[int, Meta(ge=0)]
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
    eta: Annotated[float, Meta(ge=0, lt=0.5)]
    seed: Count
    status: Status
    error: Share | None = None
    clean_error: Share | None = None
    degradation: Annotated[float, Meta(ge=-1 - ROUNDING, le=1 + ROUNDING)] | None = None
    class_errors: dict[str, Share] = attrs.field(factory=dict, repr=False)
    clean_class_errors: dict[str, Share] = attrs.field(factory=dict, repr=False)
    constant_error: Share | None = None
    corrupted: Count | None = None
    labels_only: bool = False
    removed_clean: Count | None = None
    removed_corrupted: Count | None = None
    seconds: Annotated[float, Meta(ge=0)]
    culprit: Role | None = None
    message: str | None = None
    traceback: str | None = attrs.field(default=None, repr=False)
    replay: str | None = attrs.field(default=None, repr=False)
    floor: Share | None
    setting: str
    round_errors: list[Share] = attrs.field(factory=list, repr=False)
    search: dict[str, Any] | None = attrs.field(default=None, repr=False)
    recipes: dict[str, dict[str, Any]] = attrs.field(repr=False)
    versions: dict[str, str] = attrs.field(factory=package_versions, repr=False)

    @property
    def faulty(self) -> bool:
        return self.status not in ("ok", "inapplicable")

    @property
    def lost(self) -> bool:
        """Whether the learner failed, which counts as error 1."""
        return self.faulty and self.culprit == "learner"

    @property
    def at_fault(self) -> str:
        """The culprit's name. Where there is none, as for a note, the learner's."""
        return self.adversary if self.culprit == "adversary" else self.learner

    def to_json(self) -> str:
        fields = attrs.asdict(self, recurse=False)
        if not self.labels_only:
            del fields["labels_only"]
        return json.dumps(fields, allow_nan=False)


_FIELDS = set(attrs.fields_dict(Record))
_SETTINGS = {"distribution", "eta", "noise", "rounds", "samples"}


def as_record(fields: Any) -> Record:
    if isinstance(fields, Record):
        return fields
    if isinstance(fields, dict) and isinstance(written := fields.get("format"), int):
        _check_format(written)
    try:
        return checked(msgspec.convert(fields, Record), fields)
    except msgspec.ValidationError as error:
        raise BadInput(f"This is not the record of a game: {error}.") from error


def checked(record: Record, keys: Iterable[str]) -> Record:
    """What the types of its fields do not settle. `keys` are those that it was written with."""
    _check_format(record.format)
    if not _FIELDS.issuperset(keys):
        raise unknown("field of a record named", min(set(keys) - _FIELDS), sorted(_FIELDS))
    for fault in _impossibilities(record):
        raise BadInput(f"This is not the record of a game: {fault}.")
    return record


def _impossibilities(record: Record) -> Iterator[str]:
    if record.recipes.keys() != {"adversary", "learner", "scenario"}:
        yield "its recipes are wrong"
    if not record.recipes["scenario"].keys() >= _SETTINGS:
        yield "its scenario lacks a setting"
    needed = ("error", "clean_error", "corrupted") if record.status == "ok" else ("culprit",)
    for name in needed:
        if getattr(record, name) is None:
            yield f"its status is {record.status}, but it has no {name}"
    if record.status != "ok" and record.error is not None:
        yield f"its status is {record.status}, but it has an error"


def _check_format(written: int) -> None:
    if written > FORMAT:
        raise BadInput(f"The record has format {written}; upgrade halfspace-arena to read it.")
