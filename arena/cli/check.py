"""`arena check`: the checks of `arena.testing`, from the command line."""

import sys
from typing import Any

import click

from arena.cli.output import reserved_stdout
from arena.cli.scenario_options import scenario_from, scenario_options
from arena.core.text import printable


@click.command("check")
@click.argument("players", metavar="NAME...", nargs=-1, required=True)
@scenario_options
def check_command(players: tuple[str, ...], **options: Any) -> None:
    """Check that adversaries and learners keep the rules.

    NAME is a name such as mean-pull, my_attack.py:Shove or model.py:pipeline. The options describe
    one more scenario to check it in. The exit status is 1 if a check fails, and 2 for bad input.
    """
    from arena.players.registry import roles_of
    from arena.testing.inspection import CHECKS, VARIED_GAMES, Inspection

    failed = False
    with reserved_stdout() as emit:
        given = any(v not in (None, False) for v in options.values())
        scenario = scenario_from(0.1, options) if given else None
        inspections = [
            (name, Inspection(role, name, scenario, VARIED_GAMES))
            for name in players
            for role in roles_of(name)
        ]
        for name, inspection in inspections:
            emit(printable(f"The {inspection.role} {name}"))
            for title in CHECKS[inspection.role]:
                try:
                    inspection.run(title)
                except AssertionError as error:
                    emit(f"  FAILED  {title}\n")
                    emit("\n".join(map(printable, str(error).splitlines())) + "\n")
                    failed = True
                    break
                emit(f"  ok      {title}")
            else:
                for remark in inspection.remarks:
                    emit(f"  note    {remark}")
    if failed:
        sys.exit(1)
