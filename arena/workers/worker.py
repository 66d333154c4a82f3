"""The supervisor of one worker: it enforces the limits, and replaces the process if it dies."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import psutil

from arena.core.errors import BadInput
from arena.core.loading import SECONDS_FOR_LIBRARIES
from arena.workers.child import ERROR, OPEN, OPENED, PLAY, RESULT, STARTED
from arena.workers.parcel import Parcel
from arena.workers.process import Process
from arena.workers.watch import OPENING, Loss

# Anyone may send these, and the system does when another process has taken the memory.
FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")
SECONDS_TO_EXIT = 2.0
LEAST_FREE_MEMORY = 0.04
"""Of the machine's. Below this share, a worker that holds more than it is stopped."""


class Worker:
    """A step that costs a process its life is told to the next one, where it raises `Lost`."""

    def __init__(self, timeout: float, preload: str) -> None:
        self._timeout, self._preload = timeout, preload
        self._parcel: Parcel | None = None
        self._losses: dict[int, Loss] = {}
        self._struck: tuple[int | None, ...] = ()
        self._started: bool
        self._unopened: int
        self.todo: deque[int] = deque()
        self._start()

    @property
    def idle(self) -> bool:
        return self._started and not self._unopened and not self.todo

    def open(self, parcel: Parcel) -> None:
        if parcel is not self._parcel:
            self._parcel, self._losses = parcel, {}
            if self._started:
                self._send_parcel()

    def assign(self, items: list[int]) -> None:
        self.todo.extend(items)
        if self.todo:
            self._send(PLAY, list(self.todo), self._losses)

    def receive(self) -> Iterator[tuple[int, Any]]:
        """Take one message. If it is a result, give it with its item."""
        try:
            kind, content = self.process.channel.recv()
        except (EOFError, OSError):
            yield from self._replace(SECONDS_TO_EXIT)
            return
        if kind == RESULT:
            self._struck = ()
            yield self.todo.popleft(), content
        elif kind == STARTED:
            self._send_parcel()
        elif kind == OPENED:
            self._unopened -= 1
            if not self._unopened:
                self.assign([])
        elif kind == ERROR:
            raise content

    def check(self) -> Iterator[tuple[int, Any]]:
        """Stop a process that is past a limit. Gives the results that it had sent."""
        if self.process.status is not None or self._is_late():
            yield from self._replace()
        elif self._hogs_memory():
            yield from self._replace(cause="It ran out of memory.")

    def dismiss(self) -> None:
        """An idle process exits by itself, which lets players flush their files."""
        self.process.channel.close()

    def close(self) -> None:
        self.process.end(SECONDS_TO_EXIT if self.idle else 0.0)

    def _start(self) -> None:
        self.process = Process(self._preload)
        self._started, self._unopened = False, 0

    def _send(self, *order: Any) -> None:
        # If it has died, reading from it will show that.
        with suppress(OSError):
            self.process.channel.send(order)

    def _send_parcel(self) -> None:
        self._started, self._unopened = True, self._unopened + 1
        self._send(OPEN, self._parcel, sys.path, dict(os.environ))

    def _is_late(self) -> bool:
        board = self.process.board
        return board.elapsed > self._timeout + (
            SECONDS_FOR_LIBRARIES if board.step == OPENING else 0
        )

    def _hogs_memory(self) -> bool:
        memory = psutil.virtual_memory()
        with suppress(psutil.NoSuchProcess):
            least = LEAST_FREE_MEMORY * memory.total
            return bool(
                memory.available < least < psutil.Process(self.process.pid).memory_info().rss
            )
        return False

    def _replace(
        self, patience: float = 0.0, cause: str | None = None
    ) -> Iterator[tuple[int, Any]]:
        process, board = self.process, self.process.board
        process.end(patience)
        with suppress(EOFError, OSError), process.channel as channel:
            while channel.poll():
                kind, content = channel.recv()
                if kind == RESULT:
                    yield self.todo.popleft(), content
        if self._is_late():
            if board.step == OPENING:
                raise BadInput(
                    f"A worker was still loading the players after {board.elapsed:.0f} s. If they "
                    "need that long, raise the time limit."
                )
            late = f"It took longer than the limit of {self._timeout:g} s."
            self._losses[board.step] = Loss(late, board.slowest(), self._timeout, timed_out=True)
        else:
            self._blame(cause)
        self._start()

    def _blame(self, cause: str | None) -> None:
        """A death that may have come from outside is a step's fault only if it happens again."""
        status, board = self.process.status or 0, self.process.board
        name = next((known.name for known in signal.Signals if known == -status), None)
        step = board.step if board.began and board.step != OPENING else None
        place = step, self.todo[0] if self.todo else None
        if (name in FROM_OUTSIDE or step is None) and place != self._struck:
            self._struck = place
            return
        if cause is None:
            hint = ", as happens when memory runs out" * (name == "SIGKILL")
            how = f"was killed by {name}{hint}" if name else f"exited with status {status}"
            cause = f"Its process {how}."
        if step is None:
            raise ChildProcessError(f"A worker died twice while no player was to move. {cause}")
        self._losses[step] = Loss(cause, board.part, board.elapsed)
