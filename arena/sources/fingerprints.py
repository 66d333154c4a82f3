"""A hash of a player, so that no old record answers for a new one.

It covers the player's state, the code and the values that it can reach, and the text of the user's
files among them. Of a script it covers only those functions, since the rest is the tournament.
"""

import secrets
from types import ModuleType
from typing import Any

import attrs

from arena.sources.digests import Digests
from arena.sources.modules import Source, is_known, own_sources, stamp
from arena.sources.reach import Reach

_before_play: dict[bytes, bytes] = {}


@attrs.frozen(eq=False)
class Fingerprint:
    """`foreign` says that it reaches code of the user's, or of a library that we do not know.

    `stale` names the modules whose files have been edited since they were loaded.
    """

    digest: str
    foreign: bool
    sources: dict[str, Source]
    stale: set[str]
    names: dict[tuple[ModuleType | type, str], Any]
    _values: tuple[Any, ...]
    _state: bytes

    @classmethod
    def of(cls, *values: Any) -> "Fingerprint":
        state, reach = _state(values)
        sources = own_sources(reach.modules)
        files = sorted(source.text for source in sources.values())
        digest = Digests().of((state, files, engine_stamp())).hex()
        foreign = not all(map(is_known, reach.modules))
        stale = {name for name, source in sources.items() if source.was_edited_since(reach.code)}
        return cls(digest, foreign, sources, stale, reach.names, values, state)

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
        state = secrets.token_bytes(8)
    return _before_play.get(state, state), reach
