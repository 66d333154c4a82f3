"""The rules that the checks hold players to, and which one an exception breaks."""

import re
import traceback

import attrs

from arena.core.errors import BadInput, RuleViolation
from arena.core.frames import foreign_frames, own_traceback
from arena.players.contracts import Adversary, Learner

OVERSPENDING = "overspending"
OUTSIDE = "leaving the domain"
NON_FINITE = "non-finite output"
ILLEGAL = "illegal output"
RANDOMNESS = "global or unseeded randomness"
STATE = "state kept between games"
WRITING = "writing into inputs"
PICKLING = "failing to pickle"
NOT_LEARNING = "not learning clean data"
NO_MOVE = "being inapplicable in every case"
FAILING, CRASHING = "failing", "crashing"
"""An adversary's and a learner's exception."""

_REFUSALS = {
    "overspent": OVERSPENDING,
    "left the domain": OUTSIDE,
    "must be finite|got (nan|-?inf)": NON_FINITE,
}


@attrs.frozen
class Fault:
    """Two faults are equal if they break one rule in one place, so that shrinking keeps to it."""

    rule: str
    detail: str = attrs.field(eq=False)
    place: object = None


def fault_of(error: BaseException, player: Adversary | Learner) -> Fault:
    text, frames = str(error), foreign_frames(error)
    place = type(error), *((frame.filename, frame.lineno) for frame in frames[:1])
    if isinstance(error, RuleViolation | BadInput):
        rule = next((rule for words, rule in _REFUSALS.items() if re.search(words, text)), None)
        if isinstance(error, RuleViolation):
            said = text.partition("broke a rule: ")[2] or text
            return Fault(rule or ILLEGAL, f"The referee says: {said}", place)
        if rule:
            return Fault(rule, own_traceback(error), place)
    if isinstance(error, ValueError) and re.search("read-only|WRITEABLE", text):
        return Fault(WRITING, f"{own_traceback(error)}\nWork on a copy.", place)
    if isinstance(error, attrs.exceptions.FrozenError):
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        frozen = frame.f_locals.get("self")
        if isinstance(frozen, type(player)):
            return Fault(STATE, f"{own_traceback(error)}\nA player cannot change itself.", place)
        if type(frozen).__module__.startswith("arena."):
            return Fault(WRITING, own_traceback(error), place)
    rule = FAILING if isinstance(player, Adversary) else CRASHING
    return Fault(rule, own_traceback(error), place)
