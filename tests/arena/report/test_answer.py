import attrs
import pytest

import arena
from arena.report import answer
from arena.report.outline import Outline

CLEAR = {
    ("sturdy", "push"): [0.05, 0.06, 0.07],
    ("sturdy", "pull"): [0.02, 0.02, 0.02],
    ("frail", "push"): [0.1, 0.1, 0.1],
    ("frail", "pull"): [0.4, 0.41, 0.42],
}


def lead(records):
    return answer.lead(Outline(arena.Results(records)))


def cautions(records):
    return " ".join(answer.cautions(Outline(arena.Results(records))))


def test_the_lead_names_the_harm_the_attack_and_the_learner(made_up):
    assert lead(made_up(CLEAR)) == [
        "At η = 0.1, the worst attack found, pull, takes the error of frail from 1.0% to 41.0%.",
        "Use sturdy: its worst case, 6.0%, is the lowest of the 2 learners.",
    ]


@pytest.mark.parametrize(
    ("errors", "advice"),
    [
        ({("a", "x"): [0.1, 0.2]}, "No other learner was played"),
        ({("a", "x"): [0.1, 0.12], ("b", "x"): [0.11, 0.13]}, "this run cannot tell it from b"),
        ({("a", "x"): [0.1], ("b", "x"): [0.2]}, "On one seed, a ranks first"),
        ({("a", "x"): [0.6, 0.6], ("b", "x"): [0.9, 0.9]}, "No learner holds up"),
        ({("a", "x"): [0.1, "adversary"], ("b", "x"): [0.3, 0.3]}, "Only b can be ranked"),
        ({("a", "x"): [0.1], ("b", "x"): [0.3], ("b", "y"): [0.3]}, "Only b can be ranked"),
        ({("a", "x"): [0.1], ("b", "y"): [0.3]}, "No learner can be ranked"),
        ({("a", "x"): [0] * 9 + ["learner"], ("b", "x"): [0.3] * 10}, "a ranks first, but failed"),
        ({("a", "x"): ["learner"] * 2, ("b", "x"): ["learner"] * 2}, "There is no answer"),
        ({}, "No game has been recorded"),
    ],
)
def test_the_advice_claims_no_more_than_the_games_show(made_up, errors, advice):
    records = made_up(errors)
    assert advice in lead(records)[-1]
    results = arena.Results(records)
    assert advice in results.to_html()
    assert advice in results._repr_html_()


def test_a_failure_is_not_passed_off_as_an_attacks_harm(made_up):
    records = made_up(CLEAR | {("frail", "push"): ["learner"] * 3})
    assert "pull, takes the error of frail from 1.0% to 41.0%" in lead(records)[0]
    assert "3 of 12 games failed" in cautions(records)


def test_each_sentence_says_which_scenario_it_is_about(made_up):
    mild = made_up({("a", "x"): [0.02, 0.02], ("b", "x"): [0.45, 0.45]}, eta=0.01)
    harsh = made_up({("a", "x"): [0.3, 0.3], ("b", "x"): [0.2, 0.2]}, eta=0.2)
    damage, advice = lead(mild + harsh)
    assert damage.startswith("At η = 0.01, ")
    assert advice.startswith("At η = 0.2, use b: its worst case, 20.0%")
    assert "b ranks first in 1 of the 2 scenarios" in cautions(mild + harsh)


def test_a_scenario_that_was_barely_begun_does_not_decide(made_up):
    begun = made_up({("frail", "push"): [0.3]}, eta=0.3)
    assert lead(made_up(CLEAR) + begun)[1].startswith("Use sturdy")


def test_fixed_attacks_are_said_to_flatter(made_up):
    assert "Fixed attacks flatter" in cautions(made_up(CLEAR))
    assert "Fixed attacks" not in cautions(made_up(CLEAR, search={"chosen": "twin"}))
    assert "No row was corrupted" in cautions(made_up(CLEAR, corrupted=0))


def test_intervals_say_what_they_vary_over(table):
    def said(scenario, seeds=2):
        return answer.intervals(arena.tournament("twin", "svm", scenario, seeds).summaries()[0])

    synthetic = arena.Scenario(dim=3, samples=100)
    assert "2 independent samples" in said(synthetic)
    assert "no interval" in said(attrs.evolve(synthetic, eta=0.2), seeds=1)
    assert "2 splits of one table" in said(arena.Scenario.from_data(*table))
    assert "scored on one test set" in said(arena.Scenario.from_data(*table, test=table))
