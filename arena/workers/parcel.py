"""A job, packed with all that another process needs to do it the same way.

A script's or a notebook's code goes by value. The user's other modules go as text and run again,
and then get any values that they have been given since they first ran. One that was edited and not
reloaded goes by value, since its text is no longer what this process would play.
"""

import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import attrs
import cloudpickle

from arena.core.errors import BadInput, listing
from arena.core.loading import run_source
from arena.sources.digests import Digests
from arena.sources.fingerprints import Fingerprint
from arena.sources.modules import Source
from arena.workers.watch import Job

Binding = tuple[bytes, str, bytes, bytes]
"""A pickle of a module or a class, a name in it, and the digest and the pickle of its value."""


@attrs.frozen(eq=False, repr=False)
class Parcel:
    job: bytes
    stale_modules: bytes
    sources: Mapping[str, Source]
    bindings: list[Binding]
    filters: list[tuple[Any, ...]]
    directory: Path

    @classmethod
    def of(cls, job: Job, fingerprints: Sequence[Fingerprint]) -> Self:
        sources = {name: source for found in fingerprints for name, source in found.sources.items()}
        names = {place: value for found in fingerprints for place, value in found.names.items()}
        # A module that is still running would start this tournament again.
        frames = (frame for frame, _ in traceback.walk_stack(None))
        scripts = {f.f_globals.get("__name__") for f in frames if f.f_code.co_name == "<module>"}
        stale = {name for found in fingerprints for name in found.stale} - scripts
        by_text = sources.keys() - scripts - stale
        filters = [
            (action, message, (kind.__module__, kind.__name__), module, line)
            for action, message, kind, module, line in warnings.filters
            if isinstance(kind, type)
        ]
        with _pickling({name: name not in by_text for name in sources if name in sys.modules}):
            try:
                modules = {name: sys.modules[name] for name in stale & sys.modules.keys()}
                pickled = cloudpickle.dumps(job), cloudpickle.dumps(modules)
            except Exception as error:
                advice = f"Reload {listing(stale)}, which has been edited since it was imported"
                raise BadInput(
                    f"A player or a distribution cannot be sent to a worker: {error}. "
                    f"{advice if stale else 'Move it to a module of its own'}, or play in one "
                    "process with no time limit."
                ) from error
            return cls(*pickled, sources, list(_bindings(names, by_text)), filters, Path.cwd())

    def open(self) -> Job:
        # Another machine may have no such folder.
        with suppress(OSError):
            os.chdir(self.directory)
        sys.meta_path.insert(0, Importer(self.sources))
        sys.modules.update(pickle.loads(self.stale_modules))
        job: Job = pickle.loads(self.job)
        for place, name, digest, value in self.bindings:
            holder = pickle.loads(place)
            if name not in vars(holder) or Digests().of(vars(holder)[name]) != digest:
                setattr(holder, name, pickle.loads(value))
        # A library that the job has not loaded is not worth loading for the sake of its warnings.
        filters = [
            (action, message, kind, module, line)
            for action, message, (home, name), module, line in self.filters
            if (kind := getattr(sys.modules.get(home), name, None))
        ]
        warnings.resetwarnings()
        warnings.filters.extend(filters)  # type: ignore[attr-defined]
        return job


@attrs.frozen
class Importer:
    """Imports these modules from their text as it was when the run began."""

    sources: Mapping[str, Source]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (source := self.sources.get(name)) is None or source.compiled:
            return None
        spec = ModuleSpec(name, self, origin=source.file)  # type: ignore[arg-type]
        spec.submodule_search_locations, spec.has_location = source.folders, bool(source.file)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        run_source(module, source.text, source.file)


def _bindings(names: Mapping[tuple[Any, str], Any], modules: set[str]) -> Iterator[Binding]:
    for (holder, name), value in names.items():
        is_class = isinstance(holder, type)
        home = holder.__module__ if is_class else holder.__name__
        if home in modules and not (is_class and "<locals>" in holder.__qualname__):
            # What cannot be pickled, such as a lock, is left as the module makes it.
            with suppress(Exception):
                yield cloudpickle.dumps(holder), name, Digests().of(value), cloudpickle.dumps(value)


@contextmanager
def _pickling(by_value: Mapping[str, bool]) -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    changed = {name: wanted for name, wanted in by_value.items() if (name in registered) != wanted}
    switch = cloudpickle.unregister_pickle_by_value, cloudpickle.register_pickle_by_value
    for name, wanted in changed.items():
        switch[wanted](sys.modules[name])
    try:
        yield
    finally:
        for name, wanted in changed.items():
            switch[not wanted](sys.modules[name])
