"""Hashes of live objects, equal from one process to the next.

A pickle would not do: it names a function without its code, and differs between runs.
"""

import copyreg
import io
from collections.abc import Iterator, Set
from functools import cached_property
from hashlib import blake2b
from types import (
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any
from weakref import WeakKeyDictionary

_ATOMS = (type(None), bool, int, float, complex, str)


class Digests:
    """Of a value and what it holds. Classes and modules count by name, functions by their code."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[Any, bytes]] = {}

    def of(self, value: Any) -> bytes:
        if type(value) is bytes:
            return blake2b(value, digest_size=8, person=b"bytes").digest()
        if type(value) in _ATOMS:
            return blake2b(ascii(value).encode(), digest_size=8).digest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"a cycle."
            parts = b"".join(map(self.of, (type(value).__name__, *self._parts(value))))
            self._seen[id(value)] = value, blake2b(parts, digest_size=8).digest()
        return self._seen[id(value)][1]

    def of_module(self, module: ModuleType) -> Iterator[Any]:
        yield module.__name__

    def of_class(self, cls: type) -> Iterator[Any]:
        yield cls.__qualname__

    def of_function(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield from (vars(function), enclosed(function))

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif isinstance(value, Set):
            yield from sorted(map(self.of, value))
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names)
        elif isinstance(value, ModuleType):
            yield from self.of_module(value)
        elif isinstance(value, type):
            yield from self.of_class(value)
        elif isinstance(value, FunctionType):
            yield from self.of_function(value)
        elif isinstance(value, property):
            yield from (value.fget, value.fset, value.fdel)
        elif isinstance(value, cached_property):
            yield value.func
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        elif type(value).__module__.startswith("scipy.stats") and hasattr(value, "_random_state"):
            # That is numpy's global generator. Searches and scenarios pass their own.
            yield from (type(value), value.__getstate__() | {"_random_state": None})
        elif not _has_no_say(value):
            reduce = copyreg.dispatch_table.get(type(value))
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
            if isinstance(recipe, str):
                # It goes by its name, as a function under `functools.cache` does.
                recipe = recipe, getattr(value, "__wrapped__", None)
            yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)


def enclosed(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]


def _has_no_say(value: Any) -> bool:
    """Open files, slots, caches and locks, none of which can be pickled."""
    kinds = io.IOBase, MemberDescriptorType, WeakKeyDictionary
    return isinstance(value, kinds) or type(value).__module__ == "_thread"
