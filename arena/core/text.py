"""Users' text, made fit for a terminal."""


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a terminal obeys none of them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
