"""Sums differ in their last bits with the number of threads, so every game runs on one."""

import os
import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    limit: AbstractContextManager[Any] = _controller(len(sys.modules)).limit(limits=1)
    return limit


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> Any:
    """Finding the thread pools takes milliseconds, and only an import can add one."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        # scipy has a BLAS of its own, which would escape the limit if a game were first to load it.
        import_module("scipy.linalg")
    return ThreadpoolController()
