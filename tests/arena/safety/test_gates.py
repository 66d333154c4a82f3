"""A gate passes only on evidence."""

import json
import statistics
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import arena
from arena.testing import assert_tolerates

TINY = "--dim 5 --samples 200 --jobs 1 --timeout inf"
SMALL = arena.Scenario(dim=5, samples=200)


def turned(angle):
    """A learner with this error on Gaussian data whose target is the first axis."""

    @arena.learner
    def learner(sample, rng):
        error = angle(sample, rng)
        return arena.Halfspace([np.cos(np.pi * error), np.sin(np.pi * error)])

    return learner


PLANE = arena.Scenario(dim=2, samples=200, target=arena.Halfspace([1, 0]))


def poisoned(sample):
    return (np.sign(sample.X[:, 0]) != sample.y).any()


def test_a_crash_on_a_search_seed_alone_fails_the_stress_test(command, learner):
    far = "(np.linalg.norm(sample.X, axis=1) > 6)"
    name = learner(f"assert {far}.sum() <= 12", f"sample = sample[~{far}]")
    run = command(f"stress {name} -a far-outliers {TINY} --max-error 0.2 --json")
    found = json.loads(run.stdout)
    assert (run.exit_code, found["passed"], found["error"] < 0.2) == (1, False, True)
    assert found["objections"] == ["The learner failed in 2 of 7 games."]
    unbounded = arena.stress(name, SMALL, adversaries="far-outliers")
    assert (unbounded.passed, len(unbounded.failures)) == (False, 2)


def test_a_close_gate_takes_more_seeds_and_passes_only_if_they_settle_it():
    noisy = turned(lambda sample, rng: rng.uniform(0.05, 0.15))
    found = {
        bound: arena.stress(noisy, PLANE, adversaries="random-flips", seeds=2, max_error=bound)
        for bound in (0.09, 0.125)
    }
    assert (found[0.09].passed, found[0.125].passed) == (False, True)
    assert len(found[0.125].seeds) == len(found[0.125].games) > 2
    assert found[0.125].error + found[0.125].margin <= 0.125
    errors = [arena.play("random-flips", noisy, PLANE, seed).error for seed in range(2, 42)]
    bound = statistics.fmean(errors) + 0.001
    close = arena.stress(noisy, PLANE, adversaries="random-flips", seeds=40, max_error=bound)
    assert "too close" in close.objections[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_crash_in_a_quarter_of_the_games_is_not_tolerated(seed):
    def angle(sample, rng):
        assert np.abs(sample.X).max() < 8 or rng.random() > 0.25, "too far"
        return 0.01

    with pytest.raises(AssertionError, match=r"(?s)it fails under.*too far"):
        assert_tolerates(
            turned(angle), max_error=0.15, scenario=PLANE, among="far-outliers", seed=seed
        )


@pytest.mark.parametrize("seed", range(4))
def test_a_mean_error_just_above_the_bound_is_not_tolerated(seed):
    learner = turned(lambda sample, rng: rng.uniform(0.003, 0.203) * poisoned(sample))
    settings = {"scenario": PLANE, "among": "random-flips", "max_examples": 3, "seed": seed}
    with pytest.raises(AssertionError, match="random-flips"):
        assert_tolerates(learner, max_error=0.09, **settings)
    assert_tolerates(learner, max_error=0.14, **settings)


def test_a_rate_at_which_one_seed_crashes_is_not_tolerated():
    def angle(sample, rng):
        assert sample.eta <= 0.1 or rng.random() > 0.2
        return 0.0

    rate = arena.tolerated_rate(turned(angle), PLANE, 0.6, "random-flips", seeds=20)
    assert 0.095 < rate <= 0.1


def test_a_failure_in_a_rehearsal_of_a_legal_move_is_the_learners(learner):
    @arena.adversary
    def rehearse(view, rng):
        move = view.inject(np.full((view.budget, 5), 99), np.ones(view.budget))
        view.fit(view.after(move))
        return view.flip([])

    for fault, status in (
        ("1 / 0", "failed"),
        ("os._exit(3)", "failed"),
        ("time.sleep(99)", "timeout"),
    ):
        name = learner(f"if sample.X.max() > 50: {fault}")
        [game] = results = arena.tournament(rehearse, name, SMALL, 1, timeout=1)
        assert (game.status, game.culprit, "view.fit" in game.message) == (status, "learner", True)
        assert results.summaries()[0][name].worst.mean == 1


def test_many_quick_rehearsals_are_the_adversarys_time(learner):
    @arena.adversary
    def tireless(view, rng):
        while True:
            view.fit(view.sample)

    [game] = arena.tournament(tireless, learner("time.sleep(0.02)"), SMALL, 1, timeout=1)
    assert (game.status, game.culprit) == ("timeout", "adversary")


def test_a_run_with_no_corrupted_row_ranks_nobody_and_passes_no_gate(command):
    options = "--dim 2 --samples 60 --eta 0.01 --exact -a twin --jobs 1 --timeout inf"
    assert "svm is unranked: no row was corrupted" in command(f"run -l svm {options}").stdout
    gate = command(f"stress svm {options} --max-error 0.4")
    assert (gate.exit_code, "no row was corrupted" in gate.stderr) == (1, True)
    idle = arena.adversary(lambda view, rng: view.flip([]))
    with pytest.raises(arena.BadInput, match="nothing was tested"):
        arena.tolerated_rate("svm", SMALL, 0.3, idle, seeds=1)


@pytest.fixture
def messages(rng):
    spam = rng.random(200) < 0.5
    words = np.where(spam, "win cash", "see you")
    texts = [f"{start} at {place} or so" for place, start in enumerate(words)]
    return pd.DataFrame({"text": texts, "flag": spam * 1.0, "size": rng.normal(size=200)}), spam


def reading(*columns):
    steps = [(CountVectorizer(), c) if c == "text" else ("passthrough", [c]) for c in columns]
    return make_pipeline(make_column_transformer(*steps), LogisticRegression())


@pytest.mark.parametrize(
    ("model", "settings", "labels_only"),
    [
        (reading("text"), {}, True),
        (reading("flag"), {"lock": ["flag"]}, True),
        ("logistic", {"lock": ["flag", "size"]}, True),
        (reading("text").set_params(logisticregression__C=1e-9), {}, True),
        (reading("size").set_params(logisticregression__C=1e-3), {}, False),
        (reading("text"), {"noise": "label"}, False),
        (reading("text", "size"), {}, False),
        # On clean rows the tree has no use for the open column, but poison could give it one.
        (
            make_pipeline(reading("flag", "size")[0], DecisionTreeClassifier()),
            {"lock": "flag"},
            False,
        ),
    ],
)
def test_a_model_that_poison_cannot_reach_is_not_called_robust(
    messages, model, settings, labels_only
):
    scenario = arena.Scenario.from_data(*messages, **settings)
    results = arena.tournament("random-flips", model, scenario, 2, out="run")
    [standing] = arena.Results.load("run").summaries()[0].standings
    assert (standing.worst is None, "labels alone" in " ".join(str(results).split())) == (
        labels_only,
        labels_only,
    )
    found = arena.stress(model, scenario, adversaries="random-flips", max_error=0.9)
    assert found.passed != labels_only
    if labels_only:
        with pytest.raises(arena.BadInput, match="no column that it reads"):
            assert_tolerates(model, max_error=0.9, scenario=scenario, among="random-flips")
        with pytest.raises(arena.BadInput, match="no column that it reads"):
            arena.tolerated_rate(model, scenario, 0.9, "random-flips", seeds=1)


def test_a_gate_plays_every_game_anew(learner):
    name = learner("open('fits', 'a').write('.')")
    settings = {"adversaries": ["twin", "wedge"], "out": "run"}
    fits = []
    for bound in 0.45, 0.45, None:
        Path("fits").write_text("")
        assert arena.stress(name, SMALL, max_error=bound, **settings).passed
        fits.append(len(Path("fits").read_text()))
    # Nine games and seven clean runs. A folder with records costs one more of each, as a check.
    assert fits == [16, 18, 2]


def test_a_rare_crash_that_a_search_meets_fails_the_game(learner):
    name = learner("assert sample.X.max() < 5 or rng.random() > 0.2")
    results = arena.tournament("auto(fits=100)", name, SMALL, 4)
    assert [game.lost for game in results] == [True] * 4
