"""What is printed, framed or read back says what the games showed."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.records.summary import Estimate

TINY = "--dim 5 --samples 200 --jobs 1 --timeout inf"
SMALL = arena.Scenario(dim=5, samples=200)


def test_means_over_the_frame_are_the_standings(learner, table):
    name = learner("assert rng.random() < 0.6")
    results = arena.tournament(["twin", "far-outliers"], name, arena.Scenario.from_data(*table), 8)
    standing, frame = results.summaries()[0][name], results.to_frame()
    assert 0 < len(results.failures) < 16
    means = frame.groupby("adversary")[["error", "clean_error", "error[spam]"]].mean().max()
    expected = standing.worst.mean, standing.clean.mean, standing.classes["spam"].worst.mean
    assert tuple(means) == pytest.approx(expected)


def test_a_worst_case_below_the_floor_is_said_to_come_from_weak_attacks(command):
    scenario = arena.Scenario(dim=3, samples=2000, eta=0.2)
    for attack, weak in ("random-flips", True), ("twin", False):
        results = arena.tournament(attack, "logistic", scenario, 2)
        texts = results.table(999), results.to_html(), results.to_markdown(), results.to_latex()
        found = arena.stress("logistic", scenario, adversaries=attack)
        assert ["too weak" in text for text in (*texts, str(found))] == [weak] * 5


@given(st.lists(st.floats(0, 1), min_size=2, max_size=5))
def test_no_interval_passes_0_or_100(errors):
    estimate = Estimate.of(errors)
    figures = [float(figure) for figure in re.findall(r"[\d.]+", estimate.interval())]
    ends = figures if len(figures) == 2 else [100 * estimate.mean + s * figures[0] for s in (-1, 1)]
    assert -0.11 <= ends[0] <= 100 * estimate.mean + 0.051
    assert 100 * estimate.mean - 0.051 <= ends[1] <= 100.11


def test_a_wide_interval_is_shown_by_its_ends(learner):
    name = learner("sign = rng.choice([-1, 1])")
    games = sorted(arena.tournament("twin", name, SMALL, 9), key=lambda game: game.error)
    results = arena.Results([games[0], games[-1]])
    assert ("0-100" in results.table(), "(0 to 100)" in results.to_html()) == (True, True)


def test_a_finished_stress_test_is_no_partial_run(command):
    command(f"stress svm -a twin -a far-outliers {TINY} --out run")
    assert "Partial" not in Path("run/report.html").read_text("utf-8")
    command(f"stress robust -a twin -a far-outliers {TINY} --out run")
    page = Path("run/report.html").read_text("utf-8")
    assert ("Partial" in page, "played different seeds" in page) == (False, True)


def test_a_repeated_option_is_never_dropped_in_silence(command):
    run = command(f"run -a twin -l svm {TINY} --seeds 1 --eta 0.01 --eta 0.1,0.2 --json")
    assert [json.loads(line)["eta"] for line in run.stdout.splitlines()] == [0.01, 0.1, 0.2]
    overridden = command(f"run -a twin -l svm {TINY} --dim=3")
    assert "--dim is given 2 times; using 3" in overridden.stderr
    for line in "stress svm --eta 0.01 --eta 0.1", "fit --data a --data b":
        refused = command(line)
        assert (refused.exit_code, "is given 2 times" in refused.stderr) == (2, True)


def test_where_tests_every_game():
    records = arena.tournament("twin", "svm", SMALL, 5).records
    assert [game.seed for game in records.where(lambda game: game.seed % 2)] == [1, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"error": 7.0}, r"<= 1.* at `\$.error`"),
        ({"clean_error": -0.5}, ">= .*clean_error"),
        ({"round_errors": [0.1, 2]}, "<= 1.*round_errors"),
        ({"class_errors": {"a": 50}}, "<= 1.*class_errors"),
        ({"corrupted": -1}, ">= 0.*corrupted"),
        ({"eta": 5}, "< 0.5.*eta"),
        ({"eror": 0.1}, "Did you mean 'error'"),
        ({"error": None}, "has no error"),
        ({"status": "failed"}, "has no culprit"),
        ({"recipes": {"adversary": {}, "learner": {}, "scenario": {}}}, "lacks a setting"),
    ],
)
def test_an_impossible_record_is_refused(change, cause):
    [record] = arena.tournament("twin", "svm", SMALL, 1)
    edited = json.loads(record.to_json()) | change
    Path("games.jsonl").write_text(f"{record.to_json()}\n{json.dumps(edited)}\n")
    with pytest.raises(arena.BadInput, match=f"Line 2 .*{cause}"):
        arena.Results.load(".")
    with pytest.raises(arena.BadInput, match=cause):
        arena.replay(edited)
