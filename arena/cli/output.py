"""Results alone go to stdout."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

import click


@contextmanager
def reserved_stdout() -> Iterator[Callable[[str], None]]:
    """Send whatever players print to stderr, and give a function that prints a result.

    The descriptor is redirected too, for the sake of compiled code and of worker processes.
    """
    stdout, descriptor = sys.stdout, os.dup(1)

    def emit(text: str) -> None:
        os.dup2(descriptor, 1)
        click.echo(text, file=stdout)
        os.dup2(2, 1)

    stdout.flush()
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield emit
    finally:
        os.dup2(descriptor, 1)
        os.close(descriptor)
