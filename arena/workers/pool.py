"""Workers on this machine."""

import time
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

from loky import cpu_count

from arena.core.memory import total_memory
from arena.workers.crew import PRELOAD, Results, Work
from arena.workers.dealer import Dealer
from arena.workers.parcel import Parcel
from arena.workers.worker import Worker

SECONDS_BETWEEN_CHECKS = 0.05
SECONDS_A_PIECE = 0.05
LONG_RUN = 1.0
"""Seconds after which a run of unknown length gets all the cores."""


class Pool:
    """`jobs` workers or, for None, one at first. That one starts now, while the caller prepares."""

    def __init__(self, jobs: int | None, timeout: float) -> None:
        self._jobs, self.timeout = jobs, timeout
        self._workers = [Worker(timeout, PRELOAD)]

    def do(self, work: Work) -> Results:
        room = max(1, total_memory() // work.memory)
        size = min(self._jobs or cpu_count(), room, len(work.items))
        due = time.monotonic() + LONG_RUN * (self._jobs is None and not work.long)
        dealer = Dealer(work.items, work.group, SECONDS_A_PIECE)
        parcel = Parcel.of(work.job, work.fingerprints)

        def grow() -> None:
            if len(self._workers) < size and time.monotonic() >= due and not dealer.empty:
                self._workers.append(Worker(self.timeout, PRELOAD))

        return self.run(parcel, dealer, grow)

    def run(self, parcel: Parcel, dealer: Dealer, tick: Callable[[], None]) -> Results:
        """Keep the workers busy until the dealer's items are done, and call `tick` meanwhile."""
        workers, checked = self._workers, time.monotonic()
        while not dealer.empty or any(worker.todo for worker in workers):
            tick()
            for worker in workers:
                worker.open(parcel)
                if worker.idle:
                    worker.assign(dealer.deal(worker))
            channels: dict[Any, Worker] = {worker.process.channel: worker for worker in workers}
            for channel in wait(channels, SECONDS_BETWEEN_CHECKS):
                yield from channels[channel].receive()
            if time.monotonic() - checked >= SECONDS_BETWEEN_CHECKS:
                checked = time.monotonic()
                for worker in workers:
                    yield from worker.check()

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        for worker in self._workers:
            worker.close()
