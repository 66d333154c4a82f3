"""Games as Python source, for messages that say how to play them again."""

import inspect
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from arena.core import names
from arena.core.errors import BadInput, Inapplicable
from arena.core.halfspace import Halfspace
from arena.players.contracts import Adversary, Learner
from arena.players.estimator import Estimator
from arena.players.functions import own_name
from arena.players.registry import changed_fields, installed_name, literal, with_arguments
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table


class Source:
    """Spells values as expressions, and notes what must come before them."""

    def __init__(self, *imports: str) -> None:
        self._imports = {"import arena", *imports}
        self._missing: set[str] = set()

    def program(self, *lines: str) -> str:
        needs = [f"# Define {name} as you did before." for name in sorted(self._missing)]
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*imports, *needs, *lines])

    def player(self, player: Any) -> str:
        """A name where one leads to the same player, since a name needs no import."""
        if isinstance(player, Adversary | Learner) and not isinstance(player, Estimator):
            place = _place(type(player))
            head = installed_name(player) or (place and f"{place}:{own_name(type(player))}")
            if head and (name := _name(head, player)):
                return repr(name)
        return self.of(player)

    def of(self, value: Any) -> str:
        match value:
            case Estimator():
                return self.of(value.estimator)
            case Scenario():
                return self._scenario(value)
            case Halfspace():
                return f"arena.Halfspace({value.weights.tolist()}, {value.bias})"
            case np.ndarray() | np.generic():
                return repr(value.tolist())
            case list():
                return f"[{', '.join(map(self.of, value))}]"
            case tuple():
                return f"({', '.join(map(self.of, value))}{',' * (len(value) == 1)})"
            case dict():
                return f"{{{', '.join(f'{k!r}: {self.of(v)}' for k, v in value.items())}}}"
            case None | bool() | int() | str() | range() | slice():
                return repr(value)
            case float():
                return repr(value) if np.isfinite(value) else f"float('{value}')"
        if isinstance(value, type) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self._imported(value)
        if (arguments := _arguments(value)) is None:
            # A guess at the arguments would play some other game.
            self._missing.add(variable := f"my_{type(value).__name__.lower()}")
            return variable
        return self._call(self._imported(type(value)), arguments)

    def _call(self, head: str, arguments: dict[str, Any]) -> str:
        return f"{head}({', '.join(f'{key}={self.of(item)}' for key, item in arguments.items())})"

    def _imported(self, thing: Any) -> str:
        name, place = str(thing.__name__).strip("<>"), _place(thing)
        if place is None:
            self._missing.add(name)
        elif place.endswith(".py"):
            self._imports.add("import runpy")
            return f"runpy.run_path({place!r})[{name!r}]"
        else:
            self._imports.add(f"from {place} import {name}")
        return name

    def _scenario(self, scenario: Scenario) -> str:
        settings, table = changed_fields(scenario), scenario.source
        if not isinstance(table, Table):
            return self._call("arena.Scenario", settings)
        for decided in ("distribution", "dim", "samples"):
            settings.pop(decided, None)
        if table.source is not None and table.domain is None:
            return self._call("arena.Scenario.from_file", table.source | settings)
        self._imports.add("import attrs")
        self._missing.add("scenario")
        return f"attrs.evolve(scenario, eta={scenario.eta}, noise={scenario.noise!r})"


def replay_program(adversary: Any, learner: Any, scenario: Scenario, seed: int) -> str:
    """What plays this game again. A player may be given by name."""
    source = Source()
    try:
        parts = f"{source.player(adversary)}, {source.player(learner)}, {source.of(scenario)}"
    except Exception:
        # A player can hold anything, such as a cycle, and this must not hide its own failure.
        parts = "adversary, learner, scenario"
    return source.program(f"arena.play({parts}, seed={seed})")


@contextmanager
def noting_replay(adversary: Any, learner: Any, scenario: Scenario, seed: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not isinstance(error, Inapplicable):
            program = replay_program(adversary, learner, scenario, seed)
            error.add_note(f"Replay:\n{textwrap.indent(program, '  ')}")
        raise


def _name(head: str, player: Adversary | Learner) -> str | None:
    """None if a name cannot hold the player's arguments."""
    arguments = _arguments(player)
    if arguments is None or arguments.keys() != changed_fields(player).keys():
        return None
    nested = [value for value in arguments.values() if isinstance(value, Adversary)]
    name = with_arguments(head, player)
    try:
        names.parse(name)
    except BadInput:
        return None
    return name if all(map(installed_name, nested)) else None


def _arguments(value: Any) -> dict[str, Any] | None:
    """Those that made a value, less the defaults, or None if it does not show them all."""
    try:
        parameters = inspect.signature(type(value)).parameters
    except ValueError:
        return None
    arguments = {}
    for key, parameter in parameters.items():
        spellings = [name for name in (key, f"_{key}") if hasattr(value, name)]
        if not spellings:
            return None
        if literal(item := getattr(value, spellings[0])) != literal(parameter.default):
            arguments[key] = item
    return arguments


def _place(thing: Any) -> str | None:
    """The module or the file in which another process finds a class or a function, if any."""
    module = sys.modules.get(getattr(thing, "__module__", ""))
    if module is None or "<" in getattr(thing, "__qualname__", ""):
        return None
    top = sys.modules.get(module.__name__.partition(".")[0])
    if module.__name__ == "builtins" or Path(getattr(top, "__file__", "") or "").stem == "__init__":
        return names.public_module(thing)
    file = Path(getattr(module, "__file__", "") or "")
    if file.suffix != ".py" or not file.is_file():
        return None
    # Loading a script with no guard would run all of it again.
    unguarded = module.__name__ == "__main__" and b"__main__" not in file.read_bytes()
    return None if unguarded else str(file.resolve())
