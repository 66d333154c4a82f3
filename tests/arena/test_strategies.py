import subprocess
import sys
import textwrap

import attrs
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import arena
from adversaries import MeanPull, RandomFlips
from arena import Halfspace, Scenario
from arena.players.registry import name_of
from arena.testing import adversaries, assert_tolerates, halfspaces, samples, scenarios

few = settings(max_examples=20)
SMALL = Scenario(dim=4, samples=400)


@arena.adversary
def wide_only(view, rng, share: float = arena.parameter(0.5, low=0.25, high=1.0)):
    if view.dim < 3:
        raise arena.Inapplicable("Too narrow.")
    return view.flip(view.rows[: int(share * view.budget)])


@few
@given(scenarios(min_dim=12, max_samples=9, min_eta=0.123456, max_eta=0.2, noise="label"))
def test_scenarios_keep_their_bounds(scenario):
    assert (scenario.dim >= 12, scenario.samples <= 9, scenario.noise) == (True, True, "label")
    assert 0.123456 <= scenario.eta <= 0.2


@few
@given(halfspaces(dim=3, max_bias=0.1), samples(min_samples=5, max_samples=7, max_dim=2))
def test_halfspaces_and_samples_keep_theirs(halfspace, sample):
    assert np.linalg.norm(halfspace.weights) == pytest.approx(1)
    assert (len(halfspace.weights), abs(halfspace.bias) <= 0.1) == (3, True)
    assert (5 <= len(sample) <= 7, sample.dim <= 2) == (True, True)


def least(strategy, condition):
    patient = settings(phases=[Phase.generate, Phase.shrink], max_examples=500)
    return find(strategy, condition, settings=patient)


def test_each_shrinks_to_the_plainest():
    found = least(scenarios(), lambda s: s.eta >= 0.095)
    assert found == Scenario(dim=1, samples=1, eta=0.1)
    assert least(halfspaces(), lambda h: len(h.weights) > 1) == Halfspace([1, 0])
    assert least(samples(), lambda sample: len(sample) > 2).X.shape == (3, 1)
    assert least(adversaries(), lambda attack: True) == RandomFlips()
    assert least(adversaries(SMALL), lambda attack: "pull" in name_of(attack)) == MeanPull()


@few
@given(st.data(), scenarios(max_samples=40, max_dim=4))
def test_only_attacks_that_apply_are_drawn(data, scenario):
    attack = data.draw(adversaries(scenario, among=[wide_only, "eviction", "mean-pull", "twin"]))
    assert 0.25 <= getattr(attack, "share", 1) <= 1
    assert 0 <= arena.play(attack, "averaging", scenario).error <= 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: scenarios(min_dim=5, max_dim=4), "max_dim must be .* at least 5"),
        (lambda: scenarios(max_eta=0.5), "max_eta must be .* below 0.5"),
        (lambda: scenarios(nois="label"), "Did you mean 'noise'"),
        (lambda: adversaries(Scenario(noise="label"), among="mean-pull"), "None of the adv"),
        (lambda: assert_tolerates("averaging", eta=0, max_error=0.2, among="twin"), "nothing was"),
    ],
)
def test_bad_bounds_are_named(make, message):
    with pytest.raises(arena.BadInput, match=message):
        make()


def failure(learner, **arguments):
    with pytest.raises(AssertionError) as caught:
        assert_tolerates(learner, **{"eta": 0.05, "max_error": 0.15} | arguments)
    message, _, program = str(caught.value).partition("To reproduce:")
    return message, textwrap.dedent(program)


@pytest.mark.parametrize(("learner", "seed"), [("averaging", 1), ("logistic", 2)])
def test_a_weak_learner_fails_by_a_plain_attack_at_a_lower_rate(learner, seed):
    message, _ = failure(learner, seed=seed)
    assert "At eta=0.0" in message
    assert "At eta=0.05," not in message
    assert ", far-outliers takes" in message


def test_robust_passes_and_nothing_is_loaded_early_or_left_behind(tmp_path):
    code = """if True:
        import sys, arena
        assert arena.play and not {"hypothesis", "pytest"} & set(sys.modules)
        arena.testing.assert_tolerates("robust", eta=0.05, max_error=0.15, max_examples=8)
    """
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


@attrs.frozen
class Mean(arena.Learner):
    most: float = 1e9

    def fit(self, sample, rng):
        if np.abs(sample.X).max() > self.most:
            raise OverflowError("Too far.")
        return Halfspace(sample.y @ sample.X)


def test_the_program_reproduces_the_failure():
    message, program = failure(Mean(1e8), scenario=SMALL)
    assert f"{__file__}:Mean(most=100000000.0)" in program
    with pytest.raises(AssertionError) as again:
        exec(program, {})
    assert f"to {again.value.args[0]:.1%} over" in message


def test_the_program_rebuilds_a_pipeline_and_a_table():
    scenario = Scenario.from_file("wine", classes=["class_0", "class_1"])
    model = make_pipeline(StandardScaler(), LinearSVC(C=0.5))
    message, program = failure(
        model, scenario=scenario, eta=0.4, max_error=0.1, among="convex-trap", max_examples=3
    )
    with pytest.raises(AssertionError) as again:
        exec(program, {})
    assert f"to {again.value.args[0]:.1%} over" in message


class Secretive(arena.Learner):
    def __init__(self, sign=1):
        self.factor = sign

    def fit(self, sample, rng):
        return Halfspace(self.factor * sample.y @ sample.X)


def test_the_program_asks_for_a_learner_whose_arguments_it_cannot_see():
    program = failure(Secretive(-1), scenario=SMALL)[1]
    assert "# Define my_secretive" in program
    with pytest.raises(AssertionError):
        exec(program, {"my_secretive": Secretive(-1)})


def test_a_clean_error_over_the_bound_is_said_separately():
    message, program = failure("averaging", max_error=0.001)
    assert "clean error of averaging is already above" in message
    with pytest.raises(AssertionError):
        exec(program, {})


def test_a_crash_under_attack_is_a_failure_with_its_frame():
    assert 'raise OverflowError("Too far.")' in failure(Mean(8), scenario=SMALL)[0]


@arena.learner
def unlucky(sample, rng):
    """Wrong on one seed in ten, so that its mean error is about 0.13."""
    return Halfspace((1 - 2 * (rng.random() < 0.1)) * sample.y @ sample.X)


def test_one_unlucky_seed_is_no_failure():
    for seed in range(12):
        assert_tolerates(unlucky, max_error=0.25, scenario=SMALL, among="random-flips", seed=seed)
