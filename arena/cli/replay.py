"""`arena replay`: one recorded game, played again."""

import click

from arena.cli.output import reserved_stdout
from arena.core.errors import BadInput
from arena.core.text import printable


@click.command("replay")
@click.argument("folder", metavar="DIR")
@click.argument("game_id", metavar="GAME")
def replay_command(folder: str, game_id: str) -> None:
    """Play a game of DIR/games.jsonl again.

    GAME is the record's id, or the start of it. A player that failed shows its traceback. The
    exit status is 1 if the error differs from the recorded one.
    """
    from arena import Inapplicable, Results, RuleViolation, replay

    matches = {
        record.id: record for record in Results.load(folder) if record.id.startswith(game_id)
    }
    if len(matches) != 1:
        raise BadInput(f"{len(matches)} games in {folder} have an id that starts with {game_id!r}.")
    [record] = matches.values()
    click.echo(printable(f"{record.adversary} against {record.learner}, seed {record.seed}"))
    click.echo(printable(record.setting))
    try:
        with reserved_stdout():
            game = replay(record)
    except (Inapplicable, RuleViolation) as error:
        raise click.ClickException(printable(str(error))) from error
    click.echo(
        f"error {game.error:.6f}, clean error {game.clean_error:.6f}, "
        f"{game.corrupted.sum():,} rows corrupted"
    )
    if record.error is None or abs(game.error - record.error) > 1e-9:
        raise click.ClickException(
            f"The recorded error is {record.error}. A player or a package has changed since."
        )
