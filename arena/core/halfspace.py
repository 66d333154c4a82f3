"""Hypotheses: anything that predicts ±1, and halfspaces above all."""

import math
from typing import Any, Protocol

import attrs
import numpy as np

from arena.core.errors import BadInput
from arena.core.matrices import Array, Matrix, sealed, unit


class Classifier(Protocol):
    """A learner's answer. Like a `Halfspace`, it may also have `distrusted` and `note`."""

    def predict(self, X: Matrix) -> Array:
        """One label, +1 or −1, for each row of X."""


def _weights(weights: Any) -> Array:
    vector = np.array(weights, dtype=np.float64)
    if vector.ndim != 1 or vector.size == 0:
        raise BadInput(f"A halfspace's weights must be a vector; got shape {vector.shape}.")
    return sealed(vector)


@attrs.frozen
class Halfspace:
    """sign(weights·x + bias), with +1 on the boundary.

    `distrusted` names the training rows that the learner removed, as a mask or as indices.
    `suspicion` scores each training row, from 0 to 1, by how likely it is to be poison, and
    `reasons` says why, in a string for each row.
    `note` is anything that the user should know about the fit.
    """

    weights: Array = attrs.field(converter=_weights, eq=lambda w: (w + 0.0).tobytes())
    bias: float = attrs.field(default=0.0, converter=float)
    distrusted: Any = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    suspicion: Array | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    reasons: Any = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    note: str | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if not (np.isfinite(self.weights).all() and math.isfinite(self.bias)):
            raise BadInput("A halfspace's weights and bias must be finite; got NaN or infinity.")

    def predict(self, X: Matrix) -> Array:
        return np.where(self.rescaled().margins(X) >= 0, 1.0, -1.0)

    def margins(self, X: Matrix) -> Array:
        """weights·x + bias for each row, kept finite."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(np.nan_to_num(X @ self.weights + self.bias, copy=False))

    def rescaled(self) -> "Halfspace":
        """The same halfspace with coefficients below 1. The factor, a power of two, is exact."""
        exponent = math.frexp(max(np.abs(self.weights).max(), abs(self.bias)))[1]
        return Halfspace(np.ldexp(self.weights, -exponent), math.ldexp(self.bias, -exponent))

    def normal_form(self) -> tuple[Array, float]:
        """The unit normal u and the b for which this is sign(u·x + b); b is ±∞ if constant."""
        normal = unit(self.weights)
        size = float(np.abs(self.weights).max())
        if size == 0:
            return normal, math.inf if self.bias >= 0 else -math.inf
        return normal, self.bias / size * float(np.abs(normal).max())
