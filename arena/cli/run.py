"""`arena run`: a tournament, and the table of the damage."""

import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

from arena.cli.failures import showing_failures
from arena.cli.output import reserved_stdout
from arena.cli.scenario_options import scenario_from, scenario_options
from arena.cli.venue import opened, venue_options

if TYPE_CHECKING:
    from arena import Record

LEARNERS = ("robust", "averaging", "kls-uniform", "perceptron", "logistic", "svm")


def _rates(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[float]:
    text = ",".join(texts)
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
    multiple=True,
    default=["0.05"],
    callback=_rates,
    metavar="RATES",
    show_default=True,
    help="Noise rates below 0.5, such as 0.01,0.05. Repeat for more.",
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
@venue_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a game, and no table.")
def run_command(
    adversaries: tuple[str, ...],
    learners: tuple[str, ...],
    rates: list[float],
    seeds: int,
    first_seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how much each attack degrades each learner.

    With no players named, the suite quick meets six learners. The exit status is 1 if a player
    failed, and 2 for bad input.
    """
    # A bar would tangle with results that come line by line in the same terminal.
    out, bar = options["out"], not (as_json and sys.stdout.isatty())
    with opened(options) as venue, showing_failures(options, out) as note:
        import attrs

        from arena.cli.progress import progress
        from arena.tournaments.field import Field

        with reserved_stdout() as emit, progress(bar) as advance:
            base = scenario_from(rates[0], options)
            scenarios = [attrs.evolve(base, eta=rate) for rate in rates]

            def on_game(record: "Record", total: int) -> None:
                if as_json:
                    emit(record.to_json())
                note(record)
                advance(total)

            chosen = range(first_seed, first_seed + seeds)
            field = Field.of(adversaries, learners, scenarios, chosen)
            results = venue.play(field, on_game, retell=as_json)
        if not as_json:
            click.echo(results.table(shutil.get_terminal_size().columns))
    if failed := results.records.where_kind(lambda kind: kind.faulty):
        click.echo(f"{len(failed):,} of {len(results):,} games failed.", err=True)
        sys.exit(1)
