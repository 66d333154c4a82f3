"""Players' messages, made fit for a record: short, and with no value of the user's table."""

import re
from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize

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
_WORD = re.compile(rf"[^\W_]+(?:(?:[.,:/-]|(?<=e)\+)\d[^\W_]*)*|[^\0-\x7f\w\s{MASK}]+")
_SMALL_NUMBERS = np.arange(100)
_TELLING = 4
"""Letters that a word must share with the table's text to be taken for a part of it."""


@attrs.frozen
class Masking:
    table: Table | None

    def __call__(self, text: str, template: Iterable[str] = (), ours: bool = False) -> str:
        """Hide whatever may be a value, even after a pipeline has rounded, cut or respelled it.

        The words of the `template`, the text in the code that raised it, are no values. Messages
        that are `ours` count rows, and hold a value only in quotes.
        """
        if len(text) > MOST_CHARACTERS:
            text = re.sub(r"\w{0,100}$", "", text[:MOST_CHARACTERS]) + f" {MASK}"
        if self.table is None:
            return text
        public = set(_WORD.findall(" ".join([*template, *map(str, self.table.kinds)])))

        def enclosed(found: re.Match[str]) -> str:
            unknown = set(_WORD.findall(found[0])) - public
            private = unknown if self._words else any(map(self._may_be_a_value, unknown))
            return MASK if private else found[0]

        def word(found: re.Match[str]) -> str:
            return MASK if found[0] not in public and self._may_be_a_value(found[0]) else found[0]

        text = _ENCLOSED.sub(enclosed, text)
        return text if ours else re.sub(rf"{MASK}(\W*{MASK})+", MASK, _WORD.sub(word, text))

    def _may_be_a_value(self, word: str) -> bool:
        if re.search(r"\d", word):
            return not re.fullmatch(r"\d\d?", word) or word in self._cells or word in self._words
        if not word.isascii():
            return bool(self._words)
        word = word.casefold()
        ends = (end for k in range(_TELLING, len(word)) for end in (word[:k], word[-k:]))
        within = len(word) >= _TELLING and word in self._letters
        return within or not self._words.isdisjoint([word, *ends])

    @cached_property
    def _cells(self) -> set[str]:
        """The table's distinct texts, and those of the small whole numbers that it holds."""
        assert self.table is not None
        cells: set[str] = set()
        for rows in self.table.given, self.table.test:
            if isinstance(rows, Rows):
                columns = (c.dropna() for _, c in rows.X.items()) if rows.is_frame else [rows.X]
                for column in columns:
                    if column.dtype.kind in "biuf":
                        values = column.to_numpy(float) if rows.is_frame else entries(column)
                        column = _SMALL_NUMBERS[np.isin(_SMALL_NUMBERS, np.abs(values))]
                    cells.update(map(str, column))
        return cells

    @cached_property
    def _text(self) -> str:
        """In lower case, and without accents."""
        text = " ".join(sorted(cell for cell in self._cells if not re.fullmatch(r"\d\d?", cell)))
        return re.sub(r"[\u0300-\u036f]", "", normalize("NFKD", text)).casefold()

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text))

    @cached_property
    def _letters(self) -> str:
        return re.sub(r"[\W_]", "", self._text)
