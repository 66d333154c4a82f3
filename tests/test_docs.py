import re
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from arena.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize(
    "code",
    [pytest.param(code, id=page.name) for page in PAGES for code in blocks(page, "python")],
)
def test_python_examples_print_a_figure(code, capsys):
    exec(code, {"__name__": "example"})
    assert re.search(r"\d\.\d", capsys.readouterr().out)


def test_the_example_plugin_runs(capsys):
    runpy.run_path(str(ROOT / "examples/shove.py"), run_name="__main__")
    assert "(reach=10)" in capsys.readouterr().out


def test_the_readme_shows_what_arena_run_prints(monkeypatch):
    """For one learner, since the whole table takes a search for each of its 50 games."""
    monkeypatch.setenv("COLUMNS", "80")
    shown = blocks(PAGES[0], "text")[0].splitlines()
    printed = CliRunner().invoke(main, ["run", "-l", "kls-uniform"]).stdout.splitlines()
    figure = re.compile(r"\d+\.\d+")
    words = [figure.sub("", line).split() for line in shown]
    assert all(figure.sub("", line).split() in words for line in printed)
    [ours], [theirs] = (
        [figure.findall(line) for line in lines if line.startswith("kls-uniform")]
        for lines in (printed, shown)
    )
    # Another processor rounds differently, which can send a search down another path.
    assert list(map(float, ours)) == pytest.approx(list(map(float, theirs)), abs=0.25, rel=0.03)
