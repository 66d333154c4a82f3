"""Writing a file whole or not at all."""

import secrets
from pathlib import Path

from arena.core.errors import BadInput


def save(path: Path, content: bytes, replace: bool = True) -> None:
    """A full disk leaves no part of the new file, and the old one as it was."""
    draft = path.parent / f".{secrets.token_hex(8)}.draft" if replace else path
    try:
        file = draft.open("xb")
        try:
            with file:
                file.write(content)
            draft.replace(path)
        except BaseException:
            draft.unlink()
            raise
    except OSError as error:
        raise BadInput(f"Cannot write to {path}: {error.strerror}.") from error
