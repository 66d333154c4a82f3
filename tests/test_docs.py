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
    assert "Shove(reach=10)" in capsys.readouterr().out


def test_the_readme_shows_what_arena_run_prints(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    [shown] = blocks(PAGES[0], "text")
    printed = CliRunner().invoke(main, ["run"]).stdout
    figure = re.compile(r"\d+\.\d+")
    assert figure.sub("", printed).split() == figure.sub("", shown).split()
    # Another processor rounds differently, which can change one of the perceptron's mistakes.
    expected = pytest.approx([float(x) for x in figure.findall(shown)], abs=0.25, rel=0.03)
    assert [float(x) for x in figure.findall(printed)] == expected
