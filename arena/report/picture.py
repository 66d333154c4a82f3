"""A plane as shapes: the two boundaries, the region between them, and a mark for each point."""

from collections import Counter
from collections.abc import Iterator

import attrs

from arena.records.planes import STEPS, Line, Plane
from arena.report.charts import BLUE, GREY, INK, ORANGE

Point = tuple[float, float]
SQUARE: list[Point] = [(-STEPS, -STEPS), (STEPS, -STEPS), (STEPS, STEPS), (-STEPS, STEPS)]
DISPUTED = "#fbeec1"


@attrs.frozen
class Mark:
    """`shape` is a marker's name in matplotlib. No two kinds differ in hue alone."""

    name: str
    shape: str
    fill: str
    edge: str


_CROSS = Mark("clean, removed", "x", "none", INK)
MARKS = {
    (0, -1): Mark("clean, negative", ".", GREY, GREY),
    (0, 1): Mark("clean, positive", ".", BLUE, BLUE),
    (1, -1): _CROSS,
    (1, 1): _CROSS,
    (3, -1): Mark("corrupted, negative, removed", "v", "#ffffff", INK),
    (3, 1): Mark("corrupted, positive, removed", "^", "#ffffff", INK),
    (2, -1): Mark("corrupted, negative", "v", ORANGE, "#7a3400"),
    (2, 1): Mark("corrupted, positive", "^", ORANGE, "#7a3400"),
}
"""By kind and label, in the order of drawing."""


def marks(plane: Plane) -> Iterator[tuple[Mark, list[tuple[int, int, float]]]]:
    """Each mark's places and sizes. Poison often piles up on one spot, whose mark then grows."""
    piles = Counter(map(tuple, plane.points.tolist()))
    for key, mark in MARKS.items():
        spots = [(x, y, min(n**0.25, 2.2)) for (*kind, x, y), n in piles.items() if kind == [*key]]
        if spots:
            yield mark, spots


def disagreement(plane: Plane) -> list[list[Point]]:
    """The polygons in which the two halfspaces differ."""
    sides = (plane.target, _opposite(plane.learned)), (_opposite(plane.target), plane.learned)
    return [polygon for f, h in sides if (polygon := _clipped(_clipped(SQUARE, f), h))]


def boundary(line: Line) -> list[Point]:
    """Where the line enters and leaves the picture, if it does."""
    return [point for point, crossing in _walk(SQUARE, line) if crossing]


def _opposite(line: Line) -> Line:
    return -line[0], -line[1], -line[2]


def _clipped(polygon: list[Point], line: Line) -> list[Point]:
    return [point for point, _ in _walk(polygon, line)]


def _walk(polygon: list[Point], line: Line) -> Iterator[tuple[Point, bool]]:
    """Sutherland and Hodgman's clipping: the corners inside, and the crossings between them."""
    a, b, c = line
    for (x, y), (u, v) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        here, there = a * x + b * y + c, a * u + b * v + c
        if here >= 0:
            yield (x, y), False
        if (here >= 0) != (there >= 0):
            share = here / (here - there)
            yield (x + share * (u - x), y + share * (v - y)), True
