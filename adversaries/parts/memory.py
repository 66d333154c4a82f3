"""What attacks remember in a game: facts, which they all share, and each its own plan."""

from collections.abc import Callable
from typing import Any, TypeVar

import attrs
import numpy as np

from arena import View

T = TypeVar("T")
_FACTS = object()


def remember(memory: dict[Any, Any], key: object, make: Callable[[], T]) -> T:
    if key not in memory:
        memory[key] = make()
    value: T = memory[key]
    return value


def facts(view: View) -> dict[Any, Any]:
    """The part of the memory that holds for any attack, and so is worked out only once."""
    return remember(view.memory, _FACTS, dict)


def fresh_memory(view: View) -> dict[Any, Any]:
    """For an attack that another one runs: the facts, and nobody's plans."""
    return {_FACTS: facts(view)}


def whole_game(view: View, rng: np.random.Generator) -> View:
    """What to plan on: this round if it is the only one, and otherwise a mock of those left."""
    if view.rounds == 1:
        return view
    # The fits go through this view, since a search counts those of the attacks that it runs.
    return attrs.evolve(mock_game(view, rng), memory=view.memory, fit=view.fit)


def mock_game(view: View, rng: np.random.Generator) -> View:
    """The same view every round, so that its sample is copied only once."""
    return remember(facts(view), mock_game, lambda: view.mock(rng))
