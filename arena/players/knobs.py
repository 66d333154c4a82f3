"""An attack's declared parameters, which searches, strategies and checks vary."""

import math
from collections.abc import Iterator
from typing import Any

import attrs

from arena.players.contracts import Adversary

# A positive range that spans this factor is searched on a log scale.
LOG_SPAN = 20


@attrs.frozen
class Knob:
    """A parameter with a declared range. `path` leads to it through any nested attacks."""

    path: tuple[str, ...]
    low: float
    high: float
    value: float | None

    def at(self, position: float) -> float:
        """The value that lies this far through the range."""
        position = min(max(position, 0), 1)
        if self._logarithmic:
            value = self.low * (self.high / self.low) ** position
        else:
            value = self.low + (self.high - self.low) * position
        # Three digits are plenty, and make a name that can be read.
        value = round(value) if self._whole else float(f"{value:.3g}")
        return min(max(value, self.low), self.high)

    def moved(self, step: float) -> float:
        """One that is unset starts from the middle. A whole number moves by at least 1."""
        if self.value is None:
            return self.at(0.5 + step)
        value = min(max(self.value, self.low), self.high)
        if self._logarithmic:
            position = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            position = (value - self.low) / (self.high - self.low)
        moved = self.at(position + step)
        if self._whole and moved == value:
            return min(max(moved + (1 if step > 0 else -1), self.low), self.high)
        return moved

    @property
    def stride(self) -> float:
        """A large step: a factor of three, or most of a plain range."""
        return min(math.log(3) / math.log(self.high / self.low), 0.6) if self._logarithmic else 0.6

    @property
    def _logarithmic(self) -> bool:
        return self.low > 0 and self.high >= LOG_SPAN * self.low

    @property
    def _whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)


def knobs(attack: Adversary, path: tuple[str, ...] = ()) -> Iterator[Knob]:
    for field in getattr(type(attack), "__attrs_attrs__", ()):
        value = getattr(attack, field.name)
        if isinstance(value, Adversary):
            yield from knobs(value, (*path, field.name))
        elif (limits := field.metadata.get("range")) and limits[0] < limits[1]:
            yield Knob((*path, field.name), limits[0], limits[1], value)


def with_value(attack: Any, path: tuple[str, ...], value: Any) -> Any:
    name, *rest = path
    if rest:
        value = with_value(getattr(attack, name), tuple(rest), value)
    return attrs.evolve(attack, **{attrs.fields_dict(type(attack))[name].alias or name: value})
