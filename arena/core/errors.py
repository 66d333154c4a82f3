"""The ways in which a game is refused."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """A setting, a name or a table cannot be used. The message names the cause."""


class Untrusted(BadInput):
    """A record names code, and the user has not said that it may run."""

    def __str__(self) -> str:
        return (
            f"Replaying this game would run {self.args[0]}. If you trust the record and that code, "
            "pass --trust, or trust=True in Python."
        )


class RuleViolation(Exception):
    """A player broke a rule of the game."""


class Inapplicable(Exception):
    """A player has no move in this scenario."""


def listing(items: Iterable[object], limit: int = 12) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest


def unknown(kind: str, name: object, known: Iterable[str]) -> BadInput:
    """The error for a wrong name, which offers the nearest right one."""
    by_lowercase = {choice.lower(): choice for choice in known}
    typed = str(name).lower()
    near = get_close_matches(typed, by_lowercase, n=1) or [c for c in by_lowercase if typed in c]
    hint = f" Did you mean {by_lowercase[near[0]]!r}?" if near else ""
    choices = f" The choices are: {listing(by_lowercase.values())}." if by_lowercase else ""
    return BadInput(f"There is no {kind} {name!r}.{hint}{choices}")
