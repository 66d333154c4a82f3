"""Writing files whole or not at all, and for no more readers than their sources have."""

import os
import secrets
import stat
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from arena.core.errors import BadInput


def save(path: Path, content: bytes, replace: bool = True, sources: Collection[Path] = ()) -> None:
    """A full disk leaves no part of the new file, and the old one as it was.

    Only its owner may read the file, unless everybody may read the `sources` that it is made from.
    """
    save_together({path: content}, replace, sources)


def save_together(contents: Mapping[Path, bytes], replace: bool, sources: Collection[Path]) -> None:
    """Save all of these files, or none."""
    drafts = {path: _hidden(path, "draft") if replace else path for path in contents}
    # Old files are moved aside first, so that not even a killed process leaves old beside new.
    backups = {path: _hidden(path, "old") for path in contents if replace and len(contents) > 1}
    try:
        with ExitStack() as undo:
            for path, draft in drafts.items():
                mode = 0o666 if all(_is_public(source, path) for source in sources) else 0o600
                with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                    undo.callback(draft.unlink, missing_ok=True)
                    file.write(contents[path])
            for path, backup in backups.items():
                undo.callback(_move_if_present, backup, path)
                _move_if_present(path, backup)
            for path, draft in drafts.items():
                if path in backups:
                    undo.callback(path.unlink, missing_ok=True)
                draft.replace(path)
            undo.pop_all()
        for backup in backups.values():
            backup.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot write to {path}: {error.strerror}.") from error


def _hidden(path: Path, ending: str) -> Path:
    return path.parent / f".{secrets.token_hex(8)}.{ending}"


def _move_if_present(path: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        path.replace(target)


def _is_public(source: Path, destination: Path) -> bool:
    """Whether all who can reach the destination can read the source, a file or a folder."""
    source, shared = source.resolve(), destination.absolute().parent.resolve()
    folders = [folder for folder in source.parents if not shared.is_relative_to(folder)]
    try:
        modes = [path.stat().st_mode for path in (*folders, source, *source.rglob("*"))]
    except OSError:
        return False
    return all(
        mode & 0o011 == 0o011 if stat.S_ISDIR(mode) else mode & 0o044 == 0o044 for mode in modes
    )
