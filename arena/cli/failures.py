"""What the commands show of a player that failed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from arena.core.text import MASK, command_line, option_words

if TYPE_CHECKING:
    from arena import Record


@contextmanager
def showing_failures(
    options: dict[str, Any], out: str | None
) -> Iterator[Callable[["Record"], None]]:
    """Gives a function for each game. However the run ends, each faulty player's frames follow."""
    from arena.records.failures import account

    firsts: dict[tuple[str | None, str], Record] = {}

    def note(game: "Record") -> None:
        if game.faulty:
            firsts.setdefault((game.culprit, game.at_fault), game)

    try:
        yield note
    finally:
        for game in firsts.values():
            if out is not None:
                trust = ["--trust"] * _names_code(game)
                words = ["arena", "replay", *trust, *["--"] * out.startswith("-"), out, game.id]
                command = command_line(words)
            elif MASK in (game.traceback or game.message or ""):
                # Another run would leave out the same text.
                command = game.replay or ""
            else:
                seeds, settings = range(game.seed, game.seed + 1), {"eta": game.eta} | options
                settings["timeout"] = game.seconds if game.status == "timeout" else None
                command = run_again(game.adversary, game.learner, settings, seeds)
            click.echo(f"\n{account(game, command)}\n", err=True)


def _names_code(game: "Record") -> bool:
    """Whether a name in it has a file or a module, as in `mine.py:Mine`."""
    return ":" in game.adversary + game.learner + game.setting


def run_again(adversary: str, learner: str, options: dict[str, Any], seeds: range) -> str:
    """The `arena run` that plays these games, with the current command's options."""
    words = ["arena", "run", "-a", adversary, "-l", learner]
    for option in click.get_current_context().command.params:
        name = "eta" if "--eta" in option.opts else option.name or ""
        value = options.get(name)
        if value is not None and (value is not False or option.secondary_opts):
            words += option_words(name, value)
    return command_line([*words, "--first-seed", str(seeds.start), "--seeds", str(len(seeds))])
