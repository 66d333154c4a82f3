"""The distributions D from which clean examples are drawn."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import attrs
import numpy as np

from arena.core import names
from arena.core.checks import Number
from arena.core.errors import BadInput, unknown
from arena.core.halfspace import Halfspace
from arena.core.matrices import Array, Matrix, as_matrix, row_norms
from arena.scenarios.closed_forms import angular_disagreement, gaussian_disagreement

MOST_TYPICAL = 20_000


class Distribution(ABC):
    """Write `draw`. The other methods state what is known, and may be left alone."""

    rotation_invariant: ClassVar[bool] = False
    bound: ClassVar[float] = math.inf
    """No example is longer than this."""

    @abstractmethod
    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Matrix:
        """An m × dim array of independent examples."""

    def deviation(self, dim: int) -> float | None:
        """The σ for which the mean is 0 and the covariance σ²I, if there is one."""
        return None

    def disagreement(self, f: Halfspace, h: Halfspace) -> float | None:
        """Pr[f(x) ≠ h(x)], if it has a closed form."""
        if self.rotation_invariant and f.bias == h.bias == 0:
            return angular_disagreement(f, h)
        return None

    def typical(self, dim: int, rng: np.random.Generator) -> Matrix:
        """Enough examples to estimate moments and quantiles from."""
        return self.draw(min(MOST_TYPICAL, max(2_000, 2**23 // dim)), dim, rng)


class Isotropic(Distribution):
    def deviation(self, dim: int) -> float:
        return 1.0


@attrs.frozen
class Gaussian(Isotropic):
    """Standard normal."""

    rotation_invariant = True

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((m, dim))

    def disagreement(self, f: Halfspace, h: Halfspace) -> float:
        return gaussian_disagreement(f, h)


@attrs.frozen
class Sphere(Distribution):
    """Uniform on the unit sphere."""

    rotation_invariant = True
    bound = 1.0

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        X = rng.standard_normal((m, dim))
        X /= row_norms(X)[:, None]
        return X

    def deviation(self, dim: int) -> float:
        return 1 / math.sqrt(dim)


@attrs.frozen
class Ball(Distribution):
    """Uniform in the unit ball."""

    rotation_invariant = True
    bound = 1.0

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        X = Sphere().draw(m, dim, rng)
        X *= rng.random((m, 1)) ** (1 / dim)
        return X

    def deviation(self, dim: int) -> float:
        return 1 / math.sqrt(dim + 2)


@attrs.frozen
class Cube(Isotropic):
    """Uniform in a cube, in isotropic position."""

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        return rng.uniform(-math.sqrt(3), math.sqrt(3), (m, dim))


@attrs.frozen
class Laplace(Isotropic):
    """Independent Laplace coordinates, in isotropic position."""

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        return rng.laplace(scale=math.sqrt(0.5), size=(m, dim))


@attrs.frozen
class Exponential(Isotropic):
    """Independent exponential coordinates, in isotropic position."""

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        return rng.standard_exponential((m, dim)) - 1


@attrs.frozen
class Simplex(Isotropic):
    """Uniform in a regular simplex, in isotropic position."""

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        shares = rng.dirichlet(np.ones(dim + 1), m) - 1 / (dim + 1)
        # An isometry from the plane in which the centred shares sum to 0 onto dim coordinates.
        X: Array = shares[:, :-1] + shares[:, -1:] * ((1 - math.sqrt(dim + 1)) / dim)
        X *= math.sqrt((dim + 1) * (dim + 2))
        return X


@attrs.frozen
class StudentT(Isotropic):
    """Multivariate t with covariance I: heavy tails, so not log-concave."""

    rotation_invariant = True
    df: float = attrs.field(default=3.0, validator=Number(above=2))

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        X = rng.standard_normal((m, dim))
        X *= np.sqrt((self.df - 2) / rng.chisquare(self.df, (m, 1)))
        return X


@attrs.frozen
class IllConditioned(Distribution):
    """Gaussian with correlated columns: not isotropic.

    The covariance's eigenvalues fall geometrically by the factor `condition`, and average 1.
    Its eigenvectors are the cosine basis, so that scaling the columns does not undo it.
    """

    condition: float = attrs.field(default=1000.0, validator=Number(at_least=1))

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Array:
        from scipy.fft import idct

        return np.asarray(idct(rng.standard_normal((m, dim)) * self._axes(dim), norm="ortho"))

    def disagreement(self, f: Halfspace, h: Halfspace) -> float:
        return gaussian_disagreement(self._whitened(f), self._whitened(h))

    def _axes(self, dim: int) -> Array:
        variances = np.geomspace(1, 1 / self.condition, dim)
        return np.asarray(np.sqrt(variances / variances.mean()))

    def _whitened(self, h: Halfspace) -> Halfspace:
        from scipy.fft import dct

        normal, bias = h.normal_form()
        if math.isinf(bias):
            return Halfspace(0 * normal, np.sign(bias))
        return Halfspace(dct(normal, norm="ortho") * self._axes(len(normal)), bias)


@attrs.frozen
class Foreign(Distribution):
    """Any object with `draw(m, dim, rng)`, or a frozen distribution of scipy.stats."""

    source: Any

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Matrix:
        if hasattr(self.source, "draw"):
            return as_matrix(self.source.draw(m, dim, rng), copy=True)
        # Only scipy's univariate distributions have quantiles; they give each coordinate.
        size = (m, dim) if hasattr(self.source, "ppf") else m
        return as_matrix(self.source.rvs(size=size, random_state=rng)).reshape(m, -1)


DISTRIBUTIONS: dict[str, type[Distribution]] = {
    "gaussian": Gaussian,
    "sphere": Sphere,
    "ball": Ball,
    "cube": Cube,
    "laplace": Laplace,
    "exponential": Exponential,
    "simplex": Simplex,
    "student-t": StudentT,
    "ill-conditioned": IllConditioned,
}


def as_distribution(given: Any) -> Distribution:
    """The distribution that a name or a user's object stands for."""
    if isinstance(given, str):
        head, arguments = names.parse(given)
        if head not in DISTRIBUTIONS and ":" not in head:
            raise unknown("distribution", head, DISTRIBUTIONS)
        cls = DISTRIBUTIONS.get(head) or names.load_class(head)
        if not issubclass(cls, Distribution):
            raise BadInput(f"{head} is not a subclass of arena.Distribution.")
        return names.build(cls, arguments, head)
    if isinstance(given, Distribution):
        return given
    if not isinstance(given, type) and (hasattr(given, "draw") or hasattr(given, "rvs")):
        return Foreign(given)
    raise BadInput(
        "distribution must be a name, an object with draw(m, dim, rng) or a frozen distribution "
        f"of scipy.stats; got {given!r}."
    )
