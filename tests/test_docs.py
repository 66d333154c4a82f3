import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from arena.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES = [ROOT / "docs/write-an-adversary.md", ROOT / "docs/stress-test-a-learner.md"]
MODEL = "from sklearn.tree import DecisionTreeClassifier\npipeline = DecisionTreeClassifier()\n"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize(
    "code",
    [pytest.param(code, id=page.name) for page in PAGES for code in blocks(page, "python")],
)
def test_python_examples_print_a_figure_or_pass(code, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, names := {"__name__": "__main__" if "__main__" in code else "example"})
    tests = [test for name, test in names.items() if name.startswith("test_")]
    for test in tests:
        cases = [m.args[1] for m in getattr(test, "pytestmark", ()) if m.name == "parametrize"]
        for values in [case.values for case in cases[0]] if cases else [()]:
            test(*values)
    assert tests or re.search(r"\d\.\d", capsys.readouterr().out)


def smaller(words):
    """The same command on fewer seeds and examples, and on one attack if it names none."""
    if words[0] not in ("run", "stress"):
        return words
    sizes = [] if "--data" in words else ["--dim", "5", "--samples", "400"]
    seeds = "1" if words[0] == "run" else "2"
    return [*words, "--seeds", seeds, *sizes, *["-a", "twin"] * ("-a" not in words)]


@pytest.mark.parametrize("page", [PAGES[0], *GUIDES], ids=lambda page: page.name)
def test_shell_examples_succeed(page, people, tmp_path, monkeypatch):
    """Lines that install something are left to `make wheel-check` and .ci/run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    shutil.copytree(ROOT / "examples", "examples")
    people.to_csv("my_table.csv", index=False)
    Path("model.py").write_text(MODEL)
    for code in blocks(page, "python"):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    for program, *words in filter(None, (shlex.split(line, comments=True) for line in lines)):
        if program == "arena":
            result = CliRunner().invoke(main, smaller(words))
            assert result.exit_code == 0, (words, result.output)
        elif program == "pytest" and words:
            subprocess.run([sys.executable, "-m", "pytest", "-q", *words], check=True)
        else:
            assert program in ("make", "pip", "python3", "pytest")


def test_the_reference_is_current():
    written = runpy.run_path(str(ROOT / "docs/reference.py"))["page"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == written, "python docs/reference.py"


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
