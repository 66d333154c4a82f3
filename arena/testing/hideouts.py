"""Where a player can keep something between games: classes, globals, closures and defaults."""

import inspect
import operator
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from types import CodeType, FunctionType, ModuleType
from typing import Any

import attrs
import cloudpickle

from arena.players.estimator import Estimator

_ABSENT = object()


@attrs.frozen
class Place:
    """An attribute of `owner`, or an entry if that is a module's globals."""

    owner: Any = attrs.field(eq=id)
    name: str
    label: str = attrs.field(eq=False)

    def read(self) -> Any:
        owner = vars(self.owner) if isinstance(self.owner, type) else self.owner
        if isinstance(owner, Mapping):
            return owner.get(self.name, _ABSENT)
        try:
            return getattr(owner, self.name, _ABSENT)
        except ValueError:  # A closure's variable that has no value yet.
            return _ABSENT

    def write(self, value: Any) -> None:
        entry = isinstance(self.owner, dict)
        if value is not _ABSENT:
            (operator.setitem if entry else setattr)(self.owner, self.name, value)
        elif self.read() is not _ABSENT:
            (operator.delitem if entry else delattr)(self.owner, self.name)


class Hideouts:
    """Remembers what they first held, so that a game can be played as if it were the first.

    A change is no fault in itself, since a cache makes one too.
    """

    def __init__(self, player: Any) -> None:
        self._cls = type(player.estimator if isinstance(player, Estimator) else player)
        self._first = {place: _copy(place.read()) for place in self._places()}
        self._prints = {place: fingerprint(place.read()) for place in self._first}

    def changed(self) -> dict[Place, Any]:
        """With what each holds now."""
        now = {place: place.read() for place in self._places()}
        return {p: value for p, value in now.items() if fingerprint(value) != self._prints.get(p)}

    @contextmanager
    def as_at_first(self) -> Iterator[None]:
        """Put copies of the first values in place, and afterwards the user's own objects back."""
        later = self.changed()
        try:
            for place in later:
                place.write(_copy(self._first.get(place, _ABSENT)))
            yield
        finally:
            for place, value in later.items():
                place.write(value)

    def _places(self) -> Iterator[Place]:
        """Those that the player's code names, and the code of its own module that it leads to."""
        queue: list[Any] = [cls for cls in self._cls.__mro__ if _is_own(cls)]
        modules = {code.__module__ for code in queue}
        for code in queue:
            for place in _places_of(code):
                value = place.read()
                value = getattr(value, "__func__", value)
                if not isinstance(value, type | FunctionType | ModuleType):
                    yield place
                elif getattr(value, "__module__", None) in modules and value not in queue:
                    queue.append(value)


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


def _copy(value: Any) -> Any:
    try:
        return value if value is _ABSENT else deepcopy(value)
    except Exception:
        return value


def _places_of(code: type | FunctionType) -> Iterator[Place]:
    for name, value in list(vars(code).items()):
        hidden = name.startswith(("__", "_abc_")) and not inspect.isfunction(value)
        if not hidden and not inspect.isdatadescriptor(value):
            yield Place(code, name, f"{code.__name__}.{name}")
    if isinstance(code, type):
        return
    for name in ("__defaults__", "__kwdefaults__"):
        yield Place(code, name, f"a default argument of {code.__name__}")
    for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
        yield Place(cell, "cell_contents", f"the variable {name}")
    for name in sorted(_names(code.__code__) & code.__globals__.keys()):
        yield Place(code.__globals__, name, f"the global {name}")


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return {name for name in code.co_names if name[:2] != "__"}.union(*inner)
