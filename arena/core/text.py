"""Users' text, made fit for a terminal."""

import csv
import io
import shlex


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal obeys none of them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shell_word(word: str) -> str:
    """For a shell. Control characters are spelled out, in the form that bash and zsh read."""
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
