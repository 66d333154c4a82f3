from contextlib import suppress

import attrs
import numpy as np
import pytest
from scipy import stats

import arena
from arena import Scenario

NOISE = ["malicious", "nasty", "label", "append"]
SMALL = Scenario(dim=5, samples=400, eta=0.1)


@attrs.frozen
class Shove(arena.Adversary):
    reach: float = arena.parameter(3.0, low=0.1, high=30.0)

    def attack(self, view, rng):
        X = np.tile(-self.reach * view.target.weights, (view.budget, 1))
        return view.inject(view.domain.project(X), np.ones(view.budget))


@attrs.frozen
class Answering(arena.Learner):
    answer: object

    def fit(self, sample, rng):
        return self.answer(sample)


@attrs.frozen
class Moving(arena.Adversary):
    move: object

    def attack(self, view, rng):
        return self.move(view)


MEAN = Answering(lambda sample: arena.Halfspace(sample.y @ sample.X))


@pytest.mark.parametrize("noise", NOISE)
def test_the_number_of_corrupted_rows_is_binomial(noise):
    scenario = Scenario(dim=2, samples=40, eta=0.2, noise=noise)
    counts = [arena.play("random-flips", MEAN, scenario, s).corrupted.sum() for s in range(600)]
    edges = np.array([-1, 4, 5, 6, 7, 8, 9, 10, 11, 40])
    observed = np.histogram(counts, edges + 0.5)[0]
    assert stats.chisquare(observed, 600 * np.diff(stats.binom.cdf(edges, 40, 0.2))).pvalue > 1e-3


@pytest.mark.parametrize(("eta", "count"), [(0.29, 29), (0.057, 5), (0, 0)])
@pytest.mark.parametrize("rounds", [1, 7])
def test_exact_fixes_the_total(eta, count, rounds):
    scenario = Scenario(dim=3, samples=100, eta=eta, exact=True, rounds=rounds)
    assert arena.play(Shove(), MEAN, scenario).corrupted.sum() == count


@pytest.mark.parametrize("learner", ["averaging", "kls-uniform", "perceptron", "logistic", "svm"])
@pytest.mark.parametrize("settings", [{}, {"rounds": 3, "offset": 0.5}, {"distribution": "cube"}])
def test_no_noise_is_the_clean_run(learner, settings):
    game = arena.play("mean-pull", learner, attrs.evolve(SMALL, eta=0, stated_eta=0.1, **settings))
    noisy = arena.play("mean-pull", learner, attrs.evolve(SMALL, **settings))
    assert game.degradation == 0
    assert game.error == noisy.clean_error
    assert game.sample.eta == 0.1


def test_a_larger_rate_only_adds_heads_to_the_same_sample():
    low, high = (arena.play(Shove(), MEAN, attrs.evolve(SMALL, eta=eta)) for eta in (0.05, 0.3))
    assert high.corrupted[low.corrupted].all()
    assert high.corrupted.sum() > low.corrupted.sum()
    assert (low.sample.X == high.sample.X)[~high.corrupted].all()


@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
@pytest.mark.parametrize("rounds", [1, 4])
def test_the_mask_marks_exactly_the_poison(noise, rounds):
    scenario = attrs.evolve(SMALL, noise=noise, rounds=rounds)
    game = arena.play(Shove(), MEAN, scenario)
    clean = arena.Oracle(attrs.evolve(scenario, eta=0), Shove()).draw(400)
    assert ((game.sample.X == -3 * game.target.weights).all(axis=1) == game.corrupted).all()
    survivors = clean if noise == "append" else clean[~game.corrupted]
    assert (game.sample.X[~game.corrupted] == survivors.X).all()
    assert (game.sample.y[~game.corrupted] == survivors.y).all()


@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
def test_the_place_of_a_row_says_nothing(noise):
    def half_in_order(view):
        count = view.budget // 2
        return view.inject(np.outer(np.arange(count), np.ones(5)), np.ones(count))

    game = arena.play(Moving(half_in_order), MEAN, attrs.evolve(SMALL, samples=8000, noise=noise))
    places = np.flatnonzero(game.corrupted)
    assert stats.kstest(places / len(game.sample), "uniform").pvalue > 1e-3
    assert stats.spearmanr(places, game.sample.X[places, 0]).pvalue > 1e-3


def test_the_oracle_deals_the_games_sample_in_pieces():
    scenario = attrs.evolve(SMALL, rounds=6)
    oracle, game = arena.Oracle(scenario, Shove(), 3), arena.play(Shove(), MEAN, scenario, 3)
    pieces = [oracle.draw(m).X for m in (0, 1, 150, 249)]
    assert (np.vstack(pieces) == game.sample.X).all()
    assert (oracle.corrupted == game.corrupted).all()
    with pytest.raises(arena.BadInput, match="0 left"):
        oracle.draw(1)


def test_the_players_alternate():
    views, answers = [], []

    def move(view):
        views.append(view)
        return view.flip(view.rows)

    def answer(sample):
        answers.append((len(sample), MEAN.answer(sample)))
        return answers[-1][1]

    game = arena.play(Moving(move), Answering(answer), attrs.evolve(SMALL, rounds=4))
    sizes, hypotheses = zip(*answers[1:], strict=True)  # The first answer is the clean run's.
    assert sizes == (100, 200, 300, 400)
    assert [(v.round, len(v.history), len(v.sample)) for v in views] == [
        (i, i, 100) for i in range(4)
    ]
    assert [turn.hypothesis for turn in views[3].history] == list(hypotheses[:3])
    assert list(views[1].history[-1].move.rows) == list(views[0].rows)
    angles = [np.arccos(h.normal_form()[0] @ game.target.weights) for h in hypotheses]
    assert [r.error for r in game.rounds] == pytest.approx(np.divide(angles, np.pi))
    assert [r.corrupted for r in game.rounds] == [view.budget for view in views]
    assert game.error == game.rounds[-1].error


def test_an_online_learner_gets_only_the_new_examples():
    sizes = []

    class Online(arena.Learner):
        def fit(self, sample, rng):
            return MEAN.answer(sample)

        def update(self, hypothesis, sample, rng):
            sizes.append(len(sample))
            return arena.Halfspace(hypothesis.weights + sample.y @ sample.X)

    game = arena.play(Shove(), Online(), attrs.evolve(SMALL, rounds=400))
    assert set(sizes) == {1}
    assert game.error == pytest.approx(arena.play(Shove(), MEAN, SMALL).error)


def test_history_keeps_the_answers_of_a_learner_that_updates_in_place():
    seen = []

    class Counter:
        rounds = 1

        def predict(self, X):
            return np.ones(len(X))

    class InPlace(arena.Learner):
        def fit(self, sample, rng):
            return Counter()

        def update(self, hypothesis, sample, rng):
            hypothesis.rounds += 1
            return hypothesis

    def look(view):
        seen[:] = [turn.hypothesis.rounds for turn in view.history]
        return view.flip([])

    arena.play(Moving(look), InPlace(), attrs.evolve(SMALL, rounds=4))
    assert seen == [1, 2, 3]


def test_a_learner_may_draw_for_itself_but_not_too_much():
    class Drawing(arena.Learner):
        def __init__(self, extra):
            self.extra = extra

        def learn(self, oracle, rng):
            assert [name for name in dir(oracle) if name[0] != "_"] == ["draw", "remaining"]
            parts = oracle.draw(150), oracle.draw(oracle.remaining + self.extra)
            return arena.Halfspace(sum(part.y @ part.X for part in parts))

    expected = arena.play(Shove(), MEAN, SMALL).error
    assert arena.play(Shove(), Drawing(0), SMALL).error == pytest.approx(expected)
    with pytest.raises(arena.RuleViolation, match=r"Drawing.*251 examples, with 250 remaining"):
        arena.play(Shove(), Drawing(1), SMALL)


def test_a_learner_is_handed_nothing_but_its_rows():
    handed = []

    class Snoop(arena.Learner):
        def fit(self, sample, rng):
            handed.append((sample, rng.bit_generator.seed_seq.entropy))
            return MEAN.answer(sample)

    arena.play(Shove(), Snoop(), attrs.evolve(SMALL, rounds=2, eta=0), seed=7)
    for sample, entropy in handed:
        assert entropy > 2**64
        assert sample.X.base.shape == sample.X.shape


@pytest.mark.parametrize("noise", ["malicious", "nasty", "append"])
def test_a_rehearsal_foretells_the_game_and_leaves_it_alone(noise):
    draws, foretold = [], []

    class Noting(arena.Learner):
        def fit(self, sample, rng):
            draws.append(rng.random())
            return MEAN.answer(sample)

    def rehearse(view):
        move = Shove().attack(view, None)
        foretold.append(view.error(view.fit(view.after(move))))
        return move

    scenario = attrs.evolve(SMALL, noise=noise, rounds=2)
    game = arena.play(Moving(rehearse), Noting(), scenario)
    assert foretold == [r.error for r in game.rounds]
    assert game.rounds == arena.play(Shove(), MEAN, scenario).rounds
    assert draws[1] != draws[2]


def test_without_a_closed_form_the_error_is_counted_on_fresh_examples():
    class Wrapped:
        def __init__(self, sample):
            self.predict = MEAN.answer(sample).predict

    counted = arena.play(Shove(10), Answering(Wrapped), SMALL).error
    assert counted == pytest.approx(arena.play(Shove(10), MEAN, SMALL).error, abs=0.005)


def test_a_halfspace_that_overrides_predict_is_judged_by_it():
    class Contrary(arena.Halfspace):
        def predict(self, X):
            return -super().predict(X)

    assert arena.play(Shove(), Answering(lambda s: Contrary(s.y @ s.X)), SMALL).error > 0.8


@pytest.mark.parametrize("rows", [np.arange(400) < 100, np.arange(100), list(range(100))])
def test_removed_rows_are_told_apart(rows):
    learner = Answering(lambda s: arena.Halfspace(s.y @ s.X, distrusted=rows))
    game = arena.play(Shove(), learner, SMALL)
    assert game.removed_corrupted == game.corrupted[:100].sum() > 0
    assert game.removed_clean == 100 - game.removed_corrupted


class Predicting:
    def __init__(self, predict):
        self.predict = predict


@pytest.mark.parametrize(
    ("answer", "rule"),
    [
        (None, "predict"),
        (arena.Halfspace([1, 2]), "2 weights"),
        (Predicting(lambda X: (X[:, 0] > 0) * 1), r"\+1 or -1; got 0"),
        (Predicting(lambda X: np.ones((len(X), 1))), "one label a row"),
        (arena.Halfspace(np.ones(5), distrusted=[400]), "distrusted"),
    ],
)
def test_a_malformed_answer_is_refused(answer, rule):
    with pytest.raises(arena.RuleViolation, match=f"(?s)learner Answering.*broke a rule.*{rule}"):
        arena.play(Shove(), Answering(lambda sample: answer), SMALL)


def points(count, value=0.0):
    return np.full((count, 5), value), np.ones(count)


def others_row(view):
    return np.setdiff1d(np.arange(400), view.rows)[:1]


@pytest.mark.parametrize(
    ("settings", "move", "rule"),
    [
        ({}, lambda v: v.inject(*points(v.budget + 1)), "overspent"),
        ({"noise": "append"}, lambda v: v.inject(*points(v.budget + 1)), "overspent"),
        ({"noise": "label"}, lambda v: v.flip(v.rows), "overspent"),
        ({"noise": "nasty"}, lambda v: v.replace(v.rows, *points(400)), "overspent"),
        ({}, lambda v: v.flip(others_row(v)), "not its own"),
        ({}, lambda v: v.replace(others_row(v), *points(1)), "not its own"),
        ({"noise": "nasty"}, lambda v: v.flip([-1]), "not its own"),
        ({"noise": "nasty"}, lambda v: v.flip([400]), "not its own"),
        ({"noise": "append"}, lambda v: v.flip([0]), "not its own"),
        ({}, lambda v: v.flip(v.rows[[0, 0]]), "same row twice"),
        ({}, lambda v: v.flip([0.5]), "indices"),
        ({}, lambda v: v.replace(v.rows[:2], *points(1)), "one example a row"),
        ({"radius": 2}, lambda v: v.inject(*points(1, 1.0)), "left the domain.*norm is above 2"),
        ({"box": 2}, lambda v: v.inject(*points(1, 2.001)), "left the domain.*range"),
        ({}, lambda v: v.inject(*points(1, np.nan)), "NaN"),
        ({}, lambda v: v.inject(*points(1, np.inf)), "finite"),
        ({}, lambda v: v.inject(np.ones((1, 5)), [0]), r"labels must be \+1 or -1"),
        ({}, lambda v: v.inject(np.ones((1, 4)), [1]), "shape"),
        ({}, lambda v: v.inject(np.ones((1, 5)) * 1j, [1]), "numbers"),
        ({"noise": "label"}, lambda v: v.replace([0], *points(1)), "only labels may change"),
        ({"noise": "label"}, lambda v: v.inject(*points(1)), "only labels may change"),
        ({}, lambda v: points(1), "must return view.inject"),
    ],
)
def test_the_referee_names_the_adversary_and_the_rule(settings, move, rule):
    with pytest.raises(arena.RuleViolation, match=f"adversary Moving.*broke a rule.*{rule}"):
        arena.play(Moving(move), MEAN, attrs.evolve(SMALL, **settings))


def test_points_that_did_not_change_need_not_be_in_the_domain():
    move = Moving(lambda v: v.replace(v.rows, v.sample.X[v.rows], -v.sample.y[v.rows]))
    scenario = attrs.evolve(SMALL, radius=0.01)
    assert (
        arena.play(move, MEAN, scenario).error == arena.play("random-flips", MEAN, scenario).error
    )


@pytest.mark.parametrize("form", ["drawn", "dense", "sparse"])
def test_writing_into_the_view_cannot_change_the_game(form, table):
    from scipy import sparse

    def vandalise(view):
        rows = view.rows.copy()
        X = view.sample.X.data if form == "sparse" else view.sample.X
        arrays = [X, view.sample.y, view.rows, view.target.weights, view.domain.high]
        for turn in view.history:
            arrays += [turn.move.rows, turn.move.y, turn.hypothesis.weights]
        for array in [*arrays, view.after(view.flip(rows)).y]:
            with suppress(ValueError):
                array.setflags(write=True)
                array[...] = 1
            # This ignores the read-only flag.
            with suppress(ValueError, IndexError):
                np.negative.at(array, np.arange(array.size if array.ndim == 1 else 2))
        return view.flip(rows)

    X = sparse.csr_array(table[0]) if form == "sparse" else table[0]
    scenario = attrs.evolve(SMALL if form == "drawn" else Scenario.from_data(X, table[1]), rounds=3)
    games = [arena.play(a, "perceptron", scenario) for a in (Moving(vandalise), "random-flips")]
    assert games[0].rounds == games[1].rounds
    assert (games[0].sample.X != games[1].sample.X).sum() == 0


def test_a_game_neither_reads_nor_moves_global_random_state():
    errors = set()
    for seed in (1, 2):
        np.random.seed(seed)  # noqa: NPY002
        errors.add(arena.play("twin", "sklearn.linear_model:SGDClassifier", SMALL).error)
        assert np.random.random() == np.random.RandomState(seed).random()  # noqa: NPY002
    assert len(errors) == 1
