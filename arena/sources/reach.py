"""A hash that follows the user's own code, to every function and value that it can reach."""

import dataclasses
import dis
import inspect
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

from arena.core.loading import in_time
from arena.sources.digests import Digests, enclosed
from arena.sources.modules import imports, is_installed, is_own, stamp

FIELDS = ("__attrs_attrs__", "__dataclass_fields__")
_HEAP_TYPE = 1 << 9


class Reach(Digests):
    """Installed code counts by its stamp. Along the way it notes what it finds of the user's."""

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self.code: list[CodeType] = []
        self.names: dict[tuple[ModuleType | type, str], Any] = {}
        """What the user's modules and classes hold under the names that were reached."""

    def of_module(self, module: ModuleType) -> Iterator[Any]:
        self.modules.add(module.__name__)
        if is_installed(module.__name__):
            yield from (module.__name__, stamp(module.__name__))

    def of_class(self, cls: type) -> Iterator[Any]:
        self.modules.add(cls.__module__)
        if not cls.__flags__ & _HEAP_TYPE or _is_exported(cls):
            yield from (cls.__module__, cls.__qualname__, stamp(cls.__module__))
            return
        yield from (cls.__qualname__, cls.__bases__)
        for name, member in vars(cls).items():
            if not name.startswith(("__", "_abc_")):
                self.names[cls, name] = member
            elif name not in FIELDS and not _is_written(member, cls):
                continue
            yield name, member

    def of_function(self, function: FunctionType) -> Iterator[Any]:
        if _is_exported(function):
            self.modules.add(function.__module__)
            yield from (function.__module__, function.__qualname__, stamp(function.__module__))
            return
        yield from super().of_function(function)
        home = function.__globals__
        module = sys.modules.get(home.get("__name__", ""))
        module = module if getattr(module, "__dict__", None) is home else None
        if module is not None and is_installed(module.__name__):
            yield module
            return
        used = list(_instructions(function.__code__))
        names = dict.fromkeys(step.argval for step in used if step.opcode in dis.hasname)
        self.modules.add(home.get("__name__") or "__main__")
        self.code.append(function.__code__)
        own = [step.argval for step in used if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        reached = [*enclosed(function), *self._imported(function), module]
        reached += self._look_up(own, home, module)
        # The list grows, so that `helpers.tuning.SCALE` leads all the way to its value.
        for value in reached:
            yield value
            if (
                isinstance(value, ModuleType)
                and value is not module
                and not is_installed(value.__name__)
            ):
                found = self._look_up(names, vars(value), value)
                reached += [new for new in found if all(new is not old for old in reached)]

    def _look_up(
        self, names: Iterable[str], space: dict[str, Any], module: ModuleType | None
    ) -> list[Any]:
        found = {name: space[name] for name in names if name in space}
        if module is not None:
            self.names.update(((module, name), value) for name, value in found.items())
        return list(found.values())

    def _imported(self, function: FunctionType) -> Iterator[ModuleType]:
        """The user's modules that it imports as it runs. They are loaded now, to be looked into."""
        try:
            text = inspect.getsource(function.__code__)
        except OSError:
            return
        for name in imports(textwrap.dedent(text), function.__globals__.get("__package__") or ""):
            if is_own(name):
                self.modules.add(name)
                with in_time(name), suppress(Exception, SystemExit):
                    import_module(name)
                yield from filter(None, map(sys.modules.get, (name.partition(".")[0], name)))


def _is_exported(thing: Any) -> bool:
    """Whether it is a library's, under its own name. Code from `exec` may claim any module."""
    found: Any = sys.modules.get(thing.__module__)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing and is_installed(thing.__module__)


def _is_written(member: Any, cls: type) -> bool:
    """Whether it is a method that someone wrote, and not one that a class's fields generate."""
    if not isinstance(member, FunctionType | staticmethod | classmethod):
        return False
    code = getattr(inspect.unwrap(member), "__code__", None)  # type: ignore[arg-type]
    if code is None or code.co_filename.startswith("<attrs"):
        return False
    return code.co_filename != "<string>" or not (
        dataclasses.is_dataclass(cls) or issubclass(cls, tuple)
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield from _instructions(part)
