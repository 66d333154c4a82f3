"""Workers on a Dask cluster.

Dask cannot stop a running task, so each of its threads supervises a worker process of ours.
"""

import asyncio
import math
import multiprocessing
import pickle
import secrets
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import attrs
import distributed

from arena.core.errors import BadInput
from arena.workers.crew import Results, Work
from arena.workers.dealer import Dealer
from arena.workers.parcel import Parcel
from arena.workers.pool import Pool

SECONDS_A_PIECE = 2.0
SECONDS_BETWEEN_REPORTS = 0.2
SECONDS_BETWEEN_ROLL_CALLS = 1.0
SECONDS_TO_CONNECT = 10
Slot = tuple[str | None, int]
"""A Dask worker's address, and the number of one of its threads."""
ANYWHERE: Slot = None, 0


@contextmanager
def connected(scheduler: Any, timeout: float) -> Iterator["Cluster"]:
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            try:
                client = distributed.Client(
                    scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False
                )
            except (OSError, ValueError) as error:
                raise BadInput(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
            scheduler = stack.enter_context(client)
        if not isinstance(scheduler, distributed.Client) or scheduler.asynchronous:
            raise BadInput(
                f"scheduler must be an address or a blocking Dask Client; got {scheduler!r}."
            )
        yield Cluster(scheduler, timeout)


@attrs.frozen
class Cluster:
    client: Any
    timeout: float

    def do(self, work: Work) -> Results:
        name, inbox = f"halfspace-arena-{secrets.token_hex(8)}", SimpleQueue[Any]()
        camp = Camp(name, Parcel.of(work.job, work.fingerprints), self.timeout)
        with self._encamped(camp):
            self.client.subscribe_topic(name, lambda event: inbox.put(pickle.loads(event[1])))
            yield from self._drive(name, Dealer(work.items, work.group, SECONDS_A_PIECE), inbox)

    @contextmanager
    def _encamped(self, camp: "Camp") -> Iterator[None]:
        try:
            self.client.register_plugin(Warden(camp.name, self.client.id))
            self.client.register_plugin(camp)
            yield
        except ImportError as error:
            raise BadInput(
                f"The cluster needs halfspace-arena on every machine. {error}."
            ) from error
        finally:
            # If the scheduler has gone, that is the error to show.
            with suppress(Exception):
                self.client.unregister_worker_plugin(camp.name)
            with suppress(Exception):
                self.client.unregister_scheduler_plugin(camp.name)
                self.client.unsubscribe_topic(camp.name)

    def _drive(self, name: str, dealer: Dealer, inbox: SimpleQueue[Any]) -> Results:
        """The inbox gets results by item as they are reported, and each future once it is done."""
        awaited: set[int] = set()
        tasks: dict[Any, tuple[Slot, list[int]]] = {}

        def submit(slot: Slot, items: list[int]) -> None:
            awaited.update(items)
            place = {"workers": slot[0], "allow_other_workers": True} if slot[0] else {}
            future = self.client.submit(play, name, slot[1], items, pure=False, **place)
            tasks[future] = slot, items
            future.add_done_callback(inbox.put)

        slots, called = {ANYWHERE}, -math.inf
        while awaited or not dealer.empty:
            if time.monotonic() - called >= SECONDS_BETWEEN_ROLL_CALLS:
                slots, called = self._roll_call(waiting=not slots), time.monotonic()
                for future, (slot, items) in list(tasks.items()):
                    # Dask would hold the task for its dead worker, had it no other at the time.
                    if slot not in slots and slot != ANYWHERE:
                        del tasks[future]
                        future.cancel()
                        submit(ANYWHERE, [item for item in items if item in awaited])
            # A task that waits is what makes an adaptive cluster start a worker.
            for slot in (slots or {ANYWHERE}) - {slot for slot, _ in tasks.values()}:
                if items := dealer.deal(slot):
                    submit(slot, items)
            with suppress(Empty):
                match inbox.get(timeout=SECONDS_BETWEEN_REPORTS):
                    case dict(results):
                        # A task that is run again gives its first results again.
                        yield from (pair for pair in results.items() if pair[0] in awaited)
                        awaited.difference_update(results)
                    case distributed.Future() as future if tasks.pop(future, None):
                        _check(future)

    def _roll_call(self, waiting: bool) -> set[Slot]:
        threads = self.client.nthreads()
        if not threads and not waiting:
            print("Waiting for the cluster to have a worker.", file=sys.stderr)
        return {(address, k) for address, count in threads.items() for k in range(count)}


def _check(future: Any) -> None:
    try:
        if future.status != "finished":
            future.result()
    except (distributed.KilledWorker, CancelledError) as error:
        raise ChildProcessError(f"The cluster gave up on the run. {error}") from error


class Camp(distributed.WorkerPlugin):
    """Dask sends a plugin once to each worker, also to one that joins or restarts later."""

    def __init__(self, name: str, parcel: Parcel, timeout: float) -> None:
        self.name, self.parcel, self.timeout = name, parcel, timeout
        self.idle: dict[int, Pool] = {}
        self.over = False

    def setup(self, worker: Any) -> None:
        # A nanny starts its worker as a daemon, and a daemon may not start processes.
        multiprocessing.current_process().daemon = False

    def teardown(self, worker: Any = None) -> None:
        self.over = True
        with suppress(KeyError):
            while True:
                self.idle.popitem()[1].close()


def play(name: str, thread: int, items: list[int]) -> None:
    """The task. It reports as it goes, since a later item may take until the time limit."""
    worker = distributed.get_worker()
    camp = worker.plugins[name]
    assert isinstance(camp, Camp)
    pool = camp.idle.pop(thread, None) or Pool(1, camp.timeout)
    results: dict[int, Any] = {}
    reported = time.monotonic()

    def report() -> None:
        nonlocal reported
        worker.log_event(name, pickle.dumps(results))
        results.clear()
        reported = time.monotonic()

    def tick() -> None:
        if camp.over:
            raise CancelledError
        if results and time.monotonic() - reported >= SECONDS_BETWEEN_REPORTS:
            report()

    try:
        for item, result in pool.run(
            camp.parcel, Dealer(items, lambda _: 0, SECONDS_A_PIECE), tick
        ):
            results[item] = result
        report()
    except BaseException:
        pool.close()
        if camp.over:
            return
        raise
    if camp.idle.setdefault(thread, pool) is not pool:
        pool.close()
    if camp.over:
        camp.teardown()


class Warden(distributed.SchedulerPlugin):
    """Leaves nothing of a run on the scheduler, even if the client dies."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def start(self, scheduler: Any) -> Any:
        self.scheduler = scheduler

    def log_event(self, topic: str, msg: Any) -> None:
        # The client has been sent it, and Dask has no public way to forget an event.
        if topic == self.name:
            self.scheduler._broker.truncate(topic)

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            self.clearing = asyncio.create_task(scheduler.unregister_worker_plugin(None, self.name))
