"""An attack's declared parameters as a point of the unit cube, and steps within it."""

from collections.abc import Iterator

import numpy as np

from arena import Adversary
from arena.core.matrices import Array
from arena.players.knobs import knobs, with_value


def stepped(attack: Adversary, step: Array) -> Adversary:
    """Each knob moved by its entry of `step`, in strides."""
    for knob, size in zip(list(knobs(attack)), step, strict=True):
        if size:
            attack = with_value(attack, knob.path, knob.moved(size * knob.stride))
    return attack


def spread_out(attack: Adversary, count: int, rng: np.random.Generator) -> Iterator[Adversary]:
    """Settings that cover each knob's range evenly: a Latin hypercube."""
    ranges = list(knobs(attack))
    positions = [rng.permutation(np.linspace(0, 1, count)) for _ in ranges]
    for point in zip(*positions, strict=True):
        for knob, position in zip(ranges, point, strict=True):
            attack = with_value(attack, knob.path, knob.at(position))
        yield attack
