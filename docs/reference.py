"""Writes reference.md from the code: python docs/reference.py"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import attrs

from arena.players.registry import find_class, installed, literal

MODULES = ("arena", "arena.testing", "adversaries.parts", "learners", "learners.filters")
PLAYERS = {"adversary": "adversaries", "learner": "learners"}


def page():
    players = {
        role: {
            name: find_class(role, name)
            for name, [where] in installed(role).items()
            if where.startswith(f"{package}.")
        }
        for role, package in PLAYERS.items()
    }
    named = {cls for classes in players.values() for cls in classes.values()}
    parts = ["# Reference", "`python docs/reference.py` writes this page from the code."]
    for module in map(import_module, MODULES):
        parts.append(f"## {module.__name__}")
        for name in sorted(module.__all__, key=str.lower):
            if (thing := getattr(module, name)) not in named:
                parts += entry(name, thing)
    for role, package in PLAYERS.items():
        parts.append(f"## Built-in {package}")
        for name, cls in players[role].items():
            parts += [f"### {name}", f"`{package}.{cls.__name__}`", doc(cls), *settings(cls)]
    return "\n\n".join(filter(None, parts)) + "\n"


def entry(name, thing):
    yield f"### {name}"
    if not isinstance(thing, type):
        yield from (f"`{name}{signature(thing)}`", doc(thing))
        return
    if "__init__" in vars(thing) and not getattr(thing, "_is_protocol", False):
        yield f"`{name}{signature(thing)}`" if is_made_by_users(thing) else fields(thing)
    yield doc(thing)
    yield "\n".join(members(thing))


def is_made_by_users(cls):
    """The engine's results take keywords alone, and are read but never made."""
    return cls.__name__ not in ("Fit", "Game", "Record", "Stress", "View")


def fields(cls):
    names = [f"`{field.name}`" for field in attrs.fields(cls) if not field.name.startswith("_")]
    return f"Attributes: {', '.join(names)}."


def members(cls):
    for name, member in vars(cls).items():
        member = getattr(member, "func", member) if hasattr(member, "attrname") else member
        function = getattr(member, "__func__", member)
        if name.startswith(("_", "set_")):
            continue
        if isinstance(member, property) or member is not vars(cls)[name]:
            yield f"- `{name}`{summary(member)}"
        elif inspect.isfunction(function):
            yield f"- `{name}{signature(function)}`{summary(function)}"


def summary(member):
    return f": {' '.join(doc(member).split())}" if doc(member) else ""


def doc(thing):
    return inspect.cleandoc(thing.__doc__ or "")


def signature(thing):
    shown = [
        p.replace(
            annotation=p.empty, default=p.empty if p.default is p.empty else Default(p.default)
        )
        for p in inspect.signature(thing).parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(shown))


@attrs.frozen(repr=False)
class Default:
    value: object

    def __repr__(self):
        text = literal(self.value)
        return "..." if len(text) > 90 or re.search("NOTHING| at 0x", text) else text


def settings(cls):
    rows = []
    for field in attrs.fields(cls):
        low, high = field.metadata.get("range", (None, None))
        span = "" if low is None else f"{low:g} to {high:g}"
        choices = ", ".join(f"`{c!r}`" for c in getattr(field.validator, "choices", ()))
        rows.append(f"| `{field.alias}` | `{Default(field.default)!r}` | {span or choices} |")
    if rows:
        yield "\n".join(["| Parameter | Default | Declared range |", "|---|---|---|", *rows])
    if noises := getattr(cls, "noise_models", None):
        yield f"Noise models: {', '.join(noises)}."


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
