"""`arena stress`: the worst attack on one learner, and a gate for continuous integration."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from arena.cli.failures import run_again, showing_failures
from arena.cli.output import reserved_stdout
from arena.cli.scenario_options import scenario_from, scenario_options
from arena.cli.venue import opened, venue_options
from arena.core.text import printable

if TYPE_CHECKING:
    from arena import Record, Stress


@click.command("stress")
@click.argument("learner")
@click.option(
    "-a",
    "--adversary",
    "adversaries",
    multiple=True,
    default=["standard"],
    metavar="NAME",
    help="An attack or a suite to try. Repeat for more.  [default: standard]",
)
@click.option("--eta", type=float, default=0.05, show_default=True, help="The noise rate.")
@scenario_options
@click.option("--max-error", type=float, help="Exit with 1 unless the error is shown to be lower.")
@click.option("--seeds", default=5, show_default=True, help="Fresh seeds to measure the error on.")
@click.option("--seed", default=0, show_default=True, help="The first seed of the search.")
@venue_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def stress_command(
    learner: str,
    adversaries: tuple[str, ...],
    eta: float,
    max_error: float | None,
    seeds: int,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the worst attack on LEARNER, and measure it on fresh seeds.

    LEARNER is a name such as logistic, 'sklearn.svm:LinearSVC(C=0.1)' or model.py:pipeline. The
    exit status is 1 if a player failed or the error may be above --max-error, and 2 for bad input.
    """
    out = options["out"]
    with opened(options) as venue, showing_failures(options, out) as note:
        from arena.cli.progress import progress
        from arena.core.checks import Number
        from arena.tournaments.stress import AttackFailed, stress_at

        Number(above=0, below=1, optional=True).check("--max-error", max_error)
        with reserved_stdout(), progress(bar=True) as advance:
            scenario = scenario_from(eta, options)

            def on_game(record: "Record", total: int) -> None:
                note(record)
                advance(total)

            try:
                found = stress_at(
                    venue, learner, scenario, seed, adversaries, seeds, max_error, on_game
                )
            except AttackFailed as error:
                raise click.ClickException(printable(str(error))) from error
    replay = run_again(found.name, learner, {"eta": eta} | options, found.seeds)
    click.echo(_as_json(found, replay) if as_json else found.report(replay))
    for objection in found.objections:
        click.echo(objection, err=True)
    if not found.passed:
        sys.exit(1)


def _as_json(found: "Stress", replay: str) -> str:
    first = found.games[0]
    fields = {"adversary": found.name, "learner": first.learner, "setting": first.setting}
    keys = "error", "margin", "clean_error", "doubts", "passed", "objections"
    figures = {key: getattr(found, key) for key in keys}
    rest = {"eta": first.eta, "floor": first.floor, "seeds": list(found.seeds), "replay": replay}
    return json.dumps(fields | figures | rest)
