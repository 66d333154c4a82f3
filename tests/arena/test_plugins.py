"""Plugins of every kind: how they are written, found, and told of their failures."""

import json
import pickle
import shlex
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import find

import arena
from arena.cli import main
from arena.players.registry import as_adversary, installed, name_of
from arena.testing import adversaries

SMALL = arena.Scenario(dim=3, samples=100, eta=0.2)
OPTIONS = "--dim 3 --samples 100 --eta 0.2"
PLUGINS = '''
import numpy as np
import arena

@arena.adversary(noise_models=["malicious"])
def push(view, rng, reach=arena.parameter(3.0, low=0.1, high=30.0)):
    """Push."""
    return view.inject(np.tile(-reach * view.target.weights, (view.budget, 1)), [1] * view.budget)

@arena.learner
def mean(sample, rng, sign=1):
    return arena.Halfspace(sign * sample.y @ sample.X)

@arena.adversary
def moody(view, rng):
    if rng.random() < 0.5:
        raise KeyError("moody")
    return view.flip([])

@arena.learner
def brittle(sample, rng):
    assert np.abs(sample.X).max() < 9, "brittle"
    return arena.Halfspace(sample.y @ sample.X)

def bare(view, rng): ...

class Undeclared(arena.Adversary):
    reach: float = arena.parameter(1.0, low=0.0, high=2.0)
    def attack(self, view, rng): ...
'''


def arena_(line):
    return CliRunner().invoke(main, shlex.split(line))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGINS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield tmp_path
    installed.cache_clear()
    for name in ("mine", "my_idea"):
        sys.modules.pop(name, None)


def install(folder, project, group, points):
    """What pip leaves behind, as far as entry points go."""
    info = folder / f"{project}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project}\nVersion: 1\n")
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in points.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    sys.path.append(str(folder))
    installed.cache_clear()


@arena.adversary
def flip(view, rng, share: float = arena.parameter(1.0, low=0.0, high=1.0)):
    return view.flip(view.rows[: int(share * view.budget)])


def test_a_function_is_a_player_with_parameters():
    whole, half = (
        arena.play(a, "averaging", SMALL).corrupted.sum() for a in (flip, flip(share=0.5))
    )
    assert (half, name_of(flip(share=0.5))) == (whole // 2, "flip(share=0.5)")
    assert pickle.loads(pickle.dumps(flip(share=0.5))) == flip(share=0.5) != flip
    assert "arena run" not in arena.tournament(flip, "averaging", SMALL, 1).to_html()


@pytest.mark.parametrize("place", ["mine.py", "mine"])
def test_a_function_plays_by_name_and_replays(folder, place):
    players = f"-a '{place}:push(reach=9)' -l {place}:mean"
    result = arena_(f"run {players} {OPTIONS} --seeds 2 --json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [record["error"] > 0.8 for record in records] == [True, True]
    assert arena.replay(records[1]).error == records[1]["error"]


def test_functions_from_a_notebook_reach_workers():
    cell = PLUGINS + "results = arena.tournament(push, mean, arena.Scenario(), 1, jobs=2)\n"
    cell += "assert arena.replay(results[0]).error == results[0].error > 0"
    subprocess.run([sys.executable, "-c", cell], check=True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: as_adversary("mine.py:bare"), "Decorate a function with @arena.adversary"),
        (lambda: as_adversary(lambda view, rng: None), "Decorate a function"),
        (lambda: as_adversary("mine.py:Undeclared"), "needs @attrs.frozen"),
        (lambda: as_adversary("mine.py:mean"), "not an arena.Adversary"),
        (lambda: as_adversary("mine.py:push(rech=1)"), "Did you mean 'reach'"),
        (lambda: arena.learner(lambda sample: None), r"must take \(sample, rng\)"),
        (lambda: arena.adversary(lambda view, rng, k: None), "arguments with defaults"),
        (lambda: flip(share="all"), "share must be a finite number"),
    ],
)
def test_common_slips_are_named(folder, make, message):
    with pytest.raises(arena.BadInput, match=message):
        make()


def test_installed_plugins_take_part_and_a_broken_one_disables_only_itself(folder):
    (folder / "cracked.py").write_text("import numpy\nimport no_such_library\n")
    points = {"push": "mine:push", "cracked": "cracked:X", "odd": "mine:np", "vague": "mine"}
    install(folder, "first", "arena.adversaries", points | {"twin": "mine:moody"})
    listed = " ".join(arena_("list").stdout.split())
    assert "push Push. reach=3.0" in listed
    assert "No module named 'no_such_library' (cracked.py, line 2)" in listed
    assert "odd Unavailable. odd is not an arena.Adversary" in listed
    assert "vague Unavailable" in listed
    assert arena_(f"run -a push -l svm {OPTIONS} --seeds 1").exit_code == 0
    assert name_of(find(adversaries(SMALL), lambda a: name_of(a).startswith("push"))) == "push"
    clash = arena_("run -a twin").stderr
    assert "adversaries.twin:Twin (from halfspace-arena) and mine:moody (from first)" in clash


def test_a_file_that_fails_to_load_names_its_line(folder):
    (folder / "typo.py").write_text("import arena\n\narena.Adversery\n")
    assert "(typo.py, line 3)" in arena_("run -a typo.py:X").stderr


@pytest.mark.parametrize(
    ("line", "frame"),
    [
        ("run -a mine.py:moody -l svm", "in moody"),
        ("run -a mine.py:moody -l svm --json --jobs 2 --first-seed 4 --seeds 1", "in moody"),
        ("run -a far-outliers -l mine.py:brittle --seeds 1 --out 'my runs'", "in brittle"),
        ("stress svm -a mine.py:moody --noise nasty", "in moody"),
        ("stress mine.py:brittle -a far-outliers", "in brittle"),
    ],
)
def test_a_failure_shows_the_users_frame_and_the_command_that_replays_it(folder, line, frame):
    result = arena_(f"{line} {OPTIONS}")
    shown, _, rest = result.stderr.partition("Replay:\n  arena ")
    assert (result.exit_code, shown.count("File "), frame in shown) == (1, 1, True)
    again = arena_(rest.splitlines()[0])
    if "--out" in line:
        assert "brittle" in str(again.exception)
    else:
        assert shown.partition("failed against")[2] in again.stderr
        assert "1 of 1 games failed" in again.stderr


def test_in_python_too(folder):
    results = arena.tournament("far-outliers", "mine.py:brittle", SMALL, seeds=[7])
    with pytest.raises(arena.AttackFailed) as stressed:
        arena.stress("svm", SMALL, adversaries="mine.py:moody")
    with pytest.raises(AssertionError) as played:
        arena.play("far-outliers", "mine.py:brittle", SMALL, 7)
    assert "in brittle" in str(results)
    assert "in moody" in stressed.value.__notes__[0]
    for text in str(results), stressed.value.__notes__[0], played.value.__notes__[0]:
        with pytest.raises((AssertionError, KeyError), match=r"brittle|moody"):
            exec(textwrap.dedent(text.partition("Replay:\n")[2]), {})


@pytest.mark.parametrize(
    ("role", "option"), [("adversary", "-l svm -a"), ("learner", "-a twin -l")]
)
def test_a_new_package_plays_and_passes_the_checks(folder, role, option):
    assert arena_(f"new {role} my-idea --package").exit_code == 0
    project = folder / "my-idea"
    code = (project / "my_idea.py").read_text().partition("@attrs")[2]
    assert len(code.splitlines()) <= 12
    points = tomllib.loads((project / "pyproject.toml").read_text())["project"]["entry-points"]
    install(project, "my_idea", *points.popitem())
    assert "my-idea" in arena_("list").stdout
    assert arena_(f"run {option} my-idea {OPTIONS} --seeds 1").exit_code == 0
    assert arena_("check my-idea").exit_code == 0


@pytest.mark.parametrize("existing", ["shove.py", "test_shove.py"])
def test_new_overwrites_nothing(folder, existing):
    Path(existing).write_text("mine")
    result = arena_("new adversary Shove")
    assert (result.exit_code, Path(existing).read_text()) == (2, "mine")
    assert {path.name for path in folder.iterdir()} == {"mine.py", existing}


@pytest.mark.parametrize(
    "name", ["../x", "2fast", "a.b", "class", "random", "numpy", "learners", "twin --package"]
)
def test_new_refuses_a_name_that_would_not_work(folder, name):
    assert arena_(f"new adversary {name}").exit_code == 2
    assert len(list(folder.iterdir())) == 1
