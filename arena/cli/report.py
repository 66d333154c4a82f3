"""`arena report`: a run's folder as one page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from arena.core.errors import BadInput
from arena.core.text import printable


@click.command("report")
@click.argument("folder", metavar="DIR")
def report_command(folder: str) -> None:
    """Write DIR/report.html from the records in DIR.

    The page opens offline. No table is read, no plugin is loaded and no game is played.
    """
    from arena.report.page import write_report

    click.echo(printable(str(write_report(Path(folder)))))


@contextmanager
def reporting(folder: str | None) -> Iterator[None]:
    """Write the report after a run. An interrupted one gets it too, or an old page would stand."""
    try:
        yield
    except (KeyboardInterrupt, ChildProcessError):
        with suppress(BadInput):
            _write(folder)
        raise
    _write(folder)


def _write(folder: str | None) -> None:
    if folder is not None:
        from arena.report.page import write_report

        click.echo(printable(f"Wrote {write_report(Path(folder))}."), err=True)
