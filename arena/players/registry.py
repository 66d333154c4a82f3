"""From names to players and back. Built-in players are found as anyone's are: by entry point."""

import inspect
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

import attrs

from arena.core import names
from arena.core.errors import BadInput, unknown
from arena.players.contracts import Adversary, Learner
from arena.players.estimator import Estimator

Role = Literal["adversary", "learner"]
_GROUPS: dict[Role, str] = {"adversary": "arena.adversaries", "learner": "arena.learners"}
_EXPECTED = {
    "adversary": "an arena.Adversary",
    "learner": "an arena.Learner or a scikit-learn classifier",
}


@cache
def installed(role: Role) -> dict[str, list[str]]:
    """Each installed name, with the classes that claim it. Nothing is imported."""
    found: dict[str, list[str]] = {}
    for point in sorted(entry_points(group=_GROUPS[role]), key=lambda point: point.name):
        found.setdefault(point.name, []).append(point.value)
    return found


def find_class(role: Role, head: str) -> type:
    if ":" in head:
        return names.load_class(head)
    if head.endswith(".py"):
        raise BadInput(f"Name the class or the model in the file too: {head}:ClassName.")
    claims = installed(role).get(head)
    if claims is None:
        raise unknown(role, head, installed(role))
    if len(set(claims)) > 1:
        raise BadInput(f"The {role} name {head!r} is claimed by both {' and '.join(claims)}.")
    return names.load_class(claims[0])


def as_adversary(given: Any) -> Adversary:
    player: Adversary = _instance("adversary", given)
    return player


def as_learner(given: Any) -> Learner:
    player = _instance("learner", given)
    return player if isinstance(player, Learner) else Estimator(player)


def names_a_model(name: str) -> bool:
    """Whether the name leads to a variable or a function, as `model.py:pipeline` does."""
    head = names.parse(name)[0]
    return ":" in head and not isinstance(names.load(head), type)


def _model(role: Role, name: str) -> Any:
    head, arguments = names.parse(name)
    found = names.load(head)
    # A file has run already, whereas a name must not call just any function of a library.
    if inspect.isfunction(found) and ".py:" in head:
        found = names.build(found, arguments, head)
    elif arguments:
        raise BadInput(f"{head} is not a class, and takes no arguments.")
    if not _plays(role, type(found)):
        raise BadInput(f"{head} is not {_EXPECTED[role]}.")
    return found


def _instance(role: Role, given: Any) -> Any:
    if isinstance(given, str):
        if names_a_model(given):
            return _model(role, given)
        head, arguments = names.parse(given)
        cls = find_class(role, head)
        # Checked before it is called, since a name must not run just any constructor.
        if not _plays(role, cls):
            raise BadInput(f"{head} is not {_EXPECTED[role]}.")
        return names.build(cls, arguments, head)
    if isinstance(given, type) and _plays(role, given):
        raise BadInput(f"Pass an instance, {given.__name__}(), and not the class.")
    if not _plays(role, type(given)):
        raise BadInput(f"The {role} must be a name or {_EXPECTED[role]}; got {given!r}.")
    return given


def _plays(role: Role, cls: type) -> bool:
    if role == "adversary":
        return issubclass(cls, Adversary)
    return issubclass(cls, Learner) or hasattr(cls, "__sklearn_tags__")


def name_of(player: Adversary | Learner) -> str:
    """A short name, with the parameters that are not at their defaults."""
    if isinstance(player, Estimator):
        steps = getattr(player.estimator, "steps", [("", player.estimator)])
        return " > ".join(" ".join(repr(step).split()) for _, step in steps)
    cls = type(player)
    claims = installed("adversary" if isinstance(player, Adversary) else "learner")
    claim = f"{cls.__module__}:{cls.__qualname__}"
    head = next((name for name in claims if claim in claims[name]), cls.__name__)
    changed = [
        f"{field.alias}={literal(getattr(player, field.name))}"
        for field in getattr(cls, "__attrs_attrs__", ())
        if field.init and field.repr and not isinstance(field.default, attrs.Factory)  # type: ignore[arg-type]
        if literal(getattr(player, field.name)) != literal(field.default)
    ]
    return f"{head}({', '.join(changed)})" if changed else head


def literal(value: Any) -> str:
    if isinstance(value, Adversary):
        return repr(name_of(value))
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    scalar = getattr(value, "shape", None) == ()
    return " ".join(repr(value.item() if scalar else value).split())
