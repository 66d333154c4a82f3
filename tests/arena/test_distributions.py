import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import arena
from arena.scenarios.distributions import DISTRIBUTIONS, as_distribution

ISOTROPIC = ["gaussian", "cube", "laplace", "exponential", "simplex", "student-t(df=9)"]


@pytest.mark.parametrize("dim", [1, 2, 7])
@pytest.mark.parametrize("name", [*ISOTROPIC, "sphere", "ball"])
def test_mean_is_zero_and_covariance_is_as_stated(name, dim, rng):
    D = as_distribution(name)
    X = D.draw(300_000, dim, rng) / D.deviation(dim)
    assert name not in ISOTROPIC or D.deviation(dim) == 1
    assert X.mean(axis=0) == pytest.approx(0, abs=0.01)
    assert X.T @ X / len(X) == pytest.approx(np.eye(dim), abs=0.02)


def test_sphere_and_ball_are_uniform(rng):
    assert np.linalg.norm(as_distribution("sphere").draw(99, 5, rng), axis=1) == pytest.approx(1)
    volumes = np.linalg.norm(as_distribution("ball").draw(5000, 5, rng), axis=1) ** 5
    assert stats.kstest(volumes, "uniform").pvalue > 0.001


def test_the_one_dimensional_simplex_is_an_interval(rng):
    interval = stats.uniform(-np.sqrt(3), 2 * np.sqrt(3))
    assert (
        stats.kstest(as_distribution("simplex").draw(5000, 1, rng)[:, 0], interval.cdf).pvalue
        > 1e-3
    )


def test_student_t_has_the_tails_of_t(rng):
    column = as_distribution("student-t").draw(5000, 4, rng)[:, 0]
    assert stats.kstest(column, stats.t(3, scale=np.sqrt(1 / 3)).cdf).pvalue > 0.001


def test_ill_conditioning_survives_scaling_the_columns(rng):
    X = as_distribution("ill-conditioned(condition=400)").draw(100_000, 8, rng)
    assert np.linalg.cond(np.cov(X.T)) == pytest.approx(400, rel=0.05)
    assert np.linalg.cond(np.corrcoef(X.T)) > 200


BIASES = st.sampled_from([0.0, 0.0, 0.3, -0.3, 1.5, -1.0, 1e-20, 100.0])


@given(
    name=st.sampled_from(["gaussian", "ill-conditioned", "sphere", "ball", "student-t"]),
    dim=st.integers(1, 6),
    biases=st.tuples(BIASES, BIASES),
    likeness=st.sampled_from([(0, 1), (1, 0.2), (1, 0), (-1, 0), (0, 0), (1e300, 1e299)]),
    seed=st.integers(0, 999),
)
def test_closed_forms_agree_with_monte_carlo(name, dim, biases, likeness, seed):
    rng, D = np.random.default_rng(seed), as_distribution(name)
    if name not in ("gaussian", "ill-conditioned"):
        biases = 0, 0
    u, other = rng.standard_normal((2, dim))
    f = arena.Halfspace(u, biases[0])
    h = arena.Halfspace(likeness[0] * u + likeness[1] * other, biases[1])
    X = D.draw(100_000, dim, rng)
    assert D.disagreement(f, h) == pytest.approx(np.mean(f.predict(X) != h.predict(X)), abs=0.007)


def test_a_small_angle_is_exact():
    f, h = arena.Halfspace([1, 0]), arena.Halfspace([1, 1e-10])
    assert as_distribution("sphere").disagreement(f, h) == pytest.approx(1e-10 / np.pi, abs=1e-20)


class Signs:
    def draw(self, m, dim, rng):
        return rng.choice([-1, 1], (m, dim))


@pytest.mark.parametrize("own", [Signs(), stats.logistic(), stats.multivariate_normal(np.zeros(9))])
def test_a_users_own_distribution_plays(own):
    game = arena.play("mean-pull", "logistic", arena.Scenario(own, 9, 2000, 0.05))
    assert game.clean_error < 0.02
    assert game.error > 0.1


def test_a_distribution_of_the_wrong_width_is_named():
    scenario = arena.Scenario(stats.multivariate_normal(np.zeros(3)), dim=4, samples=10)
    with pytest.raises(arena.BadInput, match=r"shape \(10, 4\).*\(10, 3\)"):
        arena.play("twin", "averaging", scenario)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_offset_is_in_standard_deviations(name):
    scenario = arena.Scenario(name.replace("-t", "-t(df=9)"), 6, 20_000, 0, offset=0.5)
    game = arena.play("twin", "averaging", scenario)
    margins = game.sample.X @ game.target.weights + game.target.bias
    assert margins.mean() / margins.std() == pytest.approx(-0.5, abs=0.03)
    assert not game.sample.through_origin


def test_sparse_and_given_targets():
    weights = arena.Oracle(arena.Scenario(dim=30, target="sparse"), "twin").target.weights
    assert sorted(weights[weights != 0] / weights.max()) == pytest.approx([-0.4, 0.2, 1])
    given = arena.Halfspace([3, 4], bias=1)
    assert arena.Oracle(arena.Scenario(dim=2, target=given), "twin").target == given
