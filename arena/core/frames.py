"""The part of a traceback that a player's author needs."""

import traceback
from collections.abc import Callable, Iterator


def foreign_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The frames outside the engine and Python's import machinery."""
    found = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if file == "<dynamic-code>":
            # cloudpickle drops the file's name from the code that it sends to a worker.
            file = frame.f_globals.get("__file__", file)
        if module.partition(".")[0] not in ("arena", "importlib", "contextlib"):
            found.append(traceback.FrameSummary(file, line, frame.f_code.co_name))
    return found


def raised_in(error: BaseException) -> str:
    """The package whose code raised it."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def literals(error: BaseException) -> Iterator[str]:
    """The strings in the code that it passed through, docstrings aside."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        yield from (value for value in frame.f_code.co_consts[1:] if isinstance(value, str))


def _last_lines(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error))


def own_traceback(
    error: BaseException, describe: Callable[[BaseException], str] = _last_lines, causes: int = 3
) -> str:
    """The traceback without the engine's frames, after those of any errors that caused it."""
    lines = [*traceback.format_list(foreign_frames(error)), describe(error)]
    if len(lines) > 24:
        lines[12:-12] = [f"  [{len(lines) - 24} more frames]\n"]
    if error.__cause__ is not None and causes:
        lines[:0] = [own_traceback(error.__cause__, describe, causes - 1), "\nThat caused:\n"]
    return "".join(lines).rstrip()
