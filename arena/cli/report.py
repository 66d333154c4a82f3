"""`arena report`: a run's folder as one page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.core.errors import BadInput
from arena.core.text import printable

if TYPE_CHECKING:
    from arena.tournaments.runner import Venue


@click.command("report")
@click.argument("folder", metavar="DIR")
def report_command(folder: str) -> None:
    """Write DIR/report.html from the records in DIR.

    The page opens offline. No table is read, no plugin is loaded and no game is played.
    """
    from arena import Results
    from arena.report.page import write_report

    click.echo(printable(str(write_report(Results.load(folder), Path(folder)))))


@contextmanager
def reporting(venue: "Venue") -> Iterator[None]:
    """Write the report after a run. One that broke off gets it too, or an old page would stand."""
    try:
        yield
    except BaseException as error:
        with suppress(BadInput):
            _write(venue)
        if venue.out is not None and isinstance(error, KeyboardInterrupt | ChildProcessError):
            click.echo("The same command goes on from here.", err=True)
        raise
    _write(venue)


def _write(venue: "Venue") -> None:
    if venue.out is not None and venue.folder.plans:
        from arena import Results
        from arena.report.page import write_report

        written = write_report(Results(*venue.folder.contents()), Path(venue.out))
        click.echo(printable(f"Wrote {written}."), err=True)
