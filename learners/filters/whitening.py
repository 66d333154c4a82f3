import attrs
import numpy as np

from arena import Inapplicable
from arena.core.checks import Number
from arena.core.matrices import Array, row_norms
from learners.filters.sieve import Filter, Sieve
from learners.parts.design import Design

WIDEST = 2048
MOST_ROUNDS = 30


@attrs.frozen
class WhiteningFilter(Filter):
    """Remove the rows with xᵀM⁻¹x above β, M being the second moment; recompute; repeat.

    β is what the share `clean_loss` of Gaussian rows exceeds.
    """

    clean_loss: float = attrs.field(default=0.01, validator=Number(above=0, below=1))

    def sift(self, sieve: Sieve, rng: np.random.Generator) -> None:
        from scipy.special import chdtri

        for _ in range(MOST_ROUNDS):
            root = inverse_root(sieve.design, sieve.shares)
            if root.size == 0:
                return
            leverage = row_norms(sieve.design.dot(root)) ** 2
            beta = chdtri(root.shape[1], self.clean_loss)
            if sieve.remove(sieve.above(leverage, beta)).size == 0:
                return


def inverse_root(design: Design, shares: Array) -> Array:
    """The W for which the rows of ZW have second moment I, within the span of the rows."""
    if design.dim > WIDEST:
        raise Inapplicable(f"Whitening is limited to {WIDEST:,} columns; got {design.dim:,}.")
    variances, axes = np.linalg.eigh(design.gram(shares))
    spanned = variances > max(1e-10 * variances[-1], 1e-200)
    return np.asarray(axes[:, spanned] / np.sqrt(variances[spanned]))
