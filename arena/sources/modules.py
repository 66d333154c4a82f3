"""Which code is the user's own and which is installed, and what that code is."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import blake2b
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType

import attrs
import psutil

from arena.core.loading import OUR_PACKAGES, ROOT, is_ours
from arena.sources.digests import Digests

KNOWN_BY_RELEASE = {
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "pandas": "pandas",
}


@attrs.frozen
class Source:
    """A module's file and its bytes. `folders` are where a package keeps its modules."""

    file: str
    text: bytes
    folders: list[str] | None

    @property
    def compiled(self) -> bool:
        return Path(self.file).suffix not in (".py", "")

    def was_edited_since(self, loaded: Iterable[CodeType]) -> bool:
        """Whether some of this code came from the file, and has since been edited out of it."""
        own = [code for code in loaded if code.co_filename == self.file]
        # pytest and other import hooks change code too, but do not touch its file.
        if not own or (self.text and Path(self.file).stat().st_mtime < _process_start()):
            return False
        try:
            written = [compile(self.text, self.file, "exec", dont_inherit=True)]
        except (SyntaxError, ValueError):
            return True
        for code in written:
            written += [part for part in code.co_consts if isinstance(part, CodeType)]
        digests = Digests()
        return not set(map(digests.of, own)) <= set(map(digests.of, written))


def _process_start() -> float:
    # Less two seconds, for file systems that round their times.
    return float(psutil.Process().create_time()) - 2


def is_installed(name: str) -> bool:
    """Whether a module is Python's, a library's or ours, and so not the user's to edit."""
    top = name.partition(".")[0]
    if is_ours(top) or top in sys.builtin_module_names:
        return True
    file, folders = _place(top)
    return any(map(_in_library, [file] if file else folders or []))


def is_known(name: str) -> bool:
    """Whether a module is ours, Python's or a numerical library's, and so fixed by its release."""
    top = name.partition(".")[0]
    return is_ours(top) or top in KNOWN_BY_RELEASE or top in sys.stdlib_module_names


def is_own(name: str) -> bool:
    """Whether there is such a module, and it is the user's but not the script."""
    return name not in ("", "__main__") and not is_installed(name) and _place(name) != ("", None)


def own_sources(names: Iterable[str]) -> dict[str, Source]:
    """Those of these modules that are the user's own, and of all that they import in turn."""
    found: dict[str, Source] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in found and is_own(name):
            file, folders = _place(name)
            text = Path(file).read_bytes() if file and Path(file).is_file() else b""
            source = found[name] = Source(file, text, folders)
            parent = name.rpartition(".")[0]
            package = parent if folders is None else name
            waiting += [parent, *(() if source.compiled else imports(source.text, package))]
    return found


@lru_cache(maxsize=256)
def imports(text: str | bytes, package: str) -> tuple[str, ...]:
    """The modules that this code may import, in its functions too."""

    def named(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))

    try:
        return tuple(name for node in ast.walk(ast.parse(text)) for name in named(node))
    except SyntaxError:
        return ()


@cache
def stamp(name: str) -> str:
    """What changes with this module's installed package, or with one that the module imports."""
    top, file = name.partition(".")[0], _place(name)[0]
    unknown = file.endswith(".py") and not is_known(top)
    imported = imports(Path(file).read_bytes(), top) if unknown else ()
    tops = sorted({top, *(other.partition(".")[0] for other in imported)})
    return " ".join(map(_package_stamp, tops))


def _package_stamp(top: str) -> str:
    if top in sys.stdlib_module_names:
        return ""
    if top in KNOWN_BY_RELEASE:
        from importlib.metadata import version

        return version(KNOWN_BY_RELEASE[top])
    return _contents("arena" if top in OUR_PACKAGES else top)


@cache
def _contents(top: str) -> str:
    file, folders = ("", [str(ROOT / p) for p in OUR_PACKAGES]) if top == "arena" else _place(top)
    inside = [path for folder in folders or () for path in Path(folder).rglob("*.py")]
    digest = blake2b(digest_size=8)
    for path in sorted(inside) or [Path(file)] * bool(file):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _place(name: str) -> tuple[str, list[str] | None]:
    """A module's file, or "", and a package's folders. Nothing is imported to find them."""
    if (module := sys.modules.get(name)) is not None:
        file, folders = vars(module).get("__file__"), vars(module).get("__path__")
    else:
        parent, _, last = name.rpartition(".")
        # Under its whole name, a namespace package would look for its parent among those loaded.
        spec = PathFinder.find_spec(last, _place(parent)[1] or []) if parent else find_spec(name)
        if spec is None:
            return "", None
        file, folders = spec.origin if spec.has_location else None, spec.submodule_search_locations
    return file or "", None if folders is None else list(folders)


@cache
def _in_library(file: str) -> bool:
    path = Path(file)
    packaged = "site-packages" in path.parts or "dist-packages" in path.parts
    return packaged or path.is_relative_to(sysconfig.get_path("stdlib"))
