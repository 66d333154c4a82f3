"""Where a search starts: a few settings of every family, the most telling first."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TypeVar

from adversaries.eviction import Eviction
from adversaries.mean_pull import MeanPull
from adversaries.parts.geometry import on_table
from adversaries.search.portfolio import tables, turning
from adversaries.wedge import Wedge
from arena import Adversary, View

T = TypeVar("T")


def in_turn(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*queues)) if item is not None)


def families(view: View, minority: float) -> list[list[Adversary]]:
    """`minority` is the value of `positive` that gives all the poison the rarer label."""
    one, other = minority, 1 - minority
    points, flips = turning.points(view, one, other), turning.flips(one, other)
    optimisers, evictions = turning.optimisers(), []
    if view.noise == "label":
        flips += turning.more_flips(one, other)
    if view.noise == "nasty":
        points = [[Eviction(attack) for attack in family] for family in points]
        evictions = [[Eviction(), Eviction(MeanPull(1.0, 1.8, 1.0), 3.0), MeanPull(), Wedge()]]
    small_class, others = tables.small_class(), [*tables.regions(), *tables.preprocessing()]
    if on_table(view):
        first = [
            tables.optimisers(),
            *small_class,
            *others,
            *tables.points(one, other),
            *tables.flips(),
        ]
        tried = [*chain.from_iterable(first)]
        rest = ([a for a in family if a not in tried] for family in [*evictions, *points, *flips])
        return [*first, *rest]
    # Drawn data has a small class only off the origin, and few of the other weaknesses.
    last = [*small_class * (not view.sample.through_origin), list(in_turn(others))[:4]]
    if view.domain.bounded:
        return [optimisers, *points, *evictions, *flips, *last]
    # With no bounds a far cluster does as much for far less work, so optimisers wait their turn.
    far = [MeanPull(1e3, 300.0), MeanPull(3.0, 6.0), *optimisers[::2]]
    return [*points, *evictions, *flips, far, *last]
