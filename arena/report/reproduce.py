"""The command that plays a run again, written from its plan. Nothing that it names is loaded."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import attrs

from arena.core.errors import BadInput
from arena.core.names import parse
from arena.core.text import command_line, option_words
from arena.players.functions import OF_INSTANCE
from arena.players.registry import GROUPS, installed
from arena.records.plans import Plan
from arena.report.outline import Outline, without_eta
from arena.scenarios.scenario import Scenario
from arena.tournaments.suites import SUITES


class OnlyInPython(Exception):
    """A part of the run that no option can name."""


def commands(outline: Outline) -> list[str]:
    """One for each run and family of scenarios, or a comment that says why there is none."""
    by_family = outline.games.by_kind(lambda kind: without_eta(kind.recipes["scenario"]))
    plans = outline.results.current.plans or list(map(Plan.covering, by_family.values()))
    found = []
    for plan in plans:
        families: dict[str, list[dict[str, Any]]] = {}
        for _, recipe in plan.scenarios:
            families.setdefault(without_eta(recipe), []).append(recipe)
        for recipes in families.values():
            try:
                found.append(command_line(_words(plan, recipes)))
            except OnlyInPython as part:
                found.append(f"# No command can name {part}. Run its Python script again.")
    return list(dict.fromkeys(found))


def _words(plan: Plan, recipes: list[dict[str, Any]]) -> Iterator[str]:
    yield from ("arena", "run")
    attacks = tuple(name for name, _ in plan.adversaries)
    suite = [name for name, members in SUITES.items() if members == attacks]
    entries = [(name, None) for name in suite] or plan.adversaries
    for option, players in ("-a", entries), ("-l", plan.learners):
        for name, recipe in players:
            yield from (option, _player(name, recipe))
    for key, value in _settings(recipes[0], plan.directory).items():
        if isinstance(value, dict):
            raise OnlyInPython(f"this {key}")
        yield from option_words(key, value)
    yield from ("--eta", ",".join(str(recipe["eta"]) for recipe in recipes))
    if not isinstance(plan.seeds, range):
        raise OnlyInPython("seeds with gaps between them")
    yield from ["--first-seed", str(plan.seeds[0])] * (plan.seeds[0] != 0)
    yield from ("--seeds", str(len(plan.seeds)))


def _player(name: str, recipe: Any) -> str:
    try:
        head = parse(name)[0]
        # A function that was passed as an object has a name that looks like an installed one.
        function = isinstance(recipe, dict) and str(recipe.get("class")).endswith(OF_INSTANCE)
        findable = not function or ":" in head or any(head in installed(role) for role in GROUPS)
        if findable and re.fullmatch(r"[a-z][\w-]*|.+:[\w.]+", head):
            return name
    except BadInput:
        pass
    raise OnlyInPython(f"the player {name!r}")


def _settings(recipe: dict[str, Any], directory: str) -> dict[str, Any]:
    defaults = {field.name: field.default for field in attrs.fields(Scenario)}
    settings = {key: value for key, value in recipe.items() if value != defaults.get(key)}
    settings.pop("eta", None)
    match table := recipe["distribution"]:
        case {"source": dict(source)} if not table.get("domain"):
            # Where the files lay on the author's machine is nobody else's business.
            for key in source.keys() & {"data", "test_data"}:
                if directory and PurePath(source[key]).is_relative_to(directory):
                    source = source | {key: str(PurePath(source[key]).relative_to(directory))}
            implied = "distribution", "dim", "samples"
            return source | {key: value for key, value in settings.items() if key not in implied}
        case {"model": name}:
            settings["distribution"] = name.removeprefix(directory + os.sep) if directory else name
        case {"table": _}:
            raise OnlyInPython("a table or a domain from memory")
    return settings
