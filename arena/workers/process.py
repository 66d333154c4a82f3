"""A worker process that cannot outlive this one, however this one ends."""

import ctypes
import subprocess
import sys
from multiprocessing import Pipe, heap

from loky.backend import reduction
from loky.backend.process import LokyProcess
from loky.backend.utils import kill_process_tree

from arena.core.safe_path import safe_path
from arena.workers import child
from arena.workers.watch import Board

# Its input closes when its parent dies. No thread of the worker could be trusted to see that,
# since a player may hang in compiled code that never lets go of the interpreter.
GUARD = """
import os, sys
sys.stdin.read()
getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
"""

if sys.platform != "win32":
    reduction.register(heap.Arena, heap.reduce_arena)


class Process:
    def __init__(self, preload: str) -> None:
        shared = heap.Arena(ctypes.sizeof(Board))
        self.board = Board.from_buffer(shared.buffer)
        self.channel, theirs = Pipe()
        arguments = theirs, shared, preload
        # Not through get_context("loky"), a name that joblib's own copy of loky takes over.
        self._process = LokyProcess(target=child.serve, args=arguments, env=child.AT_START)
        # loky starts helper processes of its own.
        with safe_path():
            self._process.start()
        theirs.close()
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", GUARD, str(self.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def pid(self) -> int:
        return int(self._process.pid)

    @property
    def status(self) -> int | None:
        """None while it runs, and less than 0 if a signal ended it."""
        return self._process.exitcode  # type: ignore[no-any-return]

    def end(self, patience: float = 0.0) -> None:
        """Kill it and all that it has started, if need be after a wait for it to exit."""
        self._process.join(patience)
        if self.status is None:
            kill_process_tree(self._process)
        self._guard.communicate()
