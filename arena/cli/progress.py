"""Progress on stderr: a bar in a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress(bar: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call after each game, with the number of games in all."""
    if bar and sys.stderr.isatty():
        columns = "Playing", BarColumn(), MofNCompleteColumn(), "games", TimeRemainingColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task("", total=None)
            yield lambda total: display.update(task, total=total, advance=1)
        return

    games, last_line = count(1), time.monotonic()

    def advance(total: int) -> None:
        nonlocal last_line
        played = next(games)
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            print(f"Played {played:,} of {total:,} games.", file=sys.stderr)
            last_line = time.monotonic()

    yield advance
