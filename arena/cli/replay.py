"""`arena replay`: one recorded game, played again."""

from pathlib import Path

import click

from arena.cli.output import reserved_stdout
from arena.core.errors import BadInput
from arena.core.text import printable


@click.command("replay")
@click.argument("folder", metavar="DIR")
@click.argument("game_id", metavar="GAME")
@click.option(
    "--export",
    metavar="FILE",
    help="Write the poisoned training set to a new .csv, .tsv, .xlsx, .parquet, .npz or .libsvm.",
)
@click.option("--export-test", metavar="FILE", help="Write the rows that scored the game.")
@click.option("--trust", is_flag=True, help="Run the files and modules that the record names.")
def replay_command(
    folder: str, game_id: str, export: str | None, export_test: str | None, trust: bool
) -> None:
    """Play a game of DIR/games.jsonl again.

    GAME is the record's id, or the start of it. A player that failed shows its traceback. The
    exit status is 1 if the error differs from the recorded one.
    """
    from arena import Inapplicable, Results, RuleViolation
    from arena.players.estimator import FittedEstimator
    from arena.scenarios.files.writing import check_destination
    from arena.tournaments.replay import replayed

    for name in filter(None, (export, export_test)):
        check_destination(Path(name))
    if export and export_test and Path(export).resolve() == Path(export_test).resolve():
        raise BadInput("--export and --export-test need a file each.")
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
            game, difference = replayed(record, None, None, None, trust)
    except (Inapplicable, RuleViolation) as error:
        raise click.ClickException(printable(str(error))) from error
    click.echo(
        f"error {game.error:.6f}, clean error {game.clean_error:.6f}, "
        f"{game.corrupted.sum():,} rows corrupted"
    )
    if game.constant_error is not None:
        errors = ", ".join(f"{label} {error:.6f}" for label, error in game.class_errors.items())
        click.echo(printable(f"by class: {errors}; constant classifier {game.constant_error:.6f}"))
    if difference:
        raise click.ClickException(printable(difference))
    for file, write in (export, game.export), (export_test, game.export_test):
        if file:
            write(file)
            click.echo(printable(f"Wrote {file}."), err=True)
    if export and isinstance(game.classifier, FittedEstimator):
        settings = game.classifier.estimator.get_params().items()
        if seeds := [f"{key}={value}" for key, value in settings if key.endswith("random_state")]:
            click.echo(printable(f"To refit the same model, set {', '.join(seeds)}."), err=True)
