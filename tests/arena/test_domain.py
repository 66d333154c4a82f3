import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from arena import BadInput, Domain


@given(
    seed=st.integers(0, 9999),
    scale=st.sampled_from([0.1, 5, 1e300]),
    slack=st.none() | st.floats(0.01, 5),
    at_random=st.booleans(),
)
def test_projection_lands_inside_and_stays_there(seed, scale, slack, at_random):
    rng = np.random.default_rng(seed)
    low, whole = rng.uniform(-4, 1, 5), rng.random(5) < 0.5
    high = low + rng.uniform(1, 5, 5)
    shortest = Domain(low=low, high=high, whole=whole).project(np.zeros(5))
    radius = slack and np.linalg.norm(shortest) + slack
    domain = Domain(radius=radius, low=low, high=high, whole=whole)
    X = scale * rng.standard_normal((20, 5)) * (rng.random((20, 5)) < 0.6)

    inside = domain.project(X, rng if at_random else None)
    assert ((low <= inside) & (inside <= high)).all()
    assert (inside[:, whole] % 1 == 0).all()
    assert np.linalg.norm(inside, axis=1).max() <= (radius or np.inf) * (1 + 1e-9)
    assert domain.contains(inside).all()
    assert (domain.project(inside, rng) == inside).all()
    assert domain.project(sparse.csr_array(X)).toarray() == pytest.approx(domain.project(X))
    assert (domain.contains(sparse.csr_array(X)) == domain.contains(X)).all()


def test_a_ball_keeps_the_direction_of_a_huge_row():
    assert Domain(radius=5).project([3e300, 4e300]) == pytest.approx([3, 4])


@pytest.mark.parametrize("row", [[2.5, 0], [0, 0.5], [np.nan, 0], [2, 2], [0, np.inf]])
def test_rows_outside(row):
    domain = Domain(radius=2.6, low=-2, high=2, whole=[False, True])
    assert domain.contains([1.5, 2])
    assert not domain.contains(row)


def test_random_rounding_keeps_the_mean(rng):
    assert Domain(whole=True).project(np.full((9999, 1), 0.3), rng).mean() == pytest.approx(
        0.3, abs=0.02
    )


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_observed_ranges(form):
    observed = Domain.observed(form([[0, 1.5, 3], [4, -2, 3.0]]))
    assert observed == Domain(low=[0, -2, 3], high=[4, 1.5, 3], whole=[True, False, True])


def test_empty_domains_are_refused():
    with pytest.raises(BadInput, match="empty"):
        Domain(low=0.2, high=0.8, whole=True)
    with pytest.raises(BadInput, match="empty"):
        Domain(low=1, radius=1).project([1, 1])


TIED = Domain(
    low=[0, 0, 0, -5, 0, 0, 0],
    high=[1, 1, 1, 5, 9, 9, 1],
    whole=[True, True, True, False, False, False, True],
    groups=[[0, 1, 2]],
    locked=[False, False, False, False, True, True, False],
    anchors=[[1.5, 2], [0, 7]],
    gaps=((3, 6, 0.25),),
)


@given(
    seed=st.integers(0, 9999),
    scale=st.sampled_from([0.1, 5, 1e300]),
    radius=st.sampled_from([None, 0.5]),
    at_random=st.booleans(),
    form=st.sampled_from([np.array, sparse.csr_array]),
)
def test_projection_mends_categories_locks_and_gaps(seed, scale, radius, at_random, form):
    rng, domain = np.random.default_rng(seed), TIED.within(radius, None)
    X = scale * rng.standard_normal((20, 7)) * (rng.random((20, 7)) < 0.6)
    projected = domain.project(form(X), rng if at_random else None)
    inside = sparse.csr_array(projected).toarray()
    assert (np.sort(inside[:, :3]) == [0, 0, 1]).all()
    assert set(map(tuple, inside[:, 4:6])) <= {(1.5, 2), (0, 7)}
    assert (inside[inside[:, 6] == 1, 3] == 0.25).all()
    assert domain.contains(projected).all()
    assert (domain.project(inside, rng) == inside).all()
    assert at_random or (inside[:, :3].argmax(axis=1) == X[:, :3].argmax(axis=1)).all()


@pytest.mark.parametrize(
    "change", [{0: 1}, {1: 0}, {0: 0.5, 1: 0.5}, {5: 7}, {4: np.nan}, {3: 0.3}], ids=str
)
def test_rows_that_break_a_tie(change):
    row = np.array([0, 1, 0, 0.25, 1.5, 2, 1])
    assert TIED.contains(row)
    row[list(change)] = list(change.values())
    assert not TIED.contains(row)


def test_a_random_category_keeps_the_mean(rng):
    rows = Domain(groups=[[0, 1, 2]]).project(np.tile([0.2, 0.8, 0], (9999, 1)), rng)
    assert rows.mean(axis=0) == pytest.approx([0.2, 0.8, 0], abs=0.02)
