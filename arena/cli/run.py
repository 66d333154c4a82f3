"""`arena run`: a tournament, and the table of the damage."""

import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

from arena.cli.failures import showing_failures
from arena.cli.output import reserved_stdout
from arena.cli.report import reporting
from arena.cli.scenario_options import scenario_from, scenario_options

if TYPE_CHECKING:
    from arena import Record

LEARNERS = ("robust", "averaging", "kls-uniform", "perceptron", "logistic", "svm")


def _rates(ctx: click.Context, param: click.Parameter, text: str) -> list[float]:
    try:
        return [float(rate) for rate in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"give numbers such as 0.01,0.05; got {text!r}.") from None


@click.command("run")
@click.option(
    "-a",
    "--adversary",
    "adversaries",
    multiple=True,
    default=["quick"],
    metavar="NAME",
    help="An attack, such as 'mean-pull(reach=3)' or my_attack.py:Shove, or a suite. Repeat for "
    "more.  [default: quick]",
)
@click.option(
    "-l",
    "--learner",
    "learners",
    multiple=True,
    default=LEARNERS,
    metavar="NAME",
    help="A learner, such as logistic or 'sklearn.svm:LinearSVC(C=0.1)'. Repeat for more.",
)
@click.option(
    "--eta",
    "rates",
    default="0.05",
    callback=_rates,
    metavar="RATES",
    show_default=True,
    help="Noise rates below 0.5, such as 0.01,0.05.",
)
@scenario_options
@click.option(
    "--seeds",
    type=click.IntRange(1, 10**6),
    default=10,
    show_default=True,
    metavar="COUNT",
    help="Games for each pair of players.",
)
@click.option("--first-seed", type=int, default=0, show_default=True, help="Count seeds from here.")
@click.option(
    "--jobs", type=int, help="Processes to share seeds.  [default: all cores in a long run]"
)
@click.option("--out", metavar="DIR", help="Record the games in DIR, and write DIR/report.html.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a game, and no table.")
def run_command(
    adversaries: tuple[str, ...],
    learners: tuple[str, ...],
    rates: list[float],
    seeds: int,
    first_seed: int,
    jobs: int | None,
    out: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how much each attack degrades each learner.

    With no players named, the suite quick meets six learners. The exit status is 1 if a player
    failed, and 2 for bad input.
    """
    import attrs

    from arena import tournament
    from arena.cli.progress import progress

    # A bar would tangle with results that come line by line in the same terminal.
    bar = not (as_json and sys.stdout.isatty())
    with reporting(out), showing_failures(options, out) as games:
        with reserved_stdout() as emit, progress(bar) as advance:
            base = scenario_from(rates[0], options)
            scenarios = [attrs.evolve(base, eta=rate) for rate in rates]

            def on_game(record: "Record", total: int) -> None:
                if as_json:
                    emit(record.to_json())
                games.append(record)
                advance(total)

            chosen = range(first_seed, first_seed + seeds)
            results = tournament(adversaries, learners, scenarios, chosen, jobs, out, on_game)
        if not as_json:
            click.echo(results.table(shutil.get_terminal_size().columns))
    if results.failures:
        click.echo(f"{len(results.failures)} of {len(results)} games failed.", err=True)
        sys.exit(1)
