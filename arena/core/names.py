"""Names such as `mean-pull(reach=3)` and `my_attack.py:Shove`, and the classes behind them."""

import ast
import inspect
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from arena.core.errors import BadInput, Untrusted, unknown
from arena.core.loading import FILE_MODULE, in_time, load_module

T = TypeVar("T")


def parse(name: str) -> tuple[str, dict[str, Any]]:
    """Split `head(key=literal, ...)`. Nothing is evaluated as code."""
    # The arguments start after any file name, whose folders may have brackets of their own.
    match = re.fullmatch(r"((?:[^=]*\.py:)?[^(]*)(\(.*)?", name.strip(), flags=re.DOTALL)
    assert match is not None
    head, arguments = match[1].strip(), match[2] or "()"
    try:
        match ast.parse("f" + arguments, mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=keywords):
                values = {word.arg: ast.literal_eval(word.value) for word in keywords if word.arg}
                if len(values) == len(keywords):
                    return head, values
    except (SyntaxError, ValueError, TypeError):
        pass
    raise BadInput(
        f"Cannot read {name!r}. Write each argument once, as key=value with a Python literal: "
        """mean-pull(reach=3) or kls-uniform(constants="paper")."""
    )


def place_of(name: str) -> str:
    """The file or the module that a name leads to, or "" for a plain name."""
    return parse(name)[0].rpartition(":")[0].strip()


def build(cls: Callable[..., T], arguments: dict[str, Any], label: str) -> T:
    parameters = inspect.signature(cls).parameters
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for key in arguments:
            if key not in parameters:
                raise unknown(f"{label} parameter", key, parameters)
    with in_time(label):
        try:
            return cls(**arguments)
        except Untrusted:
            raise
        except Exception as error:
            raise BadInput(f"Cannot make {label}: {error}") from error


def load(reference: str) -> Any:
    """Whatever stands at `package.module:name` or `path/to/file.py:name`."""
    place, _, qualname = (part.strip() for part in reference.rpartition(":"))
    if not place:
        raise BadInput(f"{reference} names no class: write it as {reference}:ClassName.")
    found: Any = load_module(place)
    for part in qualname.split("."):
        if not hasattr(found, part):
            members = getattr(found, "__dict__", {}).items()
            known = [key for key, value in members if callable(value) or hasattr(value, "fit")]
            raise unknown(f"class or model in {place} named", part, known)
        found = getattr(found, part)
    return found


def load_class(reference: str) -> type:
    found = load(reference)
    if not isinstance(found, type):
        raise BadInput(f"{reference} is not a class.")
    return found


def reference_to(cls: type) -> str:
    """What `load_class` needs to find this class again."""
    in_file = cls.__module__.startswith(FILE_MODULE)
    place = sys.modules[cls.__module__].__file__ if in_file else public_module(cls)
    return f"{place}:{cls.__qualname__}"


def public_module(thing: Any) -> str:
    """A private module may move between releases; the package that exports a name stays."""
    public: str = thing.__module__.partition("._")[0]
    exported = getattr(sys.modules.get(public), thing.__name__, None) is thing
    return public if exported else str(thing.__module__)
