"""A hash of all that decides how a player plays, so that no old record answers for a new player.

It covers the player's state, the code and the values that it can reach, and the text of the user's
files among them. Of a script it covers only those functions, since the rest is the tournament.
"""

import secrets
from types import ModuleType
from typing import Any

import attrs

from arena.sources.digests import Digests
from arena.sources.modules import Source, own_sources, stamp
from arena.sources.reach import Reach

_before_play: dict[bytes, bytes] = {}


@attrs.frozen(eq=False)
class Fingerprint:
    """`readable` says whether all the code could be followed and read."""

    digest: str
    readable: bool
    sources: dict[str, Source]
    names: dict[tuple[ModuleType | type, str], Any]
    _values: tuple[Any, ...]
    _state: bytes

    @classmethod
    def of(cls, *values: Any) -> "Fingerprint":
        state, reach = _state(values)
        try:
            sources = own_sources(reach.modules)
        except OSError:
            sources, reach.readable = {}, False
        files = sorted(source.text for source in sources.values())
        digest = Digests().of((state, reach.texts, files, engine_stamp())).hex()
        return cls(digest, reach.readable, sources, reach.names, values, state)

    def overlook_play(self) -> None:
        """A cache or a counter that a player has filled in play does not make it another player."""
        _before_play.setdefault(_state(self._values)[0], self._state)


def engine_stamp() -> str:
    """This package's code, and the releases of the libraries that it computes with."""
    return ", ".join(f"{name} {stamp(name)}" for name in ("arena", "numpy", "scipy", "sklearn"))


def _state(values: tuple[Any, ...]) -> tuple[bytes, Reach]:
    reach = Reach()
    try:
        state = reach.of(values)
    except Exception:
        # What cannot be looked into equals nothing else.
        state, reach.readable = secrets.token_bytes(8), False
    return _before_play.get(state, state), reach
