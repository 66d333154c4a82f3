"""Where a command's games are played and recorded: the options, and the venue that they open."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from arena.cli.scenario_options import adding
from arena.core.errors import BadInput
from arena.core.text import printable

if TYPE_CHECKING:
    from arena.tournaments.runner import Venue

TIMEOUT = 3600.0

venue_options = adding(
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="COUNT",
        help="Worker processes.  [default: all cores in a long run]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask scheduler's workers."),
    click.option(
        "--timeout",
        type=float,
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"A hard limit on each game, or inf for none.  [default: {TIMEOUT:g}]",
    ),
    click.option(
        "--out",
        metavar="DIR",
        help="Record the games in DIR, skip those that it has, and write DIR/report.html.",
    ),
    click.option("--retry-failed", is_flag=True, help="Play the failed games in DIR again."),
)


@contextmanager
def opened(options: dict[str, Any]) -> Iterator["Venue"]:
    """Takes its own options out, which leaves the scenario's."""
    from arena.workers.crew import hire

    names = "jobs", "scheduler", "timeout", "out", "retry_failed"
    jobs, scheduler, timeout, out, retry_failed = map(options.pop, names)
    if not timeout > 0:
        raise BadInput(f"--timeout must be a number of seconds above 0, or inf; got {timeout:g}.")

    with hire(jobs, timeout, scheduler) as crew:
        # Only now, so that the first worker loads its libraries while this process does.
        from arena.cli.report import reporting
        from arena.core import loading
        from arena.tournaments.runner import Venue

        venue = Venue(crew, out, retry_failed, lambda text: click.echo(printable(text), err=True))
        with loading.time_limit(timeout), closing(venue), reporting(venue):
            yield venue
