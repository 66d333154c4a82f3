"""The fields of a record that playing decides. They are plain data, fit to leave a worker."""

import signal
from contextlib import suppress
from typing import Any

import attrs

from arena.core.errors import BadInput, Inapplicable, RuleViolation
from arena.core.frames import literals, own_traceback, raised_in
from arena.core.loading import OUR_PACKAGES
from arena.engine.game import CleanRun, Game, Part
from arena.players.registry import Role
from arena.tournaments.masking import Masking
from arena.workers.watch import Loss, Lost

Outcome = dict[str, Any]


def of_game(game: Game, seconds: float, mask: Masking) -> Outcome:
    ours = type(game.learner).__module__.partition(".")[0] in OUR_PACKAGES
    return {
        "status": "ok",
        "message": game.note and mask(game.note, ours=ours),
        "error": float(game.error),
        "degradation": float(game.degradation),
        "class_errors": _by_name(game.class_errors),
        "corrupted": int(game.corrupted.sum()),
        "removed_clean": game.removed_clean,
        "removed_corrupted": game.removed_corrupted,
        "search": None if game.search is None else attrs.asdict(game.search),
        "round_errors": [float(played.error) for played in game.rounds],
        "seconds": seconds,
    }


def of_clean_run(run: CleanRun, noise: str) -> Outcome:
    return {
        "clean_error": float(run.score.error),
        "clean_class_errors": _by_name(run.score.by_class),
        "labels_only": run.labels_only(noise),
    }


def of_error(error: BaseException, culprit: Role, seconds: float, mask: Masking) -> Outcome:
    """It raises Ctrl-C again, except in a worker, where only a player can have raised it."""
    if isinstance(error, KeyboardInterrupt) and signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        raise error
    if isinstance(error, Lost):
        return _of_loss(error.loss)
    outcome = {"culprit": culprit, "seconds": seconds}
    if isinstance(error, Inapplicable | RuleViolation):
        status = "illegal" if isinstance(error, RuleViolation) else "inapplicable"
        return outcome | {"status": status, "message": _text(error, mask)}

    def describe(error: BaseException) -> str:
        notes = [mask(str(note), literals(error)) for note in getattr(error, "__notes__", [])[:5]]
        return " ".join([f"{type(error).__name__}: {_text(error, mask)}", *notes])

    frames = own_traceback(error, describe)
    return outcome | {"status": "failed", "message": describe(error), "traceback": frames}


def _text(error: BaseException, mask: Masking) -> str:
    refusal = isinstance(error, BadInput | Inapplicable | RuleViolation)
    with suppress(Exception):
        if text := str(error):
            return mask(text, literals(error), ours=refusal and raised_in(error) in OUR_PACKAGES)
    return "It ran out of memory." * isinstance(error, MemoryError)


def _of_loss(loss: Loss) -> Outcome:
    part = Part(loss.part)
    where = " That was in view.fit." * (part is Part.REHEARSAL)
    status = "timeout" if loss.timed_out else "failed"
    return {
        "status": status,
        "culprit": part.role,
        "message": loss.cause + where,
        "seconds": loss.seconds,
    }


def _by_name(class_errors: dict[Any, float]) -> dict[str, float]:
    return {str(label): error for label, error in class_errors.items()}
