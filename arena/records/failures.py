"""What the author of a player that failed is shown."""

import textwrap

from arena.core.text import MASK, printable
from arena.records.games import Games
from arena.records.record import Record


def first_of_each(games: Games) -> list[Record]:
    """Each faulty player's first failure."""
    failed = games.where_kind(lambda kind: kind.faulty)
    return [own[0] for own in failed.by_kind(lambda kind: (kind.culprit, kind.at_fault)).values()]


def account(record: Record, replay: str | None = None) -> str:
    """The player's own frames, and the way to play the game again: by default, in Python."""
    rival = record.learner if record.culprit == "adversary" else record.adversary
    lines = [f"{record.at_fault} failed against {rival} on seed {record.seed}:"]
    lines += (record.traceback or record.message or "").splitlines()
    if MASK in (record.traceback or record.message or ""):
        lines.append(f"{MASK} stands for text that a record leaves out. The replay shows it.")
    lines += ["Replay:", *textwrap.indent(replay or record.replay or "", "  ").splitlines()]
    return "\n".join(map(printable, lines))
