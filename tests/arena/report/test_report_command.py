import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import arena
from arena.cli import main
from arena.report import charts, page

RUN = "run", "--dim", "4", "--samples", "200", "--seeds", "2", "--jobs", "1", "-a", "twin"
PLUGIN = """
import pathlib, arena
pathlib.Path("loaded").touch()

class Mine(arena.Learner):
    def fit(self, sample, rng):
        return arena.Halfspace(sample.y @ sample.X)

class Impatient(arena.Learner):
    def fit(self, sample, rng):
        raise KeyboardInterrupt
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PLUGIN)


def command(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def report(folder="out"):
    return Path(folder, "report.html").read_text("utf-8")


def test_the_folder_alone_gives_the_same_page_and_loads_no_plugin(people):
    people.to_csv("people.csv", index=False)
    options = "--data", "people.csv", "--label", "outcome", "--seeds", "2", "--jobs", "1"
    command("run", *options, "-a", "twin", "-l", "mine.py:Mine", "--out", "out")
    written = report()
    shutil.move("out", "elsewhere")
    for name in "people.csv", "loaded", "elsewhere/report.html":
        Path(name).unlink()
    Path("mine.py").write_text(PLUGIN + "# changed")
    assert command("report", "elsewhere").stdout.strip() == str(Path("elsewhere/report.html"))
    assert report("elsewhere") == written
    assert not Path("loaded").exists()
    assert "The worst game of mine.py:Mine" in written
    assert "Partial" not in written
    assert str(Path.cwd()) not in written


@pytest.mark.parametrize(
    "options",
    [
        "--dim 3 --samples 90 --eta 0,0.25 --noise nasty --rounds 2 --exact --first-seed 7",
        "--distribution 'student-t(df=4)' --samples 90 --box 3 --offset -0.5 --stated-eta 0",
        "--data 'my people.csv' --label -1 --drop 'id,\"a,b\"' --lock town --header --decimal .",
        "--data iris --classes versicolor,virginica",
    ],
)
def test_the_printed_command_plays_the_same_games(people, options):
    people.rename(columns={"age": "a,b"}).to_csv("my people.csv", index=False)
    players = "-a", "mean-pull(reach=2)", "-l", "mine.py:Mine", "--seeds", "2", "--jobs", "1"
    command("run", *players, *shlex.split(options), "--out", "out")
    [printed] = re.findall('<pre class="command">(.*?)</pre>', report())
    command(*shlex.split(html.unescape(printed))[1:], "--jobs", "1", "--out", "again")
    first, second = ([(r.id, r.error) for r in arena.Results.load(f)] for f in ("out", "again"))
    assert first == second


def test_a_run_from_memory_gets_no_command_that_would_play_other_games(table):
    results = arena.tournament("twin", "svm", arena.Scenario.from_data(*table), seeds=1)
    assert "# No command can name a table" in results.to_html()


def test_an_interrupted_run_says_so_until_it_is_completed():
    run = command(*RUN, "-l", "svm", "-l", "mine.py:Impatient", "--out", "out", "--timeout", "inf")
    assert (run.exit_code, "goes on from here" in run.stderr) == (130, True)
    assert "Partial run: 3 of 4 planned games have no record" in report()
    command(*RUN, "-l", "svm", "--out", "out")
    results = arena.Results.load("out")
    assert results.unplayed == 2
    for text in report(), results.to_markdown(), results.to_latex(), results._repr_html_():
        assert "Partial run: 2 of 4" in text


def test_runs_that_fill_a_grid_between_them_are_whole():
    command(*RUN, "-l", "svm", "-a", "mean-pull", "--out", "out")
    command(*RUN, "-l", "averaging", "--out", "out")
    assert "Partial run: not every learner met every attack" in report()
    assert "has not met mean-pull" in report()
    command(*RUN, "-l", "averaging", "-a", "mean-pull", "--out", "out")
    assert "Partial" not in report()
    assert "unranked" not in report()


def test_records_alone_give_a_page_that_says_what_it_lacks():
    Path("out").mkdir()
    Path("out/games.jsonl").write_text(command(*RUN, "-l", "svm", "--json").stdout)
    assert command("report", "out").exit_code == 0
    for words in "hold no picture", "without their plan", "arena run -a twin -l svm --dim 4":
        assert words in report()


def test_someone_elses_page_is_not_overwritten():
    command(*RUN, "-l", "svm", "--out", "out")
    Path("out/report.html").write_text("<p>Mine")
    assert "never overwritten" in command("report", "out").stderr
    assert report() == "<p>Mine"


def test_what_is_not_a_run_is_refused():
    assert "Cannot read" in command("report", "nowhere").stderr
    record = json.loads(command(*RUN, "-l", "svm", "--json").stdout.splitlines()[0])
    Path("games.jsonl").write_text(json.dumps(record | {"error": "<b>"}))
    run = command("report", ".")
    assert (run.exit_code, "got `str` - at `$.error`" in run.stderr) == (2, True)


def test_many_scenarios_do_not_grow_the_page_without_bound(made_up, monkeypatch):
    monkeypatch.setattr(page, "MOST_PANELS", 4)
    errors = {("a", "x"): [0.1], ("b", "x"): [0.2]}
    records = [record for k in range(5) for record in made_up(errors, eta=k / 20)]
    text = arena.Results(records).to_html()
    assert text.count('class="standings"') == 2
    assert "it draws 2 of the 5 scenarios" in text


@pytest.mark.parametrize("noise", ["malicious", "append"])
def test_the_charts_count_what_the_games_did(noise):
    scenario = arena.Scenario(dim=4, samples=400, eta=0.1, rounds=3, noise=noise)
    [summary] = arena.tournament("far-outliers", "sever", scenario, seeds=2).summaries()
    games = [arena.play("far-outliers", "sever", scenario, seed) for seed in range(2)]
    [(_, _, removed)] = charts.filters(summary)
    shares = [
        sum(game.removed[game.corrupted == kind].sum() for game in games)
        / sum((game.corrupted == kind).sum() for game in games)
        for kind in (True, False)
    ]
    assert removed["far-outliers"].shares == pytest.approx(shares)
    [curve] = charts.by_round(summary).curves
    means = [(games[0].rounds[r].error + games[1].rounds[r].error) / 2 for r in range(3)]
    assert [estimate.mean for _, estimate in curve.points] == pytest.approx(means)
