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


@pytest.fixture
def people(rng):
    """A table as a company keeps it. Its rows are sorted by class, so that `id` gives that away."""
    import pandas as pd

    m = 400
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, m),
            "income": rng.lognormal(3, 0.5, m).round(2),
            "town": pd.Series(rng.choice(["Zürich", "Oslo", "Lima", None], m), dtype="str"),
            "member": rng.random(m) < 0.4,
            "joined": [f"20{10 + i % 13}-0{1 + i % 9}-{10 + i % 17}" for i in range(m)],
            "remark": [f"call {i}, then wait" for i in rng.permutation(m)],
        }
    )
    score = (frame.age - 60) / 15 + np.log(frame.income) - 3 + 1.5 * (frame.town == "Oslo")
    frame["outcome"] = np.where(score + rng.normal(0, 0.3, m) > 0, "left", "stayed")
    frame.loc[rng.random(m) < 0.1, "income"] = np.nan
    frame = frame.sort_values("outcome", kind="stable", ignore_index=True)
    frame.insert(0, "id", np.arange(1001, 1001 + m))
    return frame
