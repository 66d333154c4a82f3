from itertools import combinations_with_replacement

import attrs
import numpy as np

from arena import Inapplicable
from arena.core.checks import Number
from arena.core.matrices import Array, by_row, dense, entries, with_entries
from learners.filters.sieve import Filter, Sieve
from learners.parts.design import Design

MOST_WORK = 2e13
"""The limit on m²n, or on m times the stored entries of sparse rows."""
BLOCK = 1024


@attrs.frozen
class PairFilter(Filter):
    """Scale y·x to length 1, and remove the rows that are too close to another.

    Too close is where uniform points on the sphere would lose the share `clean_loss`, which is a
    cosine of order √(log(m)/n). Rows with the most close partners go first.
    """

    clean_loss: float = attrs.field(default=0.05, validator=Number(above=0, below=1))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        from scipy.special import betainccinv

        m, n = sieve.sample.X.shape
        if m * entries(sieve.sample.X).size > MOST_WORK:
            raise Inapplicable(f"Comparing all pairs is limited to m²n <= {MOST_WORK:.0e}.")
        if n > 1 and m > 2:
            limit = float(np.sqrt(betainccinv(0.5, (n - 1) / 2, 2 * self.clean_loss / m)))
            factors = sieve.sample.y * sieve.design.inverse_lengths * (sieve.masses > 0)
            partners = _close_partners(sieve.design, factors, min(limit, 1 - 1e-12))
            sieve.remove(sieve.above(partners, 1))


def _close_partners(design: Design, factors: Array, limit: float) -> Array:
    """For each row of diag(factors)·Z, how many others have a product with it above the limit."""
    rows = with_entries(design.rows, entries(design.rows) * by_row(design.rows, factors))
    if design.shift is not None:
        # Centring sparse rows adds this term of rank 2 to their products.
        overlaps = rows @ design.shift - factors * (design.shift @ design.shift) / 2
        left, right = np.column_stack([overlaps, factors]), np.column_stack([factors, overlaps])
    elif limit < 0.99:
        # Twice as fast, and precise enough unless the limit is close to 1.
        rows = rows.astype(np.float32)
    counts = np.zeros(len(factors))
    blocks = [slice(start, start + BLOCK) for start in range(0, len(factors), BLOCK)]
    for a, b in combinations_with_replacement(blocks, 2):
        products = dense(rows[a] @ rows[b].T)
        if design.shift is not None:
            products -= left[a] @ right[b].T
        if a == b:
            products = np.triu(products, 1)
        hits = np.flatnonzero(products.max(axis=1) >= limit)
        close = products[hits] >= limit
        counts[a][hits] += close.sum(axis=1)
        counts[b] += close.sum(axis=0)
    return counts
