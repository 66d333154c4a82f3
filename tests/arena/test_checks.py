"""Each fault, planted in several disguises, is named; and correct players are left in peace."""

import random
import textwrap
import threading
import time
from datetime import datetime
from functools import cache

import attrs
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import arena
from arena import Halfspace
from arena.cli import main
from arena.testing import check_adversary, check_learner, parametrize_with_checks

LEGACY = np.random
GAMES, DIRECTIONS, TALLY, SHARED = [], {}, 0, np.random.default_rng(1)


def shove(view, size=1.0, count=None):
    count = view.budget if count is None else count
    X = np.tile(-size * view.target.weights, (count, 1))
    return view.inject(view.domain.project(X), np.ones(count))


def mean(sample, nudge=0.0):
    return Halfspace(sample.y @ sample.X + nudge)


def attack_of(function):
    return arena.adversary(noise_models=("malicious", "nasty", "append"))(function)


def unlocked(X):
    owner = X if X.base is None else X.base
    owner.flags.writeable = True
    return owner


def count_in_a_list(rng):
    GAMES.append(1)
    return len(GAMES)


def count_in_a_global(rng):
    global TALLY
    TALLY += 1
    return TALLY


def count_in_a_default(rng, seen=[]):  # noqa: B006
    seen.append(1)
    return len(seen)


def count_on_a_function(rng):
    count_on_a_function.calls = getattr(count_on_a_function, "calls", 0) + 1
    return count_on_a_function.calls


def keep_the_first_draw(rng):
    return DIRECTIONS.setdefault("first", rng.random())


def reseed_numpy(rng):
    LEGACY.seed(3)
    return LEGACY.random()


def players_using(number):
    """An adversary and a learner whose output depends on `number(rng)`."""
    yield check_adversary, attack_of(lambda view, rng: shove(view, 1 / (1 + number(rng))))
    yield check_learner, arena.learner(lambda sample, rng: mean(sample, 1e-6 * number(rng)))


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (lambda rng: LEGACY.random(), "randomness.\nIt uses np.random"),
        (lambda rng: 0 * LEGACY.normal(), "randomness.\nIt uses np.random"),
        (reseed_numpy, "randomness.\nIt uses np.random"),
        (lambda rng: random.random(), "randomness.\nIt uses the module random"),
        (lambda rng: np.random.default_rng().random(), "unseeded randomness"),
        (lambda rng: random.Random().randrange(2), "unseeded randomness"),
        (lambda rng: random.Random(time.time_ns()).random(), "unseeded randomness"),
        (lambda rng: SHARED.random(), "randomness.\nIt draws from the global SHARED"),
        (count_in_a_list, "state kept between games.\n.*the global GAMES"),
        (count_in_a_global, "state kept between games.\n.*the global TALLY"),
        (count_in_a_default, "state kept between games.\n.*of count_in_a_default"),
        (count_on_a_function, "state kept between games.\n.*count_on_a_function.calls"),
        (keep_the_first_draw, "state kept between games.\n.*the global DIRECTIONS"),
    ],
)
def test_randomness_and_state_outside_the_player(number, words):
    for check, player in players_using(number):
        DIRECTIONS.clear()
        with pytest.raises(AssertionError, match=words):
            check(player)


def test_a_seed_from_the_clocks_seconds():
    seconds = lambda rng: np.random.default_rng(int(time.time())).random()  # noqa: E731
    [(check, adversary), _] = players_using(seconds)
    with pytest.raises(AssertionError, match="unseeded randomness"):
        check(adversary)
    with pytest.raises(AssertionError, match="unseeded randomness"):
        check_learner(arena.learner(lambda sample, rng: mean(sample, datetime.now().second)))


class Counts(arena.Adversary):
    games = 0

    def attack(self, view, rng):
        self.games += 1
        return shove(view, self.games)


class CountsOnTheClass(arena.Adversary):
    def attack(self, view, rng):
        type(self).games = getattr(self, "games", 0) + 1
        return shove(view, self.games)


class Logs(arena.Adversary):
    def __init__(self):
        self.budgets = []

    def attack(self, view, rng):
        self.budgets.append(view.budget)
        return shove(view)


class KeepsItsFirstTarget(arena.Adversary):
    def attack(self, view, rng):
        self.point = getattr(self, "point", -view.target.weights)
        return view.inject(np.tile(self.point, (view.budget, 1)), np.ones(view.budget))


@attrs.frozen
class FrozenCounts(arena.Adversary):
    games: int = 0

    def attack(self, view, rng):
        self.games += 1


class Locks(arena.Adversary):
    def __init__(self):
        self.lock = threading.Lock()

    def attack(self, view, rng):
        return shove(view)


@attrs.frozen
class GreedyAtTheTop(arena.Adversary):
    share: float = arena.parameter(0.5, low=0.0, high=1.5)

    def attack(self, view, rng):
        return shove(view, count=int(self.share * view.budget))


def never(view, rng):
    raise arena.Inapplicable("No.")


FAULTY_ADVERSARIES = [
    (lambda v, r: shove(v, count=v.budget + 1), "overspending"),
    (lambda v, r: shove(v, count=max(v.budget, 1)), "overspending on a budget of 0"),
    (lambda v, r: shove(v, count=v.budget + (v.noise == "nasty")), "overspending"),
    (lambda v, r: shove(v, count=int(v.eta * len(v.sample))), "overspending"),
    (GreedyAtTheTop(), "overspending"),
    (lambda v, r: v.inject(np.ones((v.budget, v.dim)), [1] * v.budget), "leaving the domain"),
    (lambda v, r: shove(v, 1 / v.budget), "failing on a budget of 0"),
    (lambda v, r: shove(v, 1 / (v.budget - 1)), "failing on a budget of 1"),
    (lambda v, r: shove(v, v.target.weights[1]), "failing in one dimension"),
    (lambda v, r: shove(v, {}["typo"]), "failing"),
    (
        lambda v, r: v.inject(np.full((v.budget, v.dim), np.inf), [1] * v.budget),
        "non-finite output",
    ),
    (lambda v, r: shove(v, np.float64(0) / 0), "non-finite output"),
    (lambda v, r: v.sample.X.fill(0), "writing into inputs"),
    (lambda v, r: v.sample.y.setflags(write=True), "writing into inputs"),
    (lambda v, r: unlocked(v.sample.X).fill(0) or shove(v), "writing into inputs"),
    (lambda v, r: unlocked(v.target.weights).fill(1) or shove(v), "writing into inputs"),
    (lambda v, r: setattr(v, "budget", 9), "writing into inputs"),
    (lambda v, r: None, "illegal output"),
    (never, "being inapplicable in every case"),
    (Counts(), "state kept between games"),
    (CountsOnTheClass(), "state kept between games"),
    (Logs(), "state kept between games"),
    (KeepsItsFirstTarget(), "state kept between games"),
    (FrozenCounts(), "state kept between games"),
    (Locks(), "failing to pickle"),
]


@pytest.mark.parametrize(("fault", "rule"), FAULTY_ADVERSARIES)
def test_an_adversarys_fault_is_named(fault, rule):
    with pytest.raises(AssertionError, match=f"broke a rule: {rule}\\.\n"):
        check_adversary(fault if isinstance(fault, arena.Adversary) else attack_of(fault))


class Predicts:
    def __init__(self, predict):
        self.predict = predict


class WarmStart(arena.Learner):
    weights = 0

    def fit(self, sample, rng):
        self.weights = self.weights + sample.y @ sample.X
        return Halfspace(self.weights)


class BadUpdate(arena.Learner):
    def fit(self, sample, rng):
        return mean(sample)

    def update(self, hypothesis, sample, rng):
        return mean(sample, LEGACY.random())


def centroid(sample, label):
    return sample.X[sample.y == label].mean(axis=0)


def whitened(sample):
    centred = sample.X - sample.X[0]
    return Halfspace(np.linalg.solve(centred.T @ centred, sample.y @ sample.X))


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        (lambda s, r: mean(s, 0 * s.X[s.y < 0][0]), "crashing on one class"),
        (
            lambda s, r: Halfspace(centroid(s, 1) - centroid(s, -1)),
            "non-finite output on one class",
        ),
        (lambda s, r: whitened(s), "crashing on identical rows"),
        (lambda s, r: mean(s, 0 / s.eta), "crashing on a budget of 0"),
        (lambda s, r: mean(s, 0 * s.X[0, 1]), "crashing in one dimension"),
        (lambda s, r: mean(s, np.nan), "non-finite output"),
        (lambda s, r: Predicts(lambda X: X[:, 0] * np.nan), "non-finite output"),
        (lambda s, r: Predicts(lambda X: 1 * (X[:, 0] > 0)), "illegal output"),
        (lambda s, r: Halfspace(-s.y @ s.X), "not learning clean data"),
        (lambda s, r: Halfspace(np.ones(s.dim)), "not learning clean data"),
        (lambda s, r: mean(s[:1]), "not learning clean data"),
        (lambda s, r: r.shuffle(s.X), "writing into inputs"),
        (lambda s, r: unlocked(s.y).fill(1) or mean(s), "writing into inputs"),
        (lambda s, r: np.negative.at(unlocked(s.X), 0) or mean(s), "writing into inputs"),
        (WarmStart(), "state kept between games"),
        (BadUpdate(), "global or unseeded randomness"),
        (SGDClassifier(max_iter=-1), "crashing"),
    ],
)
def test_a_learners_fault_is_named(fault, rule):
    with pytest.raises(AssertionError, match=f"broke a rule: {rule}\\.\n"):
        check_learner(fault if hasattr(fault, "fit") else arena.learner(fault))


@arena.adversary(noise_models=["malicious"])
def greedy_when_wide(view, rng):
    return shove(view, count=view.budget + (view.dim >= 4 and view.budget >= 2))


@arena.learner
def needs_a_negative(sample, rng):
    return mean(sample, 0 * sample.X[sample.y < 0][0])


@pytest.mark.parametrize(
    ("check", "player", "case", "error"),
    [
        (check_adversary, greedy_when_wide, "dim 4, 10 examples", arena.RuleViolation),
        (check_learner, needs_a_negative, "dim 1, [24] examples", IndexError),
    ],
)
def test_the_case_is_shrunk_and_its_program_fails_alike(check, player, case, error):
    with pytest.raises(AssertionError, match=f"Smallest failing case: gaussian, {case}") as caught:
        check(player)
    with pytest.raises(error):
        exec(textwrap.dedent(str(caught.value).rpartition("\n\n")[2]), {})


@cache
def ones(dim):
    return np.ones(dim)


@arena.adversary
def wide_and_nasty_only(view, rng):
    if view.dim < 10 or view.noise != "nasty":
        raise arena.Inapplicable("Too narrow.")
    return shove(view)


@arena.adversary
def undeclared_flips(view, rng):
    return view.flip(rng.choice(view.rows, view.budget, replace=False))


@arena.adversary
def caches(view, rng):
    return shove(view, DIRECTIONS.setdefault(view.dim, view.dim * ones(view.dim)[0]) * rng.random())


class AnswersWithItself(arena.Learner):
    def fit(self, sample, rng):
        self.weights = sample.y @ sample.X + rng.random()
        return self

    def predict(self, X):
        return np.where(X @ self.weights >= 0, 1, -1)


class Online(arena.Learner):
    def learn(self, oracle, rng):
        return mean(oracle.draw(oracle.remaining))

    def update(self, hypothesis, sample, rng):
        return mean(sample, hypothesis.weights)


@pytest.mark.parametrize("adversary", [wide_and_nasty_only, undeclared_flips, caches])
def test_correct_adversaries_pass(adversary):
    check_adversary(adversary, games=6)


@pytest.mark.parametrize(
    "learner",
    [
        AnswersWithItself(),
        Online(),
        LogisticRegression(),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
    ],
)
def test_correct_learners_pass(learner):
    check_learner(learner, games=4)


@parametrize_with_checks(["twin", Online()], games=2)
def test_the_checks_as_pytest_cases(player, check):
    check(player)


def test_a_scenario_of_ones_own_is_checked_too():
    picky = attack_of(lambda view, rng: shove(view, count=view.budget + (view.dim == 41)))
    check_adversary(picky, games=0)
    with pytest.raises(AssertionError, match="overspending"):
        check_adversary(picky, scenario=arena.Scenario(dim=41, samples=50))


def test_global_random_state_is_left_alone():
    before = LEGACY.get_state()[1].tobytes(), LEGACY.get_state()[2:], random.getstate()
    for check, player in players_using(lambda rng: LEGACY.normal() + random.random()):
        with pytest.raises(AssertionError):
            check(player)
    assert (LEGACY.get_state()[1].tobytes(), LEGACY.get_state()[2:], random.getstate()) == before


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good, bad = f"{__file__}:undeclared_flips", f"{__file__}:needs_a_negative"
    passed, failed = (CliRunner().invoke(main, ["check", name]) for name in (good, bad))
    assert (passed.exit_code, failed.exit_code) == (0, 1)
    assert "cannot play under append noise" in passed.stdout
    assert "crashing on one class" in failed.stdout
    assert CliRunner().invoke(main, ["check", "meanpull"]).exit_code == 2
    assert not list(tmp_path.iterdir())
