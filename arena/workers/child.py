"""The life of a worker process: it opens a job, and answers with each result as it comes."""

import os
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from arena.core.errors import BadInput
from arena.workers.watch import OPENING, Board, Watch

OPEN, PLAY = "open", "play"
STARTED, OPENED, RESULT, ERROR = "started", "opened", "result", "error"
_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
ENVIRONMENT = dict.fromkeys(_THREADS, "1")
AT_START = ENVIRONMENT | {
    # Each game reuses the last one's memory. Dask's own setting has glibc hand every array back
    # to the system, which makes games over twice as slow.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}


def serve(channel: Connection, shared: Any, preload: str) -> None:
    # Ctrl-C is for the supervisor.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # A group of its own, so that one signal ends all that it starts.
        os.setsid()
    del os.environ["PYTHONSAFEPATH"]
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    import_module(preload)
    board = Board.from_buffer(shared.buffer)
    # The channel closes when the run is over.
    with suppress(EOFError, ConnectionError):
        channel.send((STARTED, None))
        while True:
            order, *arguments = channel.recv()
            try:
                if order == OPEN:
                    parcel, sys.path[:], environment = arguments
                    os.environ.update(environment | ENVIRONMENT)
                    with Watch(board).step(OPENING, 0):
                        job = parcel.open()
                    del parcel, arguments
                    channel.send((OPENED, None))
                else:
                    items, losses = arguments
                    for result in job(items, Watch(board, losses)):
                        channel.send((RESULT, result))
            except (BadInput, MemoryError) as error:
                kind = BadInput if isinstance(error, BadInput) else MemoryError
                channel.send((ERROR, kind(str(error))))
            except Exception:
                channel.send(
                    (ERROR, ChildProcessError(f"A worker failed.\n{traceback.format_exc()}"))
                )
