"""A hash of all that decides how a player plays, so that no old record answers for a new player.

It covers the player's state, the code and the values that its functions can reach, and the text of
the user's files among them. Of a script it covers only those functions, since the rest of a
script is the tournament itself.
"""

import copyreg
import dataclasses
import inspect
import io
import secrets
import sys
import textwrap
from collections.abc import Iterator, Set
from functools import cached_property
from hashlib import blake2b
from types import CodeType, FunctionType, MappingProxyType, MemberDescriptorType, ModuleType
from typing import Any

import attrs
import numpy as np

from arena.core.sources import Source, imports, is_installed, own_sources, stamp
from arena.records.record import package_versions

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_FIELDS = ("__attrs_attrs__", "__dataclass_fields__")
_HEAP_TYPE = 1 << 9
_before_play: dict[str, str] = {}


@attrs.frozen
class Fingerprint:
    """`readable` says whether all the code had a source. `sources` holds the user's files."""

    digest: str
    readable: bool
    sources: dict[str, Source]


def fingerprint(*values: Any) -> Fingerprint:
    walk = _Walk()
    try:
        state = walk.digest(values)
    except Exception:
        # What cannot be looked into equals nothing else.
        state = secrets.token_bytes(8)
    try:
        sources = own_sources(walk.modules)
    except OSError:
        sources, walk.readable = {}, False
    texts = sorted(source.text for source in sources.values())
    digest = _Walk().digest((state, texts, engine_stamp())).hex()
    return Fingerprint(_before_play.get(digest, digest), walk.readable, sources)


def overlook_play(before: Fingerprint, *values: Any) -> None:
    """A cache or a counter that a player fills as it plays does not make it another player."""
    _before_play[fingerprint(*values).digest] = before.digest


def engine_stamp() -> str:
    """This package's code, and the releases of the libraries that it computes with."""
    releases = [f"{name} {n}" for name, n in package_versions().items() if name != "python"]
    return ", ".join([*releases, f"code {stamp('arena')}"])


class _Walk:
    """A pickle would not do: it names functions without their code, and differs between runs."""

    def __init__(self) -> None:
        self.readable = True
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[Any, bytes]] = {}

    def digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return blake2b(ascii(value).encode(), digest_size=8).digest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"a cycle."
            digest = blake2b(type(value).__name__.encode(), digest_size=8)
            if type(value) is np.ndarray and not value.dtype.hasobject:
                digest.update(f"{value.dtype}{value.shape}".encode())
                digest.update(value.ravel().view(np.uint8).data)
            else:
                digest.update(b"".join(map(self.digest, self._parts(value))))
            self._seen[id(value)] = value, digest.digest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif isinstance(value, Set):
            yield from sorted(map(self.digest, value))
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names)
        elif isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            yield (value.__name__, stamp(value.__name__)) if is_installed(value.__name__) else None
        elif isinstance(value, type | FunctionType) and _is_exported(value):
            yield from (value.__module__, value.__qualname__, stamp(value.__module__))
        elif isinstance(value, type):
            yield from self._of_class(value)
        elif isinstance(value, FunctionType):
            yield from self._of_function(value)
        elif isinstance(value, property | cached_property):
            yield value.fget if isinstance(value, property) else value.func
        elif callable(inspect.getattr_static(value, "__wrapped__", None)) or isinstance(
            value, staticmethod | classmethod
        ):
            yield value.__wrapped__
        elif not _is_stateless(value):
            reduce = copyreg.dispatch_table.get(type(value))
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
            yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)

    def _of_class(self, cls: type) -> Iterator[Any]:
        self.modules.add(cls.__module__)
        yield from (cls.__qualname__, cls.__bases__)
        for name, member in vars(cls).items():
            if not name.startswith(("__", "_abc_")) or name in _FIELDS or _is_written(member, cls):
                yield name, member

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        home = function.__globals__
        module = sys.modules.get(home.get("__name__", ""))
        reached = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
        names = sorted(_names(function.__code__))
        if module is not None and vars(module) is home and is_installed(module.__name__):
            yield module
        else:
            self.modules.add(home.get("__name__", ""))
            yield self._source(function)
            reached += [home[name] for name in names if name in home]
        # The list grows, so that `helpers.tuning.SCALE` leads all the way to its value.
        for value in reached:
            yield value
            if isinstance(value, ModuleType) and not is_installed(value.__name__):
                members = [vars(value)[name] for name in names if name in vars(value)]
                reached += [m for m in members if not any(m is other for other in reached)]

    def _source(self, function: FunctionType) -> str | None:
        try:
            text = inspect.getsource(function.__code__)
        except OSError:
            self.readable = False
            return None
        self.modules.update(imports(textwrap.dedent(text), ""))
        return text


def _is_exported(thing: Any) -> bool:
    """Whether it is a library's, under its own name. Code from `exec` may claim any module."""
    found: Any = sys.modules.get(thing.__module__)
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    built_in = isinstance(thing, type) and not thing.__flags__ & _HEAP_TYPE
    return built_in or (found is thing and is_installed(thing.__module__))


def _is_written(member: Any, cls: type) -> bool:
    """Whether it is a method that someone wrote, and not one of those that attrs generates."""
    if not isinstance(member, FunctionType):
        return False
    file = inspect.unwrap(member).__code__.co_filename
    return not (file.startswith("<attrs") or (file == "<string>" and dataclasses.is_dataclass(cls)))


def _is_stateless(value: Any) -> bool:
    """Locks, open files and slots cannot be pickled, and have no say in a game."""
    return (
        isinstance(value, io.IOBase | MemberDescriptorType) or type(value).__module__ == "_thread"
    )


def _is_filled(cell: Any) -> bool:
    return bool(cell != type(cell)())


def _names(code: CodeType) -> set[str]:
    inner = (_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)
