import subprocess
import sys
import time
from pathlib import Path

import attrs
import psutil
import pytest

import arena

PLAYERS = '''
import ctypes, os, re, signal, subprocess, sys, time
import attrs
import numpy as np
import arena

def note(word):
    with open(os.path.join(os.path.dirname(__file__), "calls"), "a") as calls:
        print(word, file=calls)

def misbehave(how):
    note(how)
    if how == "hang":
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        note(f"pid:{os.getpid()} pid:{child.pid}")
        # Compiled code that never lets another thread or a signal handler run.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        ctypes.PyDLL(None).sleep(600)
    elif how == "exit":
        os._exit(3)
    elif how == "crash":
        ctypes.string_at(0)
    elif how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif how == "interrupt":
        raise KeyboardInterrupt
    elif how == "mumble":
        raise type("Mumble", (Exception,), {"__str__": lambda self: 1 / 0})
    elif how == "allocate":
        np.ones(2**50)
    elif how == "hoard":
        hoard = np.ones(60_000_000)
        time.sleep(600)

@attrs.frozen
class Touchy(arena.Learner):
    """Misbehaves on far poison, or always."""
    how: str
    always: bool = False

    def fit(self, sample, rng):
        if self.always or np.abs(sample.X).max() > 8:
            misbehave(self.how)
        return arena.Halfspace(sample.y @ sample.X)

@attrs.frozen
class Unruly(arena.Adversary):
    how: str

    def attack(self, view, rng):
        misbehave(self.how)

@attrs.frozen
class Slow(arena.Learner):
    seconds: float = 0.0

    def fit(self, sample, rng):
        note(f"fit pid:{os.getpid()}")
        time.sleep(self.seconds)
        return arena.Halfspace(sample.y @ sample.X + rng.normal(size=sample.dim))
'''


class Desk:
    """A user's folder with the file players.py, whose players note what they do."""

    small = arena.Scenario(dim=4, samples=200, eta=0.1)

    def calls(self, word=""):
        words = Path("calls").read_text().split() if Path("calls").exists() else []
        return [found for found in words if found.startswith(word)]

    def pids(self):
        return [int(word[4:]) for word in self.calls("pid:")]

    def start(self, *options, **settings):
        command = [sys.executable, "-m", "arena", "run", "--dim", "4", "--samples", "200", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, start_new_session=True, **pipes, **settings)

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def until_gone(self, pids):
        def runs(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        assert pids
        self.until(lambda: not any(map(runs, pids)))

    @staticmethod
    def untimed(results):
        return [attrs.evolve(record, seconds=0) for record in results]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("players.py").write_text(PLAYERS)
    yield Desk()
    for name, module in list(sys.modules.items()):
        places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
        if any(str(tmp_path) in str(place) for place in places):
            del sys.modules[name]
