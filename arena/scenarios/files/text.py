"""From bytes to text."""

from pathlib import Path

# With a free choice, one accent in a table of numbers is taken for Thai or Hebrew.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_EXAMINED = 2**24


def text_of(path: Path) -> str:
    return path.read_text(encoding_of(path))


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        # To the end of a line, so that no character is cut in two.
        start = file.read(_EXAMINED) + file.readline(_EXAMINED)
    if start.isascii() and b"\0" not in start:
        # The library takes longer to load its models than a small file to read.
        return "utf-8"
    import chardet

    found = chardet.detect(start, max_bytes=2 * _EXAMINED, include_encodings=_ENCODINGS)
    return (found["encoding"] or "utf-8").lower().replace("ascii", "utf-8")
