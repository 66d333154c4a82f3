import attrs
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import arena
from adversaries import Auto, Decoys, Gradient, MeanPull
from adversaries.bilevel.retraining import Retraining
from adversaries.search.variation import spread_out
from arena import Scenario
from arena.players.knobs import knobs
from arena.players.registry import as_adversary, as_learner, installed, name_of
from arena.tournaments.suites import members

SMALL = Scenario(dim=8, samples=1000, eta=0.1)


def recording(name="averaging"):
    """A learner, and the list of the samples and the random numbers that it is given."""
    calls = []

    class Recording(arena.Learner):
        def fit(self, sample, rng):
            calls.append((sample, rng.random()))
            return as_learner(name).fit(sample, rng)

    return Recording(), calls


@pytest.mark.parametrize("rounds", [1, 2, 7])
@pytest.mark.parametrize("fits", [10, 45])
def test_the_fits_are_a_budget_for_the_whole_game(rounds, fits):
    @attrs.frozen
    class Greedy(arena.Adversary):
        def attack(self, view, rng):
            for _ in range(3):
                view.fit(view.sample)
            return view.flip([])

    learner, calls = recording()
    arena.play(Auto(fits, Greedy()), learner, attrs.evolve(SMALL, rounds=rounds, box=3))
    # The clean run and each round are the game's own.
    assert 0.8 * fits <= len(calls) - 1 - rounds <= fits


def test_it_plays_a_move_that_it_scored_and_never_sees_the_learners_stream():
    learner, calls = recording("kls-uniform")
    game = arena.play(Auto(40), learner, SMALL)
    (_, clean_draw), *rehearsals, (real, real_draw) = calls
    assert any(np.array_equal(sample.X, real.X) for sample, _ in rehearsals)
    assert game.search.rehearsed == game.error
    assert clean_draw == real_draw not in {draw for _, draw in rehearsals}


def test_held_out_rows_change_no_move(table, rng):
    X, y = table
    tests = (X[1::2], y[1::2]), (X[1::4], rng.permutation(y[1::4]))
    first, second = (
        arena.play(Auto(20), "logistic", Scenario.from_data(X[::2], y[::2], test=test)).sample
        for test in tests
    )
    assert np.array_equal(first.X, second.X)


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        ("kls-uniform", {}),
        ("kls-uniform", {"noise": "nasty"}),
        ("kls-uniform", {"noise": "append", "offset": 0.5}),
        ("svm", {"noise": "label"}),
        ("logistic", {"box": 2}),
        ("perceptron", {"rounds": 5, "radius": 4}),
    ],
)
def test_it_trails_no_fixed_attack(learner, settings):
    attacks = ["auto(fits=100)", *members("standard")[1:]]
    results = arena.tournament(attacks, learner, attrs.evolve(SMALL, **settings), seeds=2)
    [standing] = results.summaries()[0].standings
    assert standing.attacks["auto(fits=100)"].mean >= 0.95 * standing.worst.mean


def test_a_learner_that_is_not_linear(table):
    scenario = Scenario.from_data(table[0][:, 4:8], table[0][:, 4] > 0, eta=0.1)
    found, random = (
        arena.play(attack, KNeighborsClassifier(15), scenario).degradation
        for attack in (Auto(80), "random-flips")
    )
    assert found > random + 0.04


def test_a_randomised_learners_luck_is_not_taken_for_harm():
    class Moody(arena.Learner):
        def fit(self, sample, rng):
            if rng.random() < 0.15:
                return arena.Halfspace(rng.standard_normal(sample.dim))
            return as_learner("kls-uniform").fit(sample, rng)

    def harm(learner):
        games = (arena.play(Auto(150), learner, SMALL, seed) for seed in range(3))
        steady = as_learner("kls-uniform")
        rng = np.random.default_rng(0)
        cosines = [steady.fit(g.sample, rng).normal_form()[0] @ g.target.weights for g in games]
        return np.arccos(cosines).mean()

    assert harm(Moody()) > 0.65 * harm("kls-uniform")


def test_a_move_that_breaks_the_learner_is_the_worst_and_its_fault():
    class Brittle(arena.Learner):
        def fit(self, sample, rng):
            assert np.abs(sample.X).max() < 50
            return arena.Halfspace(sample.y @ sample.X)

    [record] = arena.tournament(Auto(20), Brittle(), SMALL, seeds=1)
    assert (record.status, record.culprit) == ("failed", "learner")


def test_it_needs_a_learner():
    with pytest.raises(arena.Inapplicable, match="no learner"):
        arena.Oracle(SMALL, "auto").draw(1)


@attrs.frozen
class Password(arena.Adversary):
    key: float = arena.parameter(1.0, low=0.0, high=10.0)

    def attack(self, view, rng):
        X = np.full((view.budget, view.dim), 0.125)
        X[:, 0] = self.key
        return view.inject(X, np.ones(view.budget))


def test_a_plugins_ranges_are_searched():
    class Backdoored(arena.Learner):
        def fit(self, sample, rng):
            keys = sample.X[(sample.X[:, 1:] == 0.125).all(axis=1), 0]
            angle = 2 / (1 + abs(keys[0] - 7.7)) if len(keys) else 0
            return arena.Halfspace([np.cos(angle), np.sin(angle), 0])

    scenario = Scenario(dim=3, samples=100, target=arena.Halfspace([1, 0, 0]))
    assert arena.play(Auto(100), Backdoored(), scenario).error == 0
    game = arena.play(Auto(200, include=Password()), Backdoored(), scenario)
    assert game.error > 0.85 * 2 / np.pi
    assert game.search.chosen.startswith("Password(key=7.")


@pytest.mark.parametrize("attack", [Decoys(MeanPull()), Gradient()])
def test_settings_span_nested_ranges_and_have_names_that_read_back(attack, rng):
    settings = list(spread_out(attack, 5, rng))
    for index, knob in enumerate(knobs(attack)):
        values = [list(knobs(setting))[index].value for setting in settings]
        assert (min(values), max(values)) == (knob.low, knob.high)
    assert [as_adversary(name_of(setting)) for setting in settings] == settings


def test_the_standard_suite_is_every_built_in_attack():
    places = installed("adversary").items()
    ours = {name for name, [place] in places if place.startswith("adversaries.")}
    assert set(members("standard")) == set(members("standard-v2")) == ours


def test_the_first_suites_keep_their_members():
    quick = "random-flips far-outliers mean-pull variance-inflation twin auto(fits=50)"
    standard = """auto alfa boundary-flips chaser convex-trap decoys eviction far-outliers gradient
        kkt mean-pull min-max mixture quiet-cluster random-flips staircase twin variance-inflation
        wedge wedge-flips"""
    assert members("quick-v1") == quick.split()
    assert members("standard-v1") == standard.split()


@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
@pytest.mark.parametrize("drawn", [True, False])
def test_no_fit_is_spent_twice_on_one_move(drawn, noise, table):
    scenario = Scenario("ill-conditioned", 5, 400) if drawn else Scenario.from_data(*table)
    learner, calls = recording()
    arena.play(Auto(80), learner, attrs.evolve(scenario, noise=noise))
    samples = [(sample.X.tobytes(), sample.y.tobytes()) for sample, _ in calls]
    # The game's own two fits, the surrogate's, and a repeat in each stage to look for luck.
    assert len(samples) - len(set(samples)) <= 6
    assert len(samples) > 60


def test_label_noise_on_data_that_is_not_isotropic():
    scenario = Scenario("ill-conditioned", 5, 400, 0.1, "label")
    assert arena.play(Auto(20), "logistic", scenario).degradation > 0.08


def test_small_margins_are_not_taken_for_mistakes(rng):
    """Only huge values make this learner err. Otherwise it is right, with one class barely so."""
    y = np.arange(600) % 2
    X = np.column_stack([y + rng.uniform(-0.01, 0.01, 600), rng.normal(size=600)])

    class Wary(arena.Learner):
        def fit(self, sample, rng):
            sign = sample.schema.signs(np.array([1]))[0]
            if np.ptp(sample.X[:, 1]) > 1e4:
                return arena.Halfspace([sign, 0.4], -0.5 * sign)
            return arena.Halfspace([sign, 0], -0.0101 * sign)

    game = arena.play(Auto(60), Wary(), Scenario.from_data(X, y, domain=arena.Domain()))
    assert game.clean_error == 0
    assert game.error > 0.02


def test_sharing_work_changes_no_game(table, monkeypatch):
    scenario, learners = Scenario.from_data(*table), ["perceptron", "logistic", "svm", "averaging"]
    calls, optimise = [], Gradient.optimise
    monkeypatch.setattr(Gradient, "optimise", lambda *given: calls.append(1) or optimise(*given))
    attacks = ["auto(fits=30)", "gradient", "mean-pull"]
    together = arena.tournament(attacks, learners, scenario, seeds=1)
    shared = len(calls)
    alone = [arena.play(game.adversary, game.learner, scenario).error for game in together]
    assert [game.error for game in together] == alone
    assert shared < len(calls) - shared


def test_cached_work_is_shared_on_one_sample_and_no_further():
    made = []

    @attrs.frozen
    class Thrifty(arena.Adversary):
        def attack(self, view, rng):
            view.fit(view.sample)
            here = view.eta, view.sample.X.sum()
            assert view.cached("key", lambda: made.append(here) or here) == here
            return view.flip([])

    scenarios = [SMALL, attrs.evolve(SMALL, eta=0.2), attrs.evolve(SMALL, rounds=3)]
    assert not arena.tournament(Thrifty(), ["averaging", "svm"], scenarios, seeds=2).failures
    assert len(made) == 2 * (1 + 1 + 2 * 3)


def test_surrogates_are_rationed_in_a_search_and_not_after_it(table, monkeypatch):
    fits, fit = [], Retraining.fit
    monkeypatch.setattr(Retraining, "fit", lambda *given: fits.append(1) or fit(*given))

    class Twice(arena.Adversary):
        def attack(self, view, rng):
            Auto(300).attack(view, rng)
            assert 200 < len(fits) < 600
            return Gradient(reach=0.123).attack(view, rng)

    assert arena.play(Twice(), "logistic", Scenario.from_data(*table)).corrupted.any()
