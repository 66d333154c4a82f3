import json
import sys

import attrs
import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import arena
from arena import Scenario
from arena.records.summary import significantly_below

SMALL = Scenario(dim=5, samples=300, eta=0.1)


def errors(results):
    return {(r.adversary, r.learner, r.eta, r.seed): (r.error, r.clean_error) for r in results}


class Counting(arena.Learner):
    """Remembers earlier fits, which a tournament must not let it do."""

    fits = 0

    def fit(self, sample, rng):
        self.fits += 1
        return arena.Halfspace(sample.y @ sample.X + 20 * self.fits * rng.normal(size=sample.dim))


class Fragile(arena.Learner):
    def fit(self, sample, rng):
        if np.abs(sample.X).max() > 8:
            sys.exit("too far")
        return arena.Halfspace(sample.y @ sample.X)


class Greedy(arena.Adversary):
    def attack(self, view, rng):
        return view.flip(np.arange(len(view.sample)))


def test_adding_or_reordering_players_changes_no_other_game():
    few = arena.tournament(["twin", "far-outliers"], [Counting(), "svm"], SMALL, seeds=[4, 1])
    many = arena.tournament(
        ["mean-pull", "far-outliers", Greedy(), "twin"],
        ["svm", "perceptron", Counting()],
        [attrs.evolve(SMALL, eta=0.3), SMALL],
        seeds=5,
    )
    assert len(few) == 8
    assert errors(few).items() <= errors(many).items()
    game = arena.play("twin", "svm", SMALL, seed=4)
    assert errors(few)["twin", "svm", 0.1, 4] == (game.error, game.clean_error)


def test_the_worst_case_is_the_largest_mean_and_has_a_t_interval():
    results = arena.tournament(["random-flips", "mean-pull"], ["svm", "kls-uniform"], SMALL, 6)
    [summary] = results.summaries()
    found = [r.error for r in results if (r.adversary, r.learner) == ("mean-pull", "svm")]
    low, high = stats.ttest_1samp(found, 0).confidence_interval(0.95)
    worst = summary["svm"].worst
    assert (worst.mean - worst.margin, worst.mean + worst.margin) == pytest.approx((low, high))
    assert summary["svm"].worst_attack == "mean-pull"
    assert [standing.learner for standing in summary.standings] == ["kls-uniform", "svm"]


def test_a_learners_failure_counts_as_error_one():
    results = arena.tournament(["far-outliers", "twin"], [Fragile(), "averaging"], SMALL, 2)
    assert [(r.adversary, r.status, r.culprit, r.message) for r in results.failures] == 2 * [
        ("far-outliers", "failed", "learner", "SystemExit: too far")
    ]
    assert results.summaries()[0]["Fragile"].worst.mean == 1
    assert "100.0!" in results.table()


def test_an_adversarys_failure_leaves_the_learner_unranked():
    results = arena.tournament([Greedy(), "twin"], "svm", SMALL, 2)
    assert [r.status for r in results] == ["illegal", "ok"] * 2
    assert results.summaries()[0]["svm"].worst is None
    assert "overspent" in results.table()


def test_an_inapplicable_adversary_is_no_failure():
    results = arena.tournament(["mean-pull", "twin"], "svm", attrs.evolve(SMALL, noise="label"), 2)
    assert [r.status for r in results] == ["inapplicable", "ok"] * 2
    assert not results.failures
    assert results.summaries()[0]["svm"].worst_attack == "twin"


def test_a_learner_cannot_excuse_itself_from_an_attack():
    class Shy(arena.Learner):
        def fit(self, sample, rng):
            if np.abs(sample.X).max() > 8:
                raise arena.Inapplicable("outliers")
            return arena.Halfspace(sample.y @ sample.X)

    assert (
        arena.tournament(["far-outliers", "twin"], Shy(), SMALL, 2).summaries()[0]["Shy"].worst
        is None
    )


def test_repeats_are_dropped_and_namesakes_kept_apart():
    first, second = Counting(), Counting()
    second.fits = 5
    results = arena.tournament(["twin", "twin"], [first, second], [SMALL, SMALL], seeds=[0, 0, 1])
    assert len(results) == 4
    assert {s.learner for s in results.summaries()[0].standings} == {"Counting", "Counting #2"}


def test_players_and_distributions_that_only_look_alike_are_kept_apart():
    def flipping(count):
        class Flip(arena.Adversary):
            def attack(self, view, rng):
                return view.flip(view.rows[:count])

        return Flip()

    assert [r.corrupted for r in arena.tournament([flipping(0), flipping(1)], "svm", SMALL, 1)] == [
        0,
        1,
    ]
    scenarios = [attrs.evolve(SMALL, distribution=D) for D in (stats.norm(), stats.laplace())]
    records = [arena.tournament("twin", "svm", scenario, 1)[0] for scenario in scenarios]
    assert len(arena.Results(records).summaries()) == 2


def test_a_learners_crash_in_a_rehearsal_is_named():
    class Rehearsing(arena.Adversary):
        def attack(self, view, rng):
            return view.fit(view.sample[:0])

    [record] = arena.tournament(Rehearsing(), LogisticRegression(), SMALL, 1)
    assert "The learner raised this in view.fit" in record.message


@pytest.mark.parametrize("noise", ["malicious", "nasty", "label"])
def test_no_learner_is_below_the_floor_unless_told_the_target(noise):
    scenario = Scenario(dim=5, samples=3000, eta=0.1, noise=noise)
    leak = {}

    class Told(arena.Learner):
        def fit(self, sample, rng):
            best = max(leak.values(), key=lambda f: np.mean(f.predict(sample.X) == sample.y))
            return arena.Halfspace(best.weights + rng.normal(0, 0.02, 5))

    leak.update({seed: arena.Oracle(scenario, "twin", seed).target for seed in range(16)})
    honest = ["averaging", "kls-uniform", "perceptron", "logistic", "svm"]
    results = arena.tournament("twin", [*honest, Told()], scenario, seeds=16)
    [summary] = results.summaries()
    assert [s.learner for s in summary.standings if s.below_floor] == ["Told"]
    assert "Told is significantly below the floor" in results.table()
    assert summary["logistic"].worst.mean == pytest.approx(scenario.floor, rel=0.1)


@pytest.mark.parametrize(("below", "n"), [(6, 6), (7, 7), (9, 10), (10, 10), (62, 100), (63, 100)])
def test_the_floor_test_is_a_one_sided_sign_test(below, n):
    expected = stats.binomtest(below, n, alternative="greater").pvalue <= 0.01
    assert significantly_below([0.0] * below + [1.0] * (n - below), 0.1) == expected


@pytest.mark.parametrize("width", [60, 80])
def test_the_table_fits_whatever_the_players(width):
    attacks = [f"mean-pull(reach={r}, spread=0.5, depth=0.25)" for r in range(12)]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.123456, max_iter=1234))
    results = arena.tournament(attacks, [model, "svm"], attrs.evolve(SMALL, dim=2), seeds=2)
    text = results.table(width)
    assert max(map(len, text.splitlines())) <= width
    for name, estimate in results.summaries()[0]["svm"].attacks.items():
        assert name in text
        assert f"{100 * estimate.mean:.1f}" in text


def test_records_are_appended_with_their_versions(tmp_path):
    folder = tmp_path / "new" / "run"
    first = arena.tournament("far-outliers", "kls-uniform", SMALL, 2, out=folder)
    second = arena.tournament("far-outliers", "kls-uniform", SMALL, 3, out=folder)
    loaded = arena.Results.load(folder)
    assert list(loaded) == list(second) == [*first, second[2]]
    assert loaded.summaries() == second.summaries()
    line = json.loads((folder / "games.jsonl").read_text().splitlines()[0])
    assert line["format"] == 1
    assert line["versions"]["numpy"] == np.__version__
    assert line["removed_corrupted"] == line["corrupted"] > 0


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "games.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(arena.BadInput, match="format 2; upgrade"):
        arena.Results.load(tmp_path)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_record_replays(tmp_path):
    scenarios = [
        attrs.evolve(SMALL, distribution="student-t(df=4)", rounds=3, box=4, noise="append"),
        attrs.evolve(
            SMALL, target=arena.Halfspace([1, 2, 3, 4, 5], 0.1), exact=True, eta=np.float64(0.2)
        ),
        Scenario.from_file("iris", classes=["versicolor", "virginica"], eta=0.2, noise="nasty"),
    ]
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf))
    grid = {"logisticregression__max_iter": range(50, 52)}
    model = GridSearchCV(pipeline, grid, cv=StratifiedKFold(2, shuffle=True))
    learners = [model, "perceptron", "sklearn.linear_model:SGDClassifier(alpha=0.1)"]
    arena.tournament("mean-pull(reach=2, spread=1)", learners, scenarios, [5], out=tmp_path)
    lines = (tmp_path / "games.jsonl").read_text().splitlines()
    assert len(lines) == 9
    for record in map(json.loads, lines):
        game = arena.replay(record)
        assert [played.error for played in game.rounds] == record["round_errors"]
        assert game.clean_error == record["clean_error"]


def test_replay_asks_for_what_a_record_cannot_hold(table):
    class Local(Counting):
        pass

    X, y = table
    [record] = arena.tournament("twin", Local(), Scenario.from_data(X, y, eta=0.2), seeds=1)
    with pytest.raises(arena.BadInput, match="learner="):
        arena.replay(record)
    with pytest.raises(arena.BadInput, match=r"from memory.*scenario="):
        arena.replay(record, learner=Local())
    with pytest.raises(arena.BadInput, match="not the one"):
        arena.replay(record, learner=Local(), scenario=Scenario.from_data(X + 1, y))
    game = arena.replay(record, learner=Local(), scenario=Scenario.from_data(X, y))
    assert game.error == record.error


def test_a_suite_plays_by_name_and_its_search_is_recorded():
    results = arena.tournament("quick", "averaging", arena.Scenario(dim=3, samples=100), seeds=1)
    [searched] = [game for game in results if game.search is not None]
    assert len(results) > 1
    assert searched.adversary.startswith("auto")
    assert arena.replay(searched).search.chosen == searched.search["chosen"]
