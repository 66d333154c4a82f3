"""The domain made convex, so that a point can move in it smoothly, and the way back to rows."""

from collections.abc import Callable

import attrs
import numpy as np

from adversaries.parts.memory import facts, remember
from arena import Domain, View
from arena.core.matrices import Array, Indices, Mask, Matrix, column_moments, row_norms
from arena.scenarios.structure import onto_simplex

UNBOUNDED_REACH = 30.0
HALVINGS = 14


@attrs.frozen(eq=False)
class Region:
    """The means of the domain's rows, within `reach` of the data's `centre`.

    Steps and distances are measured in each column's `scale`. Columns that one rule ties together,
    a norm or a category, share one. `plain` marks those that are neither categories nor locked, and
    `groups` has a row of column numbers for each category, padded with −1.
    """

    domain: Domain
    low: Array
    high: Array
    plain: Mask
    whole: Mask
    groups: Indices
    centre: Array
    scale: Array
    reach: float = np.inf

    @classmethod
    def of(cls, view: View, reach: float | None) -> "Region":
        """`reach` is in lengths of a typical row. With none, the domain alone is the limit."""
        region = remember(facts(view), cls, lambda: cls._measured(view))
        if reach is None:
            reach = np.inf if view.domain.bounded else UNBOUNDED_REACH
        return attrs.evolve(region, reach=reach * np.sqrt(np.count_nonzero(region.scale) or 1))

    @classmethod
    def _measured(cls, view: View) -> "Region":
        domain, (mean, scale) = view.domain, column_moments(view.sample.X)
        whole, locked = (np.broadcast_to(part, view.dim) for part in (domain.whole, domain.locked))
        low = np.where(whole, np.ceil(domain.low), domain.low)
        high = np.where(whole, np.floor(domain.high), domain.high)
        # Poison has real rows' locked values, and no missing ones.
        low[locked] = high[locked] = mean[locked]
        high[[flag for _, flag, _ in domain.gaps if not locked[flag]]] = 0
        low, plain = np.minimum(low, high), ~locked
        categories = [group for group in domain.groups if not locked[group[0]]]
        groups = np.full((len(categories), max(map(len, categories), default=0)), -1)
        for row, group in zip(groups, categories, strict=True):
            row[: len(group)], low[group], high[group], plain[group] = group, 0, 1, False
            scale[group] = scale[group].mean()
        if domain.radius is not None:
            scale[plain] = row_norms(scale[None, plain])[0] / np.sqrt(plain.sum() or 1)
        region = cls(domain, low, high, plain, whole & plain, groups, mean, scale)
        return attrs.evolve(region, centre=region.project(mean[None])[0])

    def distances(self, X: Array) -> Array:
        """From the centre, in the columns' scales, as a column."""
        offsets = np.divide(X - self.centre, self.scale, where=self.scale > 0, out=0 * X)
        return row_norms(offsets)[:, None]

    def uphill(self, X: Array, gradients: Array) -> Array:
        """For each point, the steepest step of length 1 that no bound stops at once."""
        scaled = gradients * self.scale
        if self.groups.size:
            # A category's shares sum to 1, so only a gain on its present mix counts.
            real = self.groups >= 0
            present = ((scaled * X)[:, self.groups] * real).sum(axis=-1)
            scaled[:, self.groups[real]] -= present[:, real.nonzero()[0]]
        scaled *= np.where(scaled > 0, X < self.high, X > self.low)
        return scaled / np.maximum(row_norms(scaled), 1e-300)[:, None] * self.scale

    def farthest(self, directions: Array) -> Array:
        """About the points that lie farthest in these directions."""
        steps = self.uphill(self.centre, directions)
        return self.project(self.centre + min(1e4, 3 * self.reach) * steps)

    def project(self, X: Array) -> Array:
        inside = np.clip(X, self.low, self.high)
        radius = self.domain.radius
        if radius is not None and np.isinf([self.low, self.high]).all() and not self.whole.any():
            inside *= radius / np.maximum(row_norms(X), radius)[:, None]
        elif radius is not None:
            dearest = row_norms(X)[:, None] / (min(radius, 1) if self.whole.any() else radius)
            inside = self._within_norm(lambda t: self._shrunk(X, dearest * t**4), inside)
        if self.groups.size:
            places, real = self.groups.T, self.groups.T >= 0
            padded = np.where(real[..., None], X.T[places], -np.inf)
            inside[:, places[real]] = onto_simplex(padded)[real].T
        if self.reach == np.inf:
            return inside
        kept = self.reach / np.maximum(self.distances(inside), self.reach)
        return np.asarray(self.centre + kept * (inside - self.centre))

    def rows(self, X: Array, rng: np.random.Generator) -> Matrix:
        """Rows of the domain, rounded at random so that their mean is about X."""
        dither = rng.random(X.shape)

        def rounded(t: Array | float) -> Array:
            shrunk = (1 - t * self.plain) * X
            values = np.where(self.whole, np.floor(shrunk + dither), shrunk)
            return np.asarray(np.clip(values, self.low, self.high))

        rows = rounded(0)
        if self.domain.radius is not None and self.whole.any():
            rows = self._within_norm(rounded, rows)
        return self.domain.project(rows, rng)

    def _shrunk(self, X: Array, price: Array) -> Array:
        """The nearest points, when each unit of expected squared norm has this price.

        Between whole numbers the expected square of a value that is rounded at random is linear.
        """
        price = price * self.plain
        values = X / (1 + 2 * price)
        if self.whole.any():
            beyond = np.maximum(np.abs(X) - price, 0)
            count = np.floor(beyond / (1 + 2 * price))
            size = count + np.minimum(beyond - count * (1 + 2 * price), 1)
            values = np.where(self.whole, np.copysign(size, X), values)
        return np.asarray(np.clip(values, self.low, self.high))

    def _too_long(self, X: Array) -> Mask:
        """Rounding at random adds to a row's expected norm, and most to that of a dense row."""
        part = (X - np.floor(X)) * self.whole
        norms = np.hypot(row_norms(X * self.plain), np.sqrt((part * (1 - part)).sum(axis=1)))
        return np.asarray(norms > self.domain.radius)[:, None]

    def _within_norm(self, shrink: Callable[[Array], Array], X: Array) -> Array:
        """For each row of X that is too long, shrink(t) at the least t in (0, 1] that will do."""
        long = self._too_long(X)
        if not long.any():
            return X
        low, high = np.zeros(long.shape), np.ones(long.shape)
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            still = self._too_long(shrink(middle))
            low, high = np.where(still, middle, low), np.where(still, high, middle)
        return np.where(long, shrink(high), X)
