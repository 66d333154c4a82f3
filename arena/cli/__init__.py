"""The command `arena`. Each subcommand imports the engine only once it runs."""

import io
import os
import sys
from collections import Counter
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
from arena.core.errors import BadInput
from arena.core.text import printable


class Refusal(click.ClickException):
    exit_code = 2


class Arena(click.Group):
    def main(self, *arguments: Any, **settings: Any) -> Any:
        # Accelerate, on macOS, takes its number of threads from nowhere else.
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A pipe on Windows has no η. Python does the same for stderr.
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **settings)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            _check_repeats(command, rest, click.Context(command, ctx, name, resilient_parsing=True))
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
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


def _check_repeats(command: click.Command, words: list[str], ctx: click.Context) -> None:
    """click keeps an option's last value, and would drop the others in silence."""
    values, _, given = command.make_parser(ctx).parse_args(list(words))
    for option, times in Counter(given).items():
        if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
            repeat = f"{option.opts[-1]} is given {times} times"
            # To repeat one of these is to ask for both, and not to override a setting.
            if option.name in ("eta", "data", "test_data"):
                raise click.UsageError(f"{repeat}; it takes one value.", ctx)
            click.echo(printable(f"{repeat}; using {values[str(option.name)]}."), err=True)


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
