"""Users' text, made fit for a terminal."""

import csv
import io
import re
import shlex
import sys
from collections.abc import Iterable

MASK = "…"
"""It stands for text that was left out."""


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal obeys none of them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def command_line(words: Iterable[str]) -> str:
    """For this platform's shell, in which each word stays one word of plain text."""
    return " ".join(map(_windows_word if sys.platform == "win32" else _posix_word, words))


def _windows_word(word: str) -> str:
    """For both cmd and PowerShell or, where they read a word differently, for PowerShell."""
    if re.fullmatch(r"[\w./:\\-]+", word):
        return word
    if word.isprintable() and not re.search(r'["\u201c-\u201e$`%!]|\\$', word):
        return f'"{word}"'
    return "'" + re.sub(r"['\u2018-\u201b]", r"\g<0>\g<0>", printable(word)) + "'"


def _posix_word(word: str) -> str:
    """Control characters are spelled out, in the form that bash and zsh read."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in word.encode(errors="surrogateescape")) + "'"


def option_words(name: str, value: object) -> list[str]:
    """The option of a command that gives this value."""
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if isinstance(value, list):
        csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
        value = line.getvalue()
    return [f"--{name}", str(value)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
