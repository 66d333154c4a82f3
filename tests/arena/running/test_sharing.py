from functools import partial

import attrs
import pytest

import arena
import learners
from arena.players.registry import as_learner, installed

RATES = [arena.Scenario(dim=4, samples=120, eta=eta) for eta in (0.05, 0.1, 0.2)]


def test_shared_work_is_done_once():
    calls = []

    class Drawn(arena.Distribution):
        def draw(self, m, dim, rng):
            calls.append(f"draw {m}")
            return rng.standard_normal((m, dim))

    class Deaf(arena.Learner):
        ignores_eta = True

        def fit(self, sample, rng):
            calls.append(type(self).__name__)
            return arena.Halfspace(sample.y @ sample.X)

    class Heir(Deaf):
        pass

    @arena.adversary
    def blind(view, rng):
        calls.append("blind")
        return view.flip(view.rows)

    D = Drawn()
    scenarios = [attrs.evolve(scenario, distribution=D) for scenario in RATES]
    arena.tournament([blind, "random-flips"], [Deaf(), Heir()], scenarios, seeds=1)
    counts = {call: calls.count(call) for call in calls}
    assert counts == {"draw 120": 1, "draw 100000": 1, "blind": 3, "Deaf": 1 + 6, "Heir": 3 + 6}


@pytest.mark.parametrize("rounds", [1, 3])
def test_sharing_changes_no_game(rounds):
    """Among them are attacks that rehearse, or read the history, and learners that heed η."""
    attacks = ["mean-pull", "chaser", "auto(fits=10)", "boundary-flips"]
    first = attrs.evolve(RATES[0], rounds=rounds)
    changes = {"eta": 0.2}, {"noise": "append"}, {"stated_eta": 0.3, "exact": True}, {"box": 1}
    scenarios = [first, *(attrs.evolve(first, **change) for change in changes)]
    by_name = {str(scenario): scenario for scenario in scenarios}
    for record in arena.tournament(attacks, ["perceptron", "trimmed"], scenarios, seeds=[3]):
        again = partial(arena.play, record.adversary, record.learner, by_name[record.setting], 3)
        if record.status == "inapplicable":
            with pytest.raises(arena.Inapplicable):
                again()
            continue
        game = again()
        assert record.round_errors == [played.error for played in game.rounds]
        assert (record.clean_error, record.corrupted) == (game.clean_error, game.corrupted.sum())


def test_a_learner_that_writes_into_its_sample_spoils_no_other_game():
    @arena.learner
    def vandal(sample, rng):
        sample.X.base.flags.writeable = True
        sample.X.base[:] = 1
        return arena.Halfspace(sample.y @ sample.X)

    results = arena.tournament("mean-pull", [vandal, "svm"], RATES[0], seeds=1)
    assert (results[0].status, results[1].error) == (
        "ok",
        arena.play("mean-pull", "svm", RATES[0]).error,
    )


def test_the_learners_that_say_they_ignore_eta_do():
    ours = [as_learner(name) for name in installed("learner")]
    deaf = [learner for learner in ours if vars(type(learner)).get("ignores_eta")]
    assert learners.Logistic() in deaf
    for learner in deaf:
        for offset in 0, 0.5:
            told = [attrs.evolve(RATES[1], offset=offset, stated_eta=eta) for eta in (0, 0.4)]
            low, high = (arena.play("far-outliers", learner, scenario) for scenario in told)
            assert low.classifier == high.classifier
