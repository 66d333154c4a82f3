"""Players and scenarios as JSON from which they can be made again."""

import dataclasses
import inspect
import math
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from arena.core import names
from arena.core.errors import BadInput
from arena.core.halfspace import Halfspace
from arena.core.loading import require_trust
from arena.players.contracts import Adversary, Learner
from arena.players.estimator import Estimator
from arena.scenarios.distributions import Distribution
from arena.scenarios.domain import Domain
from arena.scenarios.table import Table

_OURS = (Adversary, Learner, Distribution, Halfspace, Domain)


def recipe(value: Any) -> Any:
    """JSON for a value. What cannot be written down is marked opaque."""
    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [recipe(item) for item in value]
        case tuple():
            return {"tuple": recipe(list(value))}
        case dict():
            return {"dict": [[recipe(key), recipe(item)] for key, item in value.items()]}
        case np.ndarray():
            return {"array": recipe(value.tolist())}
        case range() | slice():
            return {type(value).__name__: recipe([value.start, value.stop, value.step])}
        case Estimator():
            return recipe(value.estimator)
        case Table():
            facts = {"split": isinstance(value.test, float), "domain": value.domain is not None}
            return {"table": value.digest, "source": value.source} | facts
    cls = type(value)
    if _may_build(cls) and (arguments := _arguments(value)) is not None:
        arguments = {key: recipe(item) for key, item in arguments.items()}
        return {"class": names.reference_to(cls), "arguments": arguments}
    return {"opaque": f"{cls.__module__}.{cls.__qualname__}"}


def named_recipe(name: str) -> Any:
    """A model from a user's file may hold anything, so its recipe is the way back to the file."""
    place = names.place_of(name)
    whole = str(Path(place).resolve()) + name.removeprefix(place) if place.endswith(".py") else name
    return {"model": whole}


def cook(written: Any) -> Any:
    """The value that `recipe` wrote down."""
    match written:
        case list():
            return [cook(item) for item in written]
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(cook(items))
        case {"dict": pairs}:
            return dict(cook(pairs))
        case {"range": limits}:
            return range(*limits)
        case {"slice": limits}:
            return slice(*cook(limits))
        case {"array": items}:
            return np.array(cook(items))
        case {"class": reference, "arguments": arguments}:
            cls = names.load_class(reference)
            if not _may_build(cls):
                raise BadInput(f"{reference} is not a part of a game.")
            if arguments.get("memory") and hasattr(cls, "fit"):
                # A pipeline unpickles what it finds in that folder.
                require_trust(f"what is cached in {arguments['memory']}")
            return names.build(cls, {key: cook(item) for key, item in arguments.items()}, reference)
        case {"model": name}:
            return name
        case {"opaque": kind}:
            raise BadInput(f"It holds a {kind}, which a record cannot describe.")
    return written


def init_fields(instance: Any) -> dict[str, Any]:
    """An attrs object's arguments, defaults included, so that a later default changes no replay."""
    return {f.alias: getattr(instance, f.name) for f in attrs.fields(type(instance)) if f.init}


def _may_build(cls: type) -> bool:
    """A record must not run just any constructor. Parts of players opt in with `replayable`."""
    marks = "__sklearn_tags__", "get_n_splits", "replayable"
    return issubclass(cls, _OURS) or any(hasattr(cls, mark) for mark in marks)


def _arguments(value: Any) -> dict[str, Any] | None:
    parameters = inspect.signature(type(value)).parameters
    if getattr(value, "_sklearn_output_config", None):
        # What set_output chose is not among the parameters.
        return None
    if hasattr(value, "get_params"):
        # Defaults are left out here, since some of them are functions or types.
        defaults = {key: parameter.default for key, parameter in parameters.items()}
        given = value.get_params(deep=False).items()
        return {key: item for key, item in given if item is not defaults.get(key, parameters)}
    if attrs.has(type(value)):
        arguments = init_fields(value)
    elif dataclasses.is_dataclass(value):
        arguments = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    else:
        arguments = getattr(value, "__dict__", {})
    return arguments if arguments.keys() == parameters.keys() else None
