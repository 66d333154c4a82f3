"""Players' messages, made fit for a record: short, and with no value of the user's table."""

import re
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from arena.core.matrices import entries
from arena.core.text import MASK
from arena.scenarios.rows import Rows
from arena.scenarios.table import Table

MOST_CHARACTERS = 1000
# An opening with no end, as in a text that was cut, takes the rest with it.
_ENCLOSED = re.compile(
    r"""(?<!\w)[bu]?(?:'(?:\\.|'(?=\w)|[^'\\])*'?|"(?:\\.|[^"\\])*"?)|\[.*?(?:\](?!.*\])|$)""",
    re.DOTALL,
)
_WORD = re.compile(r"[^\W_]+(?:(?:[.,:/-]|(?<=e)\+)\d[^\W_]*)*")
_SMALL_NUMBERS = np.arange(100)


@attrs.frozen
class Masking:
    table: Table | None

    def __call__(self, text: str, ours: bool = False) -> str:
        """Hide the table's words, and numbers, which may be its values after rounding.

        A library may cut a value short, so what stands in quotes or brackets goes whole, even for
        a part of a word. Messages that are `ours` count rows, and hold a value only in quotes.
        """
        if len(text) > MOST_CHARACTERS:
            text = re.sub(r"\w{0,100}$", "", text[:MOST_CHARACTERS]) + f" {MASK}"
        if self.table is None:
            return text
        names = set(map(str, self.table.kinds))

        def enclosed(found: re.Match[str]) -> str:
            words = _WORD.findall(found[0].casefold())
            private = any(self._is_private(w) or (len(w) > 2 and w in self._text) for w in words)
            return MASK if private and found[0].strip("[]'\"") not in names else found[0]

        def word(found: re.Match[str]) -> str:
            private = self._is_private(found[0].casefold()) and found[0] not in names
            return MASK if private else found[0]

        text = _ENCLOSED.sub(enclosed, text)
        return text if ours else re.sub(rf"{MASK}(\W*{MASK})+", MASK, _WORD.sub(word, text))

    def _is_private(self, word: str) -> bool:
        numeric = re.search(r"\d", word) and not re.fullmatch(r"\d\d?", word)
        return bool(numeric) or word in self._words

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text))

    @cached_property
    def _text(self) -> str:
        """All of the table's text, and those of the small whole numbers that it holds."""
        assert self.table is not None
        cells: set[Any] = set()
        for rows in self.table.given, self.table.test:
            if isinstance(rows, Rows):
                columns = (c.dropna() for _, c in rows.X.items()) if rows.is_frame else [rows.X]
                for column in columns:
                    if column.dtype.kind in "biuf":
                        values = column.to_numpy(float) if rows.is_frame else entries(column)
                        cells.update(_SMALL_NUMBERS[np.isin(_SMALL_NUMBERS, np.abs(values))])
                    else:
                        cells.update(map(str, column))
        return " ".join(map(str, cells)).casefold()
