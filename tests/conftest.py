import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("arena", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("arena")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    """Columns of unlike scales and kinds, noisy labels, and rows sorted by class."""
    m = 900
    X = np.column_stack(
        [
            rng.normal(1000, 200, m),
            rng.exponential(0.01, m),
            rng.poisson(4, m),
            rng.integers(0, 2, m),
            rng.normal(size=(m, 4)),
            np.full(m, 7),
        ]
    )
    score = (X[:, 0] - 1000) / 200 + 100 * X[:, 1] - X[:, 2] / 2 + X[:, 3] + X[:, 4]
    y = np.where(score + rng.normal(0, 0.2, m) > 0, "spam", "ham")
    order = np.argsort(y, kind="stable")
    return X[order], y[order]
