"""A job, packed with all that another process needs to do it the same way."""

import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self

import attrs
import cloudpickle

from arena.core.errors import BadInput
from arena.core.sources import Source
from arena.workers.watch import Job


@attrs.frozen(eq=False)
class Parcel:
    """`sources` are the user's own modules, which a worker may lack or find edited."""

    pickled: bytes = attrs.field(repr=False)
    sources: Mapping[str, Source] = attrs.field(repr=False)
    filters: list[tuple[Any, ...]] = attrs.field(repr=False)

    @classmethod
    def of(cls, job: Job, sources: Mapping[str, Source]) -> Self:
        filters = [
            (action, message, (kind.__module__, kind.__name__), module, line)
            for action, message, kind, module, line in warnings.filters
            if isinstance(kind, type)
        ]
        loose = [name for name in sources if "." not in name and sources[name].folders is None]
        modules = [sys.modules[name] for name in loose if name in sys.modules]
        # By value a module keeps the state that it has now. One that holds a lock or an open file
        # cannot go that way, and runs again in the worker.
        for by_value in (True, False):
            try:
                with _pickling(modules, by_value):
                    return cls(cloudpickle.dumps(job), sources, filters)
            except Exception as error:
                cause = error
        raise BadInput(
            f"A player or a distribution cannot be sent to a worker: {cause}. Make that object "
            "where it is used, or play in one process with no time limit."
        ) from cause

    def open(self) -> Job:
        sys.meta_path.insert(0, Importer(self.sources))
        job: Job = pickle.loads(self.pickled)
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
    """Imports these modules from their sources as they were when the run began."""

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
        exec(compile(source.text, source.file, "exec"), vars(module))


@contextmanager
def _pickling(modules: list[ModuleType], by_value: bool) -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    changed = [module for module in modules if (module.__name__ in registered) != by_value]
    switch = cloudpickle.unregister_pickle_by_value, cloudpickle.register_pickle_by_value
    for module in changed:
        switch[by_value](module)
    try:
        yield
    finally:
        for module in changed:
            switch[not by_value](module)
