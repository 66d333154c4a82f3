"""From names to players and back. Built-in players are found as anyone's are: by entry point."""

import inspect
import re
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

import attrs

from arena.core import names
from arena.core.errors import BadInput, unknown
from arena.players.contracts import Adversary, Learner
from arena.players.estimator import Estimator
from arena.players.functions import DECLARATION, FunctionPlayer, own_name

Role = Literal["adversary", "learner"]
GROUPS: dict[Role, str] = {"adversary": "arena.adversaries", "learner": "arena.learners"}
_EXPECTED = {
    "adversary": "an arena.Adversary",
    "learner": "an arena.Learner or a scikit-learn classifier",
}


@cache
def installed(role: Role) -> dict[str, list[str]]:
    """Each installed name, with the classes that claim it. Nothing is imported."""
    found: dict[str, list[str]] = {}
    for point in sorted(entry_points(group=GROUPS[role]), key=lambda point: point.name):
        found.setdefault(point.name, []).append(point.value)
    return found


def find_class(role: Role, head: str) -> type:
    """The class of player behind a name. A name must not run just any constructor."""
    if head.endswith(".py"):
        raise BadInput(f"Name the class or the model in the file too: {head}:ClassName.")
    found = names.load(head if ":" in head else _claim(role, head))
    cls = type(found) if isinstance(found, FunctionPlayer) else found
    if not isinstance(cls, type) or not _plays(role, cls):
        raise _no_player(role, head, found)
    _check_declared(cls)
    return cls


def _claim(role: Role, name: str) -> str:
    claims = installed(role).get(name)
    if claims is None:
        raise unknown(role, name, installed(role))
    if len(set(claims)) > 1:
        points = entry_points(group=GROUPS[role], name=name)
        rivals = sorted(f"{p.value} (from {p.dist.name if p.dist else '?'})" for p in points)
        raise BadInput(
            f"The {role} name {name!r} is claimed by both {' and '.join(rivals)}. "
            "Uninstall one, or use the longer name."
        )
    return claims[0]


def _no_player(role: Role, head: str, found: object) -> BadInput:
    hint = f" Decorate a function with @arena.{role}." * inspect.isfunction(found)
    return BadInput(f"{head} is not {_EXPECTED[role]}.{hint}")


def _check_declared(cls: type) -> None:
    """Without attrs a parameter stays a bare declaration, which fails far from its cause."""
    for name, value in vars(cls).items():
        if type(value) is DECLARATION:
            raise BadInput(f"{cls.__name__} declares {name}, so it needs @attrs.frozen above it.")


def as_adversary(given: Any) -> Adversary:
    player: Adversary = _instance("adversary", given)
    return player


def as_learner(given: Any) -> Learner:
    player = _instance("learner", given)
    return player if isinstance(player, Learner) else Estimator(player)


def names_a_model(name: str) -> bool:
    """Whether the name leads to a variable or a function, as `model.py:pipeline` does."""
    head = names.parse(name)[0]
    return ":" in head and not isinstance(names.load(head), type | FunctionPlayer)


def _model(role: Role, name: str) -> Any:
    head, arguments = names.parse(name)
    found = names.load(head)
    # A file has run already, whereas a name must not call just any function of a library.
    if inspect.isfunction(found) and ".py:" in head:
        if "rng" in inspect.signature(found).parameters:
            raise _no_player(role, head, found)
        found = names.build(found, arguments, head)
    elif arguments:
        raise BadInput(f"{head} is not a class, and takes no arguments.")
    if not _plays(role, type(found)):
        raise _no_player(role, head, found)
    return found


def _instance(role: Role, given: Any) -> Any:
    if isinstance(given, str):
        if names_a_model(given):
            return _model(role, given)
        head, arguments = names.parse(given)
        return names.build(find_class(role, head), arguments, head)
    if isinstance(given, type) and _plays(role, given):
        raise BadInput(f"Pass an instance, {given.__name__}(), and not the class.")
    if inspect.isfunction(given):
        raise _no_player(role, given.__name__, given)
    if not _plays(role, type(given)):
        raise BadInput(f"The {role} must be a name or {_EXPECTED[role]}; got {given!r}.")
    _check_declared(type(given))
    return given


def _plays(role: Role, cls: type) -> bool:
    if role == "adversary":
        return issubclass(cls, Adversary)
    return issubclass(cls, Learner) or hasattr(cls, "__sklearn_tags__")


def name_of(player: Adversary | Learner) -> str:
    """A short name, with the parameters that are not at their defaults."""
    if isinstance(player, Estimator):
        steps = getattr(player.estimator, "steps", [("", player.estimator)])
        return " > ".join(_shown(step) for _, step in steps)
    return with_arguments(installed_name(player) or type(player).__name__, player)


def installed_name(player: Adversary | Learner) -> str | None:
    claims = installed("adversary" if isinstance(player, Adversary) else "learner")
    claim = f"{type(player).__module__}:{own_name(type(player))}"
    return next((name for name in claims if set(claims[name]) == {claim}), None)


def with_arguments(head: str, player: Adversary | Learner) -> str:
    changed = [f"{key}={literal(value)}" for key, value in changed_fields(player).items()]
    return f"{head}({', '.join(changed)})" if changed else head


def changed_fields(instance: Any) -> dict[str, Any]:
    """The arguments of an attrs object that are not at their defaults."""
    return {
        field.alias: getattr(instance, field.name)
        for field in getattr(type(instance), "__attrs_attrs__", ())
        if field.init and field.repr and not isinstance(field.default, attrs.Factory)  # type: ignore[arg-type]
        if literal(getattr(instance, field.name)) != literal(field.default)
    }


def roles_of(given: Any) -> list[Role]:
    """What a player or a name is. An installed name may be that of one player of each kind."""
    if not isinstance(given, str):
        cls = given if isinstance(given, type) else type(given)
        return ["adversary" if issubclass(cls, Adversary) else "learner"]
    head = names.parse(given)[0]
    if ":" in head:
        found = names.load(head)
        takes = inspect.signature(found).parameters if inspect.isfunction(found) else ()
        return (
            ["adversary"]
            if "view" in takes
            else roles_of(None if isinstance(found, str) else found)
        )
    roles = [role for role in GROUPS if head in installed(role)]
    if not roles and not head.endswith(".py"):
        raise unknown("player", head, [name for role in GROUPS for name in installed(role)])
    return roles or ["learner"]


def literal(value: Any) -> str:
    if isinstance(value, Adversary):
        return repr(name_of(value))
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    scalar = getattr(value, "shape", None) == ()
    return _shown(value.item() if scalar else value)


def _shown(value: Any) -> str:
    """On one line, and without addresses, which would give a player a new name in each run."""
    text = " ".join(repr(value).split())
    return text if isinstance(value, str) else re.sub(r" at 0x[0-9A-Fa-f]+(?=>|$)", "", text)
