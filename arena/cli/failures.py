"""What the commands show of a player that failed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from arena.core.text import option_words, shell_word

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
            if out is None:
                seeds, settings = range(game.seed, game.seed + 1), {"eta": game.eta} | options
                settings["timeout"] = game.seconds if game.status == "timeout" else None
                command = run_again(game.adversary, game.learner, settings, seeds)
            else:
                command = _line(["arena", "replay", *["--"] * out.startswith("-"), out, game.id])
            click.echo(f"\n{account(game, command)}\n", err=True)


def run_again(adversary: str, learner: str, options: dict[str, Any], seeds: range) -> str:
    """The `arena run` that plays these games, with the current command's options."""
    words = ["arena", "run", "-a", adversary, "-l", learner]
    for option in click.get_current_context().command.params:
        name = "eta" if "--eta" in option.opts else option.name or ""
        value = options.get(name)
        if value is not None and (value is not False or option.secondary_opts):
            words += option_words(name, value)
    return _line([*words, "--first-seed", str(seeds.start), "--seeds", str(len(seeds))])


def _line(words: Sequence[str]) -> str:
    return " ".join(map(shell_word, words))
