"""The command `arena`. Each subcommand imports the engine only once it runs."""

import sys
import warnings
from typing import Any

import click

from arena.cli.catalogue import list_command
from arena.cli.check import check_command
from arena.cli.fit import fit_command
from arena.cli.new import new_command
from arena.cli.replay import replay_command
from arena.cli.report import report_command
from arena.cli.run import run_command
from arena.cli.stress import stress_command
from arena.core.errors import BadInput, TableWarning
from arena.core.text import printable


class Refusal(click.ClickException):
    exit_code = 2


class Arena(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Last on the path, so that `module:Class` finds a user's module and it shadows nothing.
        sys.path.append("")
        # The commands say in their own words what they have read.
        ctx.with_resource(warnings.catch_warnings(action="ignore", category=TableWarning))
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise Refusal(printable(str(error))) from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            sys.exit(130)
        except ChildProcessError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise Refusal(f"The game does not fit in memory. {error}") from error


@click.group(
    cls=Arena,
    commands=[
        run_command,
        stress_command,
        fit_command,
        report_command,
        list_command,
        replay_command,
        new_command,
        check_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="halfspace-arena")
def main() -> None:
    """Poison the training data of linear classifiers, and see which learners survive."""
