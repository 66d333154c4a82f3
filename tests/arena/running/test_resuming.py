import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import RandomizedSearchCV

import arena
from arena.core.loading import load_module

PLUGIN = """
import attrs, arena
from tuning import SCALE
from kit.base import Base

@attrs.frozen
class Mine(Base):
    shift: float = 0.0

    def fit(self, sample, rng):
        import lazy
        return arena.Halfspace(self.mean(sample) + SCALE * self.shift * lazy.ONE)
"""
FILES = {
    "mine.py": PLUGIN,
    "tuning.py": "SCALE = 1\n",
    "lazy.py": "ONE = 1\n",
    "kit/base.py": "import arena\nclass Base(arena.Learner):\n"
    "    def mean(self, sample): return sample.y @ sample.X\n",
}
SCRIPT = """
import dataclasses, enum, sys
import attrs, numpy as np, arena

SHIFT = float(sys.argv[1])
WORDS, TABLE = {"a", "b", "c", "d"}, {"w": np.arange(3.0)}

class Side(enum.Enum):
    UP = 1

@dataclasses.dataclass
class Setting:
    size: float | None = 2.0

@attrs.frozen
class Mine(arena.Learner):
    reach: float = arena.parameter(1.0, low=0.0, high=2.0)

    def fit(self, sample, rng):
        pull = SHIFT * len(WORDS) * Setting().size * Side.UP.value
        return arena.Halfspace(sample.y @ sample.X + pull * TABLE["w"])

arena.tournament("twin", Mine(), arena.Scenario(dim=3, samples=50), seeds=1, out="run")
"""


def lines():
    return Path("run/games.jsonl").read_bytes().splitlines()


def played(*field, **settings):
    """How many games a run adds to the folder."""
    before = len(lines()) if Path("run").exists() else 0
    arena.tournament(*field, out="run", **settings)
    return len(lines()) - before


def test_only_what_is_missing_is_played(desk):
    slow, rates = "players.py:Slow", [attrs.evolve(desk.small, eta=eta) for eta in (0.2, 0.1)]
    assert played("twin", slow, desk.small, [5, 1]) == 2
    assert played("twin", slow, desk.small, [1, 5]) == 0
    # Two games and their clean runs, and one of them again as a check.
    assert len(desk.calls("fit")) == 6
    field, seen = (["wedge", "twin"], ["svm", slow], rates, 3), []
    assert played(*field, on_game=lambda record, total: seen.append(record.id)) == 23
    resumed, unbroken = arena.tournament(*field, out="run"), arena.tournament(*field)
    assert desk.untimed(resumed) == desk.untimed(unbroken)
    assert (resumed.table(), resumed.unplayed) == (unbroken.table(), 0)
    assert sorted(seen) == sorted(game.id for game in unbroken)
    assert len(Path("run/plans.jsonl").read_text().splitlines()) == 2


def test_a_changed_parameter_or_table_is_played_anew(desk, table):
    X, y = table
    learners = (
        LogisticRegression(),
        LogisticRegression(C=2),
        LogisticRegression(class_weight={1: 2}),
    )
    assert [played("twin", learner, desk.small, 1) for learner in 2 * learners] == 3 * [1] + 3 * [0]
    changes = {"eta": 0.1000001}, {"exact": True}, {"target": arena.Halfspace([1, 2, 3, 4])}
    changes += ({"target": arena.Halfspace([1, 2, 3, 5])},)
    scenarios = [attrs.evolve(desk.small, **change) for change in changes]
    for cell in 0.0, 1.0:
        X[5, 4] = cell
        np.savez("data.npz", X=X, y=y)
        scenarios.append(arena.Scenario.from_file("data.npz"))
    assert [played("twin", "svm", scenario, 1) for scenario in 2 * scenarios] == 6 * [1] + 6 * [0]


def test_an_edit_to_any_file_that_a_plugin_imports_is_played_anew(desk):
    Path("kit").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    field = "twin", "mine.py:Mine", desk.small, 1
    assert (played(*field), played(*field)) == (1, 0)
    for name, text in FILES.items():
        Path(name).write_text(text + "# An edit.\n")
        assert (played(*field), played(*field)) == (1, 0), name
    Path("players.py").write_text("")
    assert played(*field) == 0


def test_an_edited_distribution_is_played_anew(desk):
    for method in "random", "standard_normal":
        Path("mine.py").write_text(
            "import arena\nclass Mine(arena.Distribution):\n"
            f"    def draw(self, m, dim, rng): return rng.{method}((m, dim)) - 0.5\n"
        )
        field = "random-flips", "svm", attrs.evolve(desk.small, distribution="mine.py:Mine"), 1
        assert (played(*field), played(*field)) == (1, 0)
    last = json.loads(lines()[-1])
    assert arena.replay(last).error == last["error"]
    assert "--distribution mine.py:Mine" in arena.Results.load("run").to_html()


def test_a_scripts_player_changes_with_what_it_can_reach_and_with_nothing_else(desk):
    steps = [
        (SCRIPT, "1", 1),
        (SCRIPT.replace("seeds=1", "seeds=3"), "1", 3),
        (SCRIPT, "2", 4),
        (SCRIPT.replace("= 2.0", "= 3.0"), "1", 5),
    ]
    for hash_seed, (text, shift, total) in enumerate(steps):
        Path("script.py").write_text(text)
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        subprocess.run([sys.executable, "script.py", shift], check=True, env=environment)
        assert len(lines()) == total


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("def sign(): return sign.k\nsign.k = VALUE", "sign()"),
        ("sign = functools.update_wrapper(functools.partial(int, VALUE), lambda: 0)", "sign()"),
        ("@functools.cache\ndef sign(): return K\nK = VALUE", "sign()"),
        ("@functools.singledispatch\ndef sign(x): return K\nK = VALUE", "sign(0)"),
        ("class C(float):\n  def __new__(c): return float.__new__(c, K)\nK = VALUE", "C()"),
        ("class C(typing.NamedTuple):\n  k: int = VALUE", "C().k"),
        ("class C:\n  k = VALUE", "C.k"),
        ("import tuning\ntuning.K = VALUE", "tuning.K"),
    ],
)
def test_a_value_that_a_player_reaches_is_a_parameter(desk, monkeypatch, definition, use):
    """The file's text stays the same throughout."""
    Path("tuning.py").write_text("K = 0")
    Path("mine.py").write_text(
        f"import functools, os, typing, arena\nVALUE = int(os.environ['VALUE'])\n{definition}\n"
        f"@arena.learner\ndef mine(s, rng): return arena.Halfspace({use} * s.y @ s.X)"
    )
    counts = []
    for value in "1", "-1", "1":
        monkeypatch.setenv("VALUE", value)
        sys.modules.pop(load_module("mine.py").__name__)
        counts.append(played("twin", "mine.py:mine", desk.small, 1))
    assert counts == [1, 1, 0]


def test_a_helper_that_was_edited_but_not_reloaded_answers_for_no_later_run(desk):
    Path("helper.py").write_text("K = 1")
    Path("mine.py").write_text(
        "import arena\n@arena.learner\ndef mine(sample, rng):\n  import helper\n"
        "  return arena.Halfspace(helper.K * sample.y @ sample.X)"
    )
    field = "twin", "mine.py:mine", desk.small, 1
    arena.tournament(*field, out="run", on_game=lambda *_: Path("helper.py").write_text("K = -1"))
    assert played(*field) == 1
    del sys.modules["helper"]
    assert arena.tournament(*field, out="run")[0].error > 0.5


def test_a_model_is_the_same_player_once_it_has_been_fitted(desk, table):
    def search():
        return RandomizedSearchCV(RidgeClassifier(), {"alpha": loguniform(1, 9)}, n_iter=2, cv=2)

    assert played("twin", search(), desk.small, 1) == 1
    np.random.random()  # noqa: NPY002
    assert played("twin", search().fit(*table), desk.small, 1) == 0


def test_a_closure_is_a_parameter_but_what_a_player_notes_as_it_plays_is_not(desk):
    notes, setting = [], {"shift": 0}

    @arena.learner
    def mine(sample, rng):
        notes.append(len(sample))
        return arena.Halfspace(sample.y @ sample.X + setting["shift"])

    field = "twin", mine, desk.small, 1
    assert (played(*field), played(*field)) == (1, 0)
    setting["shift"] = 1
    with pytest.raises(ZeroDivisionError):
        played(*field, on_game=lambda record, total: 1 / 0)
    assert (len(lines()), played(*field)) == (2, 0)


@pytest.mark.parametrize("names", [{}, {"__name__": "__main__"}, {"__name__": "numpy"}])
def test_a_player_with_no_source_is_known_by_its_code(desk, names):
    text = (
        "class Flip(arena.Adversary):\n  def attack(self, view, rng): return view.flip(view.rows)"
    )
    exec(text, names := names | {"arena": arena})
    field = [names["Flip"](), "twin"], "svm", desk.small, 2
    assert (played(*field), played(*field)) == (4, 0)
    exec(text.replace("view.rows", "view.rows[:1]"), names)
    assert played([names["Flip"](), "twin"], *field[1:]) == 2
    attacks = arena.Results.load("run").summaries()[0]["svm"].attacks
    assert {name: estimate.seeds for name, estimate in attacks.items()} == {"Flip": 2, "twin": 2}


def test_a_failure_stands_unless_it_is_retried_or_was_for_want_of_time(desk):
    learners = "players.py:Touchy(how='allocate')", "players.py:Slow(seconds=0.3)"
    field = "far-outliers", learners, desk.small, 1
    assert (played(*field, timeout=0.1), played(*field, timeout=0.1)) == (2, 0)
    assert played(*field) == 1
    assert [game.status for game in arena.tournament(*field, out="run")] == ["failed", "ok"]
    assert played(*field, retry_failed=True) == 1


def test_a_file_that_was_cut_anywhere_is_completed(desk, recwarn):
    field = "twin", "averaging", desk.small, 3
    unbroken = desk.untimed(arena.tournament(*field, out="run"))
    whole = {path: path.read_bytes() for path in Path("run").glob("*.jsonl")}
    for cut in 1, 2, 300, len(lines()[-1]) + 1, len(lines()[-1]) + 2, 10**6:
        for path, text in whole.items():
            path.write_bytes(text[:-cut])
        assert desk.untimed(arena.tournament(*field, out="run")) == unbroken
        assert desk.untimed(arena.Results.load("run")) == unbroken
    assert not recwarn


def test_a_damaged_line_costs_only_itself(desk):
    field = "twin", "averaging", desk.small, 3
    results = arena.tournament(*field, out="run")
    Path("run/games.jsonl").write_bytes(b"\n".join([lines()[0][:99], *lines()[1:]]))
    with pytest.warns(UserWarning, match="Line 1 .* damaged"):
        assert list(arena.Results.load("run")) == list(results[1:])
    with pytest.warns(UserWarning, match="Line 1 .* damaged"):
        assert played(*field) == 1


def test_a_full_disk_ends_the_run_and_loses_no_finished_game(desk):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    options = "-a", "twin", "-l", "svm", "--eta", "0.1", "--seeds", "60", "--out", "run", "--json"
    run = desk.start(*options, preexec_fn=small_disk)
    shown, message = run.communicate(timeout=60)
    assert (run.returncode, "Finished games are kept" in message) == (2, True)
    assert lines()[:-1] == shown.encode().splitlines()
    field = "twin", "svm", desk.small, 60
    assert desk.untimed(arena.tournament(*field, out="run")) == desk.untimed(
        arena.tournament(*field)
    )
    assert lines()[: shown.count("\n")] == shown.encode().splitlines()
    assert len(lines()) == 60


def test_kills_and_resumes_end_in_the_unbroken_table_and_a_folder_in_use_is_refused(desk):
    learner = "players.py:Slow(seconds=0.01)"
    options = "-a", "twin", "-l", learner, "--eta", "0.1", "--seeds", "40", "--out", "run"
    for ending in signal.SIGKILL, signal.SIGINT, signal.SIGTERM:
        enough = len(desk.calls("fit")) + 7
        run = desk.start(*options, "--jobs", "2")
        desk.until(lambda enough=enough: len(desk.calls("fit")) >= enough)
        os.kill(run.pid, signal.SIGSTOP)
        with pytest.raises(arena.BadInput, match="in use by another run"):
            arena.tournament("twin", "svm", desk.small, out="run")
        os.killpg(run.pid, ending)
        os.kill(run.pid, signal.SIGCONT)
        run.communicate(timeout=60)
    assert 0 < (kept := len(lines())) < 40
    table, messages = desk.start(*options, env=os.environ | {"COLUMNS": "80"}).communicate()
    assert f"folder has {kept} of the 40 games already" in messages
    assert table == arena.tournament("twin", learner, desk.small, 40).table() + "\n"
    assert len(lines()) == 40


def test_a_stress_test_resumes(desk):
    settings = {"adversaries": ["twin", "mean-pull"], "seeds": 2, "out": "run"}
    first, second = (arena.stress("players.py:Slow", desk.small, **settings) for _ in range(2))
    assert (list(first.games), len(lines())) == (list(second.games), 6)
