"""Where a player can keep something between games: classes, globals, closures and defaults."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from arena.players.estimator import Estimator

_ABSENT = object()
Place = tuple[Any, str]
"""An object, and the name of one of its attributes."""


class Hideouts:
    """Remembers what they first held, so that a game can be played as if it were the first.

    A change is no fault in itself, since a cache makes one too.
    """

    def __init__(self, player: Any) -> None:
        self._cls = type(player.estimator if isinstance(player, Estimator) else player)
        self._first = {}
        for label, place in dict(self._places()).items():
            value = _read(place)
            try:
                self._first[label] = fingerprint(value), deepcopy(value, {id(_ABSENT): _ABSENT})
            except Exception:
                self._first[label] = fingerprint(value), value

    def changed(self) -> dict[str, Place]:
        absent = fingerprint(_ABSENT), _ABSENT
        return {
            label: place
            for label, place in self._places()
            if fingerprint(_read(place)) != self._first.get(label, absent)[0]
        }

    @contextmanager
    def as_at_first(self) -> Iterator[None]:
        """Put copies of the first values in place, and afterwards the user's own objects back."""
        later = [(label, place, _read(place)) for label, place in self.changed().items()]
        for label, place, _ in later:
            with suppress(Exception):
                first = self._first[label][1] if label in self._first else _ABSENT
                _write(place, first if first is _ABSENT else deepcopy(first))
        try:
            yield
        finally:
            for _, place, value in later:
                _write(place, value)

    def _places(self) -> Iterator[tuple[str, Place]]:
        """Those that the player's code names, and the code of its own module that it leads to."""
        cls = self._cls
        queue: list[Any] = [c for c in cls.__mro__ if _is_own(c)]
        modules = {code.__module__ for code in queue}
        for code in queue:
            for label, place in _places_of(code):
                value = _read(place)
                value = getattr(value, "__func__", value)
                if not isinstance(value, type | FunctionType | ModuleType | property):
                    yield label, place
                elif getattr(value, "__module__", None) in modules and value not in queue:
                    queue.append(value)


def held(places: dict[str, Place]) -> dict[str, Any]:
    return {label: _read(place) for label, place in places.items()}


def attributes(player: Any) -> dict[str, Any]:
    slots = [name for cls in type(player).__mro__ for name in getattr(cls, "__slots__", ())]
    names = [*getattr(player, "__dict__", ()), *(name for name in slots if name[:2] != "__")]
    return {f"self.{name}": getattr(player, name, None) for name in names}


def fingerprint(value: Any) -> bytes | str:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:
        return repr(value)


def _is_own(cls: type) -> bool:
    return cls.__module__.partition(".")[0] not in ("arena", "abc", "builtins", "sklearn", "typing")


def _places_of(code: type | FunctionType) -> Iterator[tuple[str, Place]]:
    for name, value in list(vars(code).items()):
        hidden = name.startswith(("__", "_abc_")) and not inspect.isfunction(value)
        if not hidden and not inspect.isdatadescriptor(value):
            yield f"{code.__name__}.{name}", (code, name)
    if isinstance(code, type):
        return
    for name in ("__defaults__", "__kwdefaults__"):
        yield f"{code.__qualname__}.{name}", (code, name)
    for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
        yield f"the variable {name}", (cell, "cell_contents")
    for name in sorted(_names(code.__code__) & code.__globals__.keys()):
        yield f"the global {name}", (code.__globals__, name)


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return {name for name in code.co_names if name[:2] != "__"}.union(*inner)


def _read(place: Place) -> Any:
    owner, name = place
    if isinstance(owner, dict | type):
        return (owner if isinstance(owner, dict) else vars(owner)).get(name, _ABSENT)
    if isinstance(owner, CellType) and owner == CellType():
        return _ABSENT
    return getattr(owner, name, _ABSENT)


def _write(place: Place, value: Any) -> None:
    owner, name = place
    if value is _ABSENT:
        owner.pop(name) if isinstance(owner, dict) else delattr(owner, name)
    elif isinstance(owner, dict):
        owner[name] = value
    else:
        setattr(owner, name, value)
