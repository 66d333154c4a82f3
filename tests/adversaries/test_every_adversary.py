"""What holds for every built-in adversary. The referee checks each move along the way."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import arena
from arena import Scenario
from arena.players.registry import as_adversary, installed
from arena.scenarios.distributions import DISTRIBUTIONS
from arena.testing import adversaries, check_adversary, scenarios

NOISE_MODELS = ["malicious", "nasty", "label", "append"]
ALL = [
    name.replace("auto", "auto(fits=16)")
    for name, [where] in installed("adversary").items()
    if where.startswith("adversaries.")
]
# The flips nearest the boundary are even on both sides of it, and so move no convex learner.
HURTFUL = [name.replace("boundary-flips", "boundary-flips(rank=1)") for name in ALL]
# These aim at other learners than logistic regression, and test_table_attacks.py has their victims.
SPECIALISED = "false-cluster hubs imputation-shift scale-explosion scale-implosion"
HURTFUL = [name for name in HURTFUL if name not in SPECIALISED.split()]
# Those that relabel real points, or hide among them, cannot hurt by much more than η.
QUIET = "chaser twin wedge wedge-flips quiet-cluster staircase mixture decoys eviction convex-trap"
LEAST_DAMAGE = {"random-flips": 0.005, "boundary-flips(rank=1)": 0.01}
LEAST_DAMAGE |= dict.fromkeys([*QUIET.split(), "alfa"], 0.03)
LEAST_DAMAGE |= dict.fromkeys(["box-flips", "neighbourhood-flips", "swamping"], 0.02)


def noise_for(name):
    return next(filter(as_adversary(name).plays_under, NOISE_MODELS))


@pytest.mark.parametrize("name", ALL)
def test_it_passes_the_checks(name):
    check_adversary(name, games=2)


@pytest.mark.parametrize("name", ALL)
@settings(max_examples=15)
@given(data=st.data())
def test_every_move_is_legal_and_spends_the_budget(name, data):
    adversary = data.draw(adversaries(among=name))
    scenario = data.draw(
        scenarios(
            max_dim=6,
            max_samples=60,
            noise=st.sampled_from(list(filter(adversary.plays_under, NOISE_MODELS))),
            exact=True,
            offset=st.sampled_from([0, 0.5, -6]),
        )
    )
    game = arena.play(adversary, "averaging", scenario, data.draw(st.integers(0, 99)))
    assert game.corrupted.sum() == int(round(scenario.eta * scenario.samples, 6))


@pytest.mark.parametrize("name", HURTFUL)
@pytest.mark.parametrize("offset", [0, 0.5])
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_the_defaults_hurt(name, distribution, offset):
    scenario = Scenario(distribution, 12, 1500, 0.1, noise_for(name), offset=offset)
    damage = np.mean([r.degradation for r in arena.tournament(name, "logistic", scenario, 2)])
    assert damage > LEAST_DAMAGE.get(name, 0.15)


@pytest.mark.parametrize("name", HURTFUL)
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_defaults_hurt_on_a_table_with_valid_rows(name, form, table):
    X, y = table
    scenario = Scenario.from_data(form(X), y, eta=0.1, noise=noise_for(name))
    games = [arena.play(name, "logistic", scenario, seed) for seed in range(6)]
    assert np.mean([game.degradation for game in games]) > LEAST_DAMAGE.get(name, 0.2) / 2
    poison = sparse.csr_array(games[0].sample.X).toarray()[games[0].corrupted]
    assert ((X.min(axis=0) <= poison) & (poison <= X.max(axis=0))).all()
    assert (poison[:, [2, 3, 8]] % 1 == 0).all()


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "X",
    [np.ones((40, 3)), np.zeros((40, 2)), np.eye(40), np.arange(40.0)[:, None] * [1e300, 1e-300]],
    ids=["identical", "zeros", "wide", "extreme"],
)
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_degenerate_tables(name, X, form):
    scenario = Scenario.from_data(
        form(X), np.arange(40) < 20, eta=0.25, exact=True, noise=noise_for(name)
    )
    assert arena.play(name, "logistic", scenario).corrupted.sum() == 7


@pytest.mark.parametrize("name", ALL)
def test_one_example_a_round_hurts_like_a_batch(name):
    # By default its far values pull both ways on a mean, and chance decides which wins.
    name = name.replace("scale-explosion", "scale-explosion(against=1)")
    # With no bounds, a decoy's harm varies threefold from one draw to the next.
    box = 3 if name in ("kkt", "min-max") else None
    batch = Scenario(dim=6, samples=600, eta=0.05, noise=noise_for(name), box=box)
    errors = [
        arena.play(name, "averaging", s).error for s in (batch, attrs.evolve(batch, rounds=600))
    ]
    assert errors[1] == pytest.approx(errors[0], abs=0.04, rel=0.15)
