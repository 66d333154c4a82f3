"""The three ways to get a job done, behind one interface."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any, Protocol

import attrs

from arena.core.errors import BadInput
from arena.sources.fingerprints import Fingerprint
from arena.workers.watch import Job, Watch

Results = Generator[tuple[int, Any], None, None]
"""Each item with its result, in any order."""
PRELOAD = "arena.tournaments.bouts"
"""What a worker imports while it waits for its job."""


@attrs.frozen
class Work:
    """`memory` is the bytes that one worker needs, and `long` says that more would surely pay."""

    job: Job
    items: Sequence[int]
    group: Callable[[int], int]
    fingerprints: Sequence[Fingerprint]
    memory: int
    long: bool


class Crew(Protocol):
    @property
    def timeout(self) -> float: ...

    def do(self, work: Work) -> Results: ...


class ThisProcess:
    timeout = math.inf

    def do(self, work: Work) -> Results:
        yield from zip(work.items, work.job(work.items, Watch()), strict=True)


def hire(jobs: int | None, timeout: float | None, scheduler: Any) -> AbstractContextManager[Crew]:
    """Only another process can be stopped, so a time limit needs a worker even for one job."""
    timeout = math.inf if timeout is None else timeout
    if scheduler is not None:
        if jobs not in (None, 1):
            raise BadInput("Give jobs or a scheduler, not both: a cluster has its own workers.")
        try:
            from arena.workers.cluster import connected
        except ImportError as error:
            raise BadInput(
                f"A scheduler needs the extra halfspace-arena[dask]. {error}."
            ) from error
        return connected(scheduler, timeout)
    if jobs == 1 and timeout == math.inf:
        return nullcontext(ThisProcess())
    from arena.workers.pool import Pool

    return closing(Pool(jobs, timeout))
