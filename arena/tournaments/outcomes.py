"""The fields of a record that playing decides. They are plain data, fit to leave a worker."""

import signal
from contextlib import suppress
from typing import Any

import attrs

from arena.core.errors import Inapplicable, RuleViolation
from arena.core.frames import own_traceback
from arena.engine.game import Game, Part
from arena.engine.scoring import Score
from arena.players.registry import Role
from arena.workers.watch import Loss, Lost

Outcome = dict[str, Any]


def of_game(game: Game, seconds: float) -> Outcome:
    return {
        "status": "ok",
        "message": game.note,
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


def of_clean_run(score: Score) -> Outcome:
    return {"clean_error": float(score.error), "clean_class_errors": _by_name(score.by_class)}


def of_error(error: BaseException, culprit: Role, seconds: float) -> Outcome:
    """It raises Ctrl-C again, except in a worker, where only a player can have raised it."""
    if isinstance(error, KeyboardInterrupt) and signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        raise error
    if isinstance(error, Lost):
        return _of_loss(error.loss)
    text = "It ran out of memory." * isinstance(error, MemoryError)
    with suppress(Exception):
        text = str(error) or text
    outcome = {"culprit": culprit, "seconds": seconds, "message": text}
    if isinstance(error, Inapplicable | RuleViolation):
        return outcome | {
            "status": "illegal" if isinstance(error, RuleViolation) else "inapplicable"
        }
    message = " ".join([f"{type(error).__name__}: {text}", *getattr(error, "__notes__", [])])
    return outcome | {"status": "failed", "message": message, "traceback": own_traceback(error)}


def _of_loss(loss: Loss) -> Outcome:
    part = Part(loss.part)
    where = " That was in the learner, called through view.fit." * (part is Part.REHEARSAL)
    status = "timeout" if loss.timed_out else "failed"
    return {
        "status": status,
        "culprit": part.role,
        "message": loss.cause + where,
        "seconds": loss.seconds,
    }


def _by_name(class_errors: dict[Any, float]) -> dict[str, float]:
    return {str(label): error for label, error in class_errors.items()}
