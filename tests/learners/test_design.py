"""Standardised coordinates, against exact arithmetic."""

import statistics

import numpy as np
import pytest
from scipy import sparse

from arena import Sample
from learners.parts.design import Scaling


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_columns_mean_and_deviation_are_right_at_any_scale(form, rng):
    noise, rare, counts = (
        rng.standard_normal(300),
        rng.random(300) < 0.05,
        rng.integers(3, size=300),
    )
    outlier = np.where(np.arange(300) == counts.argmax(), 1e12, noise)
    columns = [noise, 1e9 + noise, 1e300 * noise, 1e-300 * noise, 1e200 * rare, rare, outlier]
    X = np.column_stack([*columns, np.full(300, 0.1), np.full(300, -1e308), 0 * noise])
    scaling = Scaling.of(Sample(form(X), np.ones(300), counts))
    repeated = np.repeat(X, counts, axis=0).T.tolist()
    assert scaling.mean == pytest.approx([*map(statistics.mean, repeated)], rel=1e-9, abs=0)
    assert scaling.deviation == pytest.approx([*map(statistics.pstdev, repeated)], rel=1e-9, abs=0)
