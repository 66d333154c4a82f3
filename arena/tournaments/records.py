"""What a game leaves behind."""

import json
import platform
from functools import cache
from importlib.metadata import version
from types import NoneType
from typing import Any, Literal

import attrs

from arena.core.errors import BadInput
from arena.players.registry import Role

FORMAT = 1
Status = Literal["ok", "inapplicable", "illegal", "failed"]
_NUMBER = (int, float)
_TYPES: dict[Any, tuple[str, ...]] = {
    str: ("id", "adversary", "learner", "status", "setting"),
    int: ("seed",),
    dict: ("class_errors", "clean_class_errors", "recipes", "versions"),
    list: ("round_errors",),
    _NUMBER: ("eta", "seconds"),
    (*_NUMBER, NoneType): ("error", "clean_error", "constant_error", "floor"),
    (int, NoneType): ("corrupted", "removed_clean", "removed_corrupted"),
    (str, NoneType): ("culprit", "message", "traceback", "replay"),
}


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
    traceback: str | None = attrs.field(default=None, repr=False)
    replay: str | None = attrs.field(default=None, repr=False)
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


def as_record(fields: Any) -> Record:
    if isinstance(fields, Record):
        return fields
    written = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(written, int) and written > FORMAT:
        raise BadInput(f"The record has format {written}; upgrade halfspace-arena to read it.")
    try:
        record = Record(**fields)
    except TypeError as error:
        raise BadInput(f"This is not the record of a game: {error}.") from error
    wrong = [
        n for t, names in _TYPES.items() for n in names if not isinstance(getattr(record, n), t)
    ]
    if wrong or record.recipes.keys() != {"adversary", "learner", "scenario"}:
        raise BadInput(f"This is not the record of a game: its {[*wrong, 'recipes'][0]} is wrong.")
    return record
