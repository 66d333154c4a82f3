"""`arena report`: a run's folder as one page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.core.errors import BadInput
from arena.core.text import printable

if TYPE_CHECKING:
    from arena.records.folder import Folder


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
def reporting(folder: "Folder", path: str | None) -> Iterator[None]:
    """Write the report after a run. One that broke off gets it too, or an old page would stand."""
    before = len(folder.store)
    try:
        yield
    except BaseException as error:
        if len(folder.store) > before or isinstance(error, KeyboardInterrupt):
            with suppress(BadInput):
                _write(folder, path)
            if path is not None and not isinstance(error, click.ClickException):
                click.echo("The same command goes on from here.", err=True)
        raise
    _write(folder, path)


def _write(folder: "Folder", path: str | None) -> None:
    if path is not None:
        from arena import Results
        from arena.report.page import write_report

        written = write_report(Results(*folder.contents()), Path(path))
        click.echo(printable(f"Wrote {written}."), err=True)
