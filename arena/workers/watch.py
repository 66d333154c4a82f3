"""What a worker is doing, kept where its supervisor can read it even after the worker's death."""

import ctypes
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import attrs

MOST_PARTS = 4
OPENING = 2**63 - 1
"""The step in which a worker loads its job."""


@attrs.frozen
class Loss:
    """How a step cost a worker its life. `part` is the one that was to blame."""

    cause: str
    part: int
    seconds: float
    timed_out: bool = False


class Lost(Exception):
    """Raised in place of a step that an earlier worker did not survive."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss


class Board(ctypes.Structure):
    """The step under way, if `began` is not 0, and how its time divides among its parts."""

    began: float
    part: int
    charged_to: int
    since: float

    _fields_ = (
        ("step", ctypes.c_int64),
        ("began", ctypes.c_double),
        ("part", ctypes.c_int64),
        ("charged_to", ctypes.c_int64),
        ("since", ctypes.c_double),
        ("spent", ctypes.c_double * MOST_PARTS),
    )

    @property
    def elapsed(self) -> float:
        began = self.began
        return time.monotonic() - began if began else -math.inf

    def turn(self, part: int, charged_to: int) -> None:
        """Start a turn of `part`. Once it is over, its time counts against `charged_to`."""
        now = time.monotonic()
        self.spent[self.charged_to] += now - self.since
        self.part, self.charged_to, self.since = part, charged_to, now

    def slowest(self) -> int:
        """The part that has used the most time, which need not be the one that ran out of it."""
        self.spent[self.part] += time.monotonic() - self.since
        return max(range(MOST_PARTS), key=self.spent.__getitem__)


@attrs.frozen
class Watch:
    """A job's side of the board. The time limit holds for each step, and only there."""

    board: Board = attrs.field(factory=Board)
    losses: dict[int, Loss] = attrs.field(factory=dict)

    @contextmanager
    def step(self, step: int, part: int) -> Iterator[None]:
        if step in self.losses:
            raise Lost(self.losses[step])
        board = self.board
        board.step, board.part, board.charged_to, board.spent = (
            step,
            part,
            part,
            (0.0,) * MOST_PARTS,
        )
        board.began = board.since = time.monotonic()
        try:
            yield
        finally:
            board.began = 0.0


Job = Callable[[Sequence[int], Watch], Iterator[Any]]
"""Gives one result for each item, in order."""
