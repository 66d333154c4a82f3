"""Running the file or the module that a name leads to, with the user's leave and a time limit."""

import importlib
import importlib.util
import math
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TypeVar

import cloudpickle

from arena.core.errors import BadInput, Untrusted
from arena.core.frames import foreign_frames

T = TypeVar("T")
FILE_MODULE = "arena_plugin_"
PLAYER_PACKAGES = ("adversaries", "learners")
OUR_PACKAGES = ("arena", *PLAYER_PACKAGES)
ROOT = Path(__file__).parents[2]
SECONDS_FOR_LIBRARIES = 10.0
"""Loading may take this much longer than a game, since large libraries are slow to import."""

_plugin_folders: set[str] = set()
_trusted = ContextVar("trusted", default=True)
_seconds = ContextVar("seconds", default=math.inf)


class _OutOfTime(BaseException):
    """No `except Exception` in the plugin catches it."""


def trusting(trusted: bool) -> AbstractContextManager[None]:
    """Without trust, names lead only to installed players, scikit-learn and what is loaded."""
    return _setting(_trusted, trusted)


def require_trust(code: str) -> None:
    if not _trusted.get():
        raise Untrusted(code)


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """The limit on a game, which then holds for loading each plugin too."""
    return _setting(_seconds, seconds + SECONDS_FOR_LIBRARIES)


def load_module(place: str) -> ModuleType:
    """A `package.module`, or a `path/to/file.py`."""
    with in_time(place):
        try:
            return _run_file(Path(place)) if place.endswith(".py") else _import(place)
        except Untrusted:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}{_where(error)}"
            raise BadInput(f"Cannot load {place}: {cause}") from error


@contextmanager
def in_time(what: str) -> Iterator[None]:
    """It takes a timer signal, which only the main thread gets, and never on Windows."""
    seconds = _seconds.get()
    has_timer = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    if seconds > 1e8 or not has_timer or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def interrupt(*frame: object) -> NoReturn:
        raise _OutOfTime

    handler = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    except _OutOfTime as error:
        raise BadInput(
            f"Cannot load {what}: it was still running after {seconds:g} s{_where(error)}. If it "
            "needs that long, raise the time limit."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def is_ours(package: str) -> bool:
    """A user's own `learners.py` has the name of our package, and is not it."""
    spec = package in OUR_PACKAGES and importlib.util.find_spec(package)
    return bool(spec and spec.origin and Path(spec.origin) == ROOT / package / "__init__.py")


def run_source(module: ModuleType, source: bytes, file: str) -> None:
    exec(compile(source, file, "exec"), vars(module))
    if module.__name__.startswith(FILE_MODULE):
        # Processes that a player starts, as with n_jobs, cannot import it by that name.
        cloudpickle.register_pickle_by_value(module)


def _import(module: str) -> ModuleType:
    top = module.partition(".")[0]
    if module not in sys.modules and not _is_harmless(module):
        require_trust(module)
    # The working folder is searched only for a module that is named. Always on the path, it would
    # answer any library's optional import with a stray file.
    installed = [entry for entry in sys.path if entry not in _plugin_folders]
    is_local = top not in sys.modules and PathFinder.find_spec(top, [str(Path.cwd())])
    if is_local and not is_ours(top) and not PathFinder.find_spec(top, installed):
        _search_also(Path.cwd())
    try:
        return importlib.import_module(module)
    except Exception as error:
        for package in PLAYER_PACKAGES if top in PLAYER_PACKAGES else ():
            if (spec := importlib.util.find_spec(package)) and spec.origin and not is_ours(package):
                shadow = f"{spec.origin} shadows halfspace-arena's package {package!r}"
                raise ImportError(f"{shadow}; rename it.") from error
        raise


def _is_harmless(module: str) -> bool:
    """Whether it was installed to be loaded by name. A `__main__` or a test may do anything."""
    top, *rest = module.split(".")
    if top == "sklearn" or is_ours(top):
        return not any(part.startswith(("__", "test", "conftest", "externals")) for part in rest)
    points = (point for group in PLAYER_PACKAGES for point in entry_points(group=f"arena.{group}"))
    return any(point.module == module for point in points)


def _run_file(path: Path) -> ModuleType:
    path = path.resolve()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    source = path.read_bytes()
    # A name of our own, so that a file called learners.py shadows nothing and an edit is seen.
    name = FILE_MODULE + blake2b(bytes(path) + source, digest_size=8).hexdigest()
    if name not in sys.modules:
        require_trust(str(path))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if path.is_relative_to(Path.cwd()):
            # A plugin within a project imports from that project's root.
            _search_also(Path.cwd())
        _search_also(path.parent)
        try:
            run_source(module, source, str(path))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search_also(folder: Path) -> None:
    """After all that is installed, so that it shadows nothing, but before earlier plugins."""
    if (entry := str(folder)) in _plugin_folders or entry not in sys.path:
        earlier = [other for other in sys.path if other in _plugin_folders - {entry}]
        _plugin_folders.add(entry)
        sys.path[:] = [*(p for p in sys.path if p not in _plugin_folders), entry, *earlier]


def _where(error: BaseException) -> str:
    return "".join(
        f" ({Path(f.filename).name}, line {f.lineno})" for f in foreign_frames(error)[-1:]
    )


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
