"""The options that describe a scenario, which the commands that play games share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from arena.core.errors import BadInput

if TYPE_CHECKING:
    from arena import Scenario

_OPTIONS = (
    click.option(
        "--data", metavar="FILE", help="A numeric CSV file, or a set such as breast-cancer."
    ),
    click.option("--label", metavar="COLUMN", help="The name of the file's label column."),
    click.option("--classes", metavar="A,B", help="The two classes to keep, of more than two."),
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


def scenario_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def scenario_from(eta: float, given: dict[str, Any]) -> "Scenario":
    from arena import Scenario

    options = {key: value for key, value in given.items() if value is not None}
    if "data" not in options:
        for name in options.keys() & {"label", "classes"}:
            raise BadInput(f"--{name} goes with --data.")
        return Scenario(eta=eta, **options)
    for name in sorted(options.keys() & {"distribution", "dim", "samples", "target", "offset"}):
        raise BadInput(f"--{name} does not go with --data: the table decides it.")
    if "classes" in options:
        options["classes"] = [name.strip() for name in options["classes"].split(",")]
    return Scenario.from_file(eta=eta, **options)
