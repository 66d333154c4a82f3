"""What holds for every built-in learner."""

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import arena
from arena import Sample, Scenario
from arena.players.registry import as_learner, installed

ALL = [name for name, [where] in installed("learner").items() if where.startswith("learners.")]
ALL += [
    "kls-uniform(constants='paper')",
    "kls-logconcave(constants='paper', rounds=3)",
    "kls-label(constants='paper', rounds=3)",
    "kls-logconcave(sampling='reject')",
    "sever(loss='hinge')",
    "svm(loss='hinge')",
    "svm(standardise=False)",
]
every_learner = pytest.mark.parametrize("name", ALL)


def fit(name, sample):
    return as_learner(name).fit(sample, np.random.default_rng(0))


def poisoned(**settings):
    return arena.Oracle(Scenario(dim=6, samples=600, **settings), "variance-inflation").draw(600)


@every_learner
@pytest.mark.parametrize("offset", [0, 1])
def test_it_learns_clean_data(name, offset):
    assert (
        arena.play("twin", name, Scenario(dim=8, samples=4000, eta=0, offset=offset)).error < 0.03
    )


@pytest.mark.parametrize("name", [name for name in ALL if "standardise=False" not in name])
def test_it_learns_a_table_of_unlike_scales(name, table):
    assert arena.play("twin", name, Scenario.from_data(*table, eta=0)).error < 0.15


@every_learner
@given(
    m=st.sampled_from([1, 2, 30]),
    n=st.sampled_from([1, 3, 300]),
    scale=st.sampled_from([0, 1e-300, 1, 1e300]),
    odd_value=st.sampled_from([None, 0, 1e300, -1.7e308, 5e-324]),
    odd_rows=st.sampled_from([1, 10, 30]),
    identical=st.booleans(),
    one_class=st.booleans(),
    origin=st.booleans(),
    form=st.sampled_from([np.array, sparse.csr_array]),
)
def test_it_survives_any_legal_sample(
    name, m, n, scale, odd_value, odd_rows, identical, one_class, origin, form
):
    rng = np.random.default_rng(m)
    X = scale * rng.standard_normal((1 if identical else m, n)) * np.ones((m, 1))
    if odd_value is not None:
        X[:odd_rows] = odd_value
    y = -np.ones(m) if one_class else rng.choice([-1, 1], m)
    try:
        hypothesis = fit(name, Sample(form(X), y, eta=0.1, through_origin=origin))
    except arena.Inapplicable:
        assert (name, n) == ("kearns-li", 300)
        return
    assert set(hypothesis.predict(rng.standard_normal((9, n)))) <= {-1, 1}


@every_learner
@pytest.mark.parametrize("label", [-1, 1])
def test_one_class_off_the_origin_gives_that_class(name, label, rng):
    X = rng.standard_normal((200, 3))
    assert np.mean(fit(name, Sample(X, np.full(200, label))).predict(X) == label) > 0.95


@every_learner
@pytest.mark.parametrize("offset", [0, 0.5])
def test_sparse_and_dense_rows_give_one_answer(name, offset):
    sample = poisoned(offset=offset)
    X = sample.X * (np.abs(sample.X) > 0.3)
    dense, thin = (
        fit(name, attrs.evolve(sample, X=form(X))) for form in (np.array, sparse.csr_array)
    )
    assert np.mean(dense.predict(X) != thin.predict(X)) < 0.005


# These treat the coordinates apart: by a cube of weights, a penalty on monomials, and their units.
@pytest.mark.parametrize("name", sorted(set(ALL) - {"kearns-li", "kkms-l1", "robust"}))
def test_it_commutes_with_rotations_and_with_swapping_the_labels(name, rng):
    sample, rotation = poisoned(), stats.ortho_group.rvs(6, random_state=rng)
    normal = fit(name, sample).normal_form()[0]
    turned = fit(name, attrs.evolve(sample, X=sample.X @ rotation, y=-sample.y))
    assert turned.normal_form()[0] == pytest.approx(-normal @ rotation, abs=2e-3)


@pytest.mark.parametrize(
    "name", ["kls-logconcave", "kls-label", "smooth-boost", "abl", "dks", "robust"]
)
def test_a_small_class_is_not_given_up(name):
    game = arena.play("random-flips", name, Scenario(dim=10, samples=10_000, eta=0.05, offset=2))
    assert max(game.error, game.clean_error) < np.mean(game.target.predict(game.sample.X) > 0) / 1.5


@pytest.mark.parametrize("name", [name for name in ALL if "reject" not in name])
@pytest.mark.parametrize("offset", [0, 0.5])
def test_rows_of_no_weight_do_not_count(name, offset, rng):
    real = arena.Oracle(Scenario(dim=6, samples=1500, eta=0, offset=offset), "twin").draw(1500)
    X = np.vstack([real.X, rng.normal(0, 0.01, (3000, 6))])
    y, weights = np.append(real.y, np.ones(3000)), np.arange(4500) < 1500
    padded = fit(name, attrs.evolve(real, X=X, y=y, weights=weights))
    errors = [np.mean(h.predict(real.X) != real.y) for h in (padded, fit(name, real))]
    assert errors[0] == pytest.approx(errors[1], abs=0.012)


@pytest.mark.parametrize("name", ["averaging", "logistic", "svm"])
@pytest.mark.parametrize("offset", [0, 0.5])
def test_a_weight_is_a_number_of_copies(name, offset, rng):
    sample, counts = poisoned(offset=offset), rng.integers(0, 4, 600)
    weighted = fit(name, attrs.evolve(sample, weights=counts)).normal_form()
    copied = fit(name, sample[np.repeat(np.arange(600), counts)]).normal_form()
    assert np.append(*weighted) == pytest.approx(np.append(*copied), abs=2e-3)
