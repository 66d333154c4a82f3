"""Where a search starts: a few settings of every family, the most telling first."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TypeVar

from adversaries.mean_pull import MeanPull
from adversaries.parts.geometry import on_table
from adversaries.scale_explosion import ScaleExplosion
from adversaries.search.portfolio import tables, turning
from arena import Adversary, View

T = TypeVar("T")


def in_turn(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*queues)) if item is not None)


def families(view: View, linear: bool) -> list[list[Adversary]]:
    """Those that have a move here, against a learner that is known to be linear or not."""
    playable = ([a for a in family if a.plays_under(view.noise)] for family in _all(view, linear))
    return [family for family in playable if family]


def _all(view: View, linear: bool) -> list[list[Adversary]]:
    one = float(view.sample.y.sum() <= 0)
    other = 1 - one
    points, flips = turning.points(view, one, other), turning.flips(one, other)
    if view.noise == "label":
        flips += turning.more_flips(one, other)
    if view.noise == "nasty":
        points = turning.evicting(points)
    small_class, regions = tables.small_class(other), tables.regions()
    if on_table(view):
        first = [tables.optimisers(), *small_class, *regions, *tables.preprocessing(view)]
        first += [*tables.points(one, other), *tables.flips()]
        tried = [*chain.from_iterable(first)]
        return first + [[a for a in family if a not in tried] for family in points + flips]
    # Drawn data has a small class only off the origin, and a halfspace isolates no region.
    last = small_class * (not view.sample.through_origin) + regions * (not linear)
    last.append([ScaleExplosion()])
    if view.domain.bounded:
        return [turning.optimisers(), *points, *flips, *last]
    # With no bounds a far cluster does as much for far less work, so optimisers wait their turn.
    far = [MeanPull(depth=1e3, reach=300.0), MeanPull(depth=3.0, reach=6.0)]
    return [*points, *flips, far + turning.optimisers()[::2], *last]
