"""The probability that two halfspaces disagree, where it is known exactly."""

import math

from arena.core.halfspace import Halfspace
from arena.core.matrices import Array


def angular_disagreement(f: Halfspace, h: Halfspace) -> float:
    """Through the origin, on a rotation-invariant distribution: the angle over π."""
    return _angle(f.normal_form()[0], h.normal_form()[0]) / math.pi


def gaussian_disagreement(f: Halfspace, h: Halfspace) -> float:
    """With any biases, on the standard Gaussian: bivariate normal orthants, by Owen's T."""
    (u, a), (v, b) = f.normal_form(), h.normal_form()
    angle = _angle(u, v)
    if a == b == 0:
        return angle / math.pi
    sin, cos = math.sin(angle), math.cos(angle)
    # Beyond 40 deviations a halfspace is constant, and so parallel to any other.
    if sin < 1e-9 or max(abs(a), abs(b)) > 40:
        return abs(_cdf(a) - _cdf(b)) if cos > 0 else 1 - abs(_cdf(a) - _cdf(-b))

    from scipy.special import owens_t

    # The formula divides by each bias, and is continuous at 0.
    a, b = (x if abs(x) > 1e-15 else 1e-15 for x in (a, b))
    wedges = owens_t(a, (b - cos * a) / (a * sin)) + owens_t(b, (a - cos * b) / (b * sin))
    return min(1.0, max(0.0, float(2 * wedges + (a * b < 0))))


def _angle(u: Array, v: Array) -> float:
    # Accurate at small angles, where the arccosine of u·v is not.
    return 2 * math.atan2(math.sqrt((u - v) @ (u - v)), math.sqrt((u + v) @ (u + v)))


def _cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2
