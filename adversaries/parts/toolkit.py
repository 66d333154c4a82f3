"""The built-in attacks' geometry, as plain functions for yours.

Whitened coordinates make every scenario look alike. In them D has covariance I, the origin lies on
the target's boundary, and the target is sign(normal·t). A table may have fewer of them than
columns. All of this is worked out once a game, from the `rng` of the first call.
"""

import numpy as np

from adversaries.parts.geometry import Geometry
from arena import Sample, View
from arena.core.checks import Number
from arena.core.matrices import Array, Matrix, as_matrix


def normal(view: View, rng: np.random.Generator) -> Array:
    """The target's unit normal in whitened coordinates. It points to the positive side."""
    return Geometry.of(view, rng).normal.copy()


def across(view: View, rng: np.random.Generator, count: int | None = None) -> Array:
    """A whitened unit direction at right angles to the normal, or `count` of them as rows.

    It is random unless `auto` has aimed it, and stays the same all game. Several are orthogonal
    while there is room. In one dimension there is no such direction, and it is 0.
    """
    space = Geometry.of(view, rng)
    if count is None:
        return space.heading.copy()
    Number(at_least=0, whole=True).check("count", count)
    return space.across(max(count, 1))[:count]


def whiten(view: View, rng: np.random.Generator, X: Matrix) -> Array:
    """The whitened coordinates of these rows."""
    return Geometry.of(view, rng).coordinates(as_matrix(X))


def unwhiten(view: View, rng: np.random.Generator, T: Array) -> Matrix:
    """The rows at these whitened coordinates, brought into the domain: ready for a move."""
    return Geometry.of(view, rng).points(np.atleast_2d(T), rng)


def draw_clean(view: View, rng: np.random.Generator, m: int) -> Sample:
    """m fresh points from D, with the target's labels. On a table they are training rows."""
    Number(at_least=0, whole=True).check("m", m)
    X = as_matrix(view.distribution.draw(max(m, 1), view.dim, rng))[:m]
    return Sample(X, view.target.predict(X))


def project(view: View, rng: np.random.Generator, X: Matrix) -> Matrix:
    """These rows, brought into the domain. Whole numbers and categories are rounded at random."""
    return view.domain.project(X, rng)
