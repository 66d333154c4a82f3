"""The options that describe a scenario, which the commands that play games share."""

import csv
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from arena.core.errors import BadInput
from arena.core.text import printable

if TYPE_CHECKING:
    from arena import Scenario

_FILE_OPTIONS = {
    "test_data",
    "label",
    "classes",
    "drop",
    "categorical",
    "lock",
    "header",
    "format",
    "decimal",
    "sheet",
}


def _names(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[str] | None:
    """Names between commas. One that holds a comma goes in double quotes."""
    rows = csv.reader((" ".join(text.splitlines()) for text in texts), skipinitialspace=True)
    return [name.strip() for row in rows for name in row] or None


def _list_option(name: str, metavar: str, help: str) -> Any:
    return click.option(name, metavar=metavar, help=help, multiple=True, callback=_names)


_READING = (
    click.option(
        "--data",
        metavar="FILE",
        help="CSV, JSON Lines, xlsx, Parquet, ARFF, LIBSVM or npz, or a set such as breast-cancer.",
    ),
    click.option("--label", metavar="COLUMN", help="A name, or a position from 0; -1 is the last."),
    _list_option("--classes", "A,B", "The two classes to keep, of more than two."),
    _list_option("--drop", "COLUMNS", "Columns to leave out, between commas."),
    _list_option("--categorical", "COLUMNS", "Columns that hold codes, and not measurements."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option(
        "--format", metavar="NAME", help="csv, tsv, jsonl, xlsx, parquet, arff, libsvm or npz."
    ),
    click.option("--decimal", metavar="MARK", help="The decimal mark: a point or a comma."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
)
_PLAYING = (
    click.option("--test-data", metavar="FILE", help="Rows to score on.  [default: 30% of --data]"),
    _list_option("--lock", "COLUMNS", "Columns in which poison keeps a real row's values."),
    click.option("--distribution", metavar="NAME", help="See `arena list`.  [default: gaussian]"),
    click.option("--dim", type=int, help="The dimension.  [default: 50]"),
    click.option("--samples", type=int, help="Examples in a game.  [default: 10000]"),
    click.option("--target", metavar="NAME", help="random or sparse.  [default: random]"),
    click.option("--offset", type=float, help="Move the target off the origin, in deviations."),
    click.option(
        "--noise", metavar="NAME", help="malicious (the default), nasty, label or append."
    ),
    click.option("--rounds", type=int, help="How often the players alternate.  [default: 1]"),
    click.option("--exact", is_flag=True, help="Fix the budget at eta * samples, rounded down."),
    click.option("--radius", type=float, help="Bound the norm of poison."),
    click.option("--box", type=float, help="Bound each coordinate of poison."),
    click.option("--stated-eta", type=float, help="Tell the learner this rate, not the true one."),
)


def adding(*options: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_options = adding(*_READING)
scenario_options = adding(*_READING, *_PLAYING)


def scenario_from(eta: float, given: dict[str, Any]) -> "Scenario":
    from arena import Scenario
    from arena.scenarios.description import describe
    from arena.scenarios.table import Table

    options = {key: value for key, value in given.items() if value is not None}
    if "data" not in options:
        for name in sorted(options.keys() & _FILE_OPTIONS):
            raise BadInput(f"--{name.replace('_', '-')} goes with --data.")
        return Scenario(eta=eta, **options)
    for name in sorted(options.keys() & {"distribution", "dim", "samples", "target", "offset"}):
        raise BadInput(f"--{name} does not go with --data: the table decides it.")
    scenario = Scenario.from_file(eta=eta, **options)
    assert isinstance(scenario.source, Table)
    for line in describe(scenario.source):
        click.echo(printable(line), err=True)
    return scenario
