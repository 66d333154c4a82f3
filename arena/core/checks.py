"""Validators whose errors name the parameter, the allowed values and the value given."""

import math
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from arena.core.errors import BadInput, unknown


@attrs.frozen
class Number:
    """An attrs validator for a finite number within bounds."""

    at_least: float = -math.inf
    at_most: float = math.inf
    above: float = -math.inf
    below: float = math.inf
    whole: bool = False
    optional: bool = False

    def __call__(self, instance: object, attribute: "attrs.Attribute[Any]", value: Any) -> None:
        self.check(attribute.name, value)

    def check(self, name: str, value: Any) -> None:
        if value is None and self.optional:
            return
        numeric = type(value) is not bool and isinstance(value, Integral if self.whole else Real)
        if numeric and self.at_least <= value <= self.at_most and self.above < value < self.below:
            return
        bounds = {"at least": self.at_least, "above": self.above}
        bounds |= {"at most": self.at_most, "below": self.below}
        limits = " and ".join(f"{word} {x:g}" for word, x in bounds.items() if math.isfinite(x))
        kind = "a whole number" if self.whole else "a finite number"
        raise BadInput(
            f"{name} must be {kind}{f' that is {limits}' * bool(limits)}; got {value!r}."
        )


class OneOf:
    """An attrs validator for a choice among names."""

    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def __call__(self, instance: object, attribute: "attrs.Attribute[Any]", value: Any) -> None:
        if value not in self.choices:
            raise unknown(attribute.name, value, self.choices)


def boolean(instance: object, attribute: "attrs.Attribute[Any]", value: Any) -> None:
    """An attrs validator that refuses text such as "false", which would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise BadInput(f"{attribute.name} must be True or False; got {value!r}.")
