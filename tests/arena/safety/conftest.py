import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from arena.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's working folder, whose modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


@pytest.fixture
def command():
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.fixture
def learner():
    """Writes mine.py, whose learner `mine` runs these lines and then averages, times `sign`."""

    def write(*lines, top=""):
        body = "".join(f"    {line}\n" for line in ("sign = 1", *lines))
        Path("mine.py").write_text(
            f"import os, time, numpy as np, arena\n{top}\n@arena.learner\ndef mine(sample, rng):\n"
            f"{body}    return arena.Halfspace(sign * sample.y @ sample.X)\n"
        )
        return "mine.py:mine"

    return write
