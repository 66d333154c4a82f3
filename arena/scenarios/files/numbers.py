"""Numbers as people write them: 1,234.5 and 1.234,5, $3, 12% and (7)."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
# Digits that no float keeps: 007, or more of them than it holds.
CODE = r"0\d+|-?\d{17,}"
# Among words these are fair names, so they mean a gap only among numbers.
GAP = re.compile(r"(?i)[-–—.]+|none|nil|na|n\.a\.|n/a|nan|null|missing|unknown|#[a-z/0]+[!?]")  # noqa: RUF001
# A vector as Python or numpy prints it, or the start of one at the end of the text.
VECTOR = re.compile(
    r"(?<!\[)\[++\s*(?=[-+]?\.?\d|np\.)"
    r"(?:[-+.,\deE\s)]|nan|inf|None|null|np\.\w+\(|\],?\n +\[)*+(\]+|\Z)"
)
_GRAMMAR = r"[-+]?((\d+|[1-9]\d{0,2}(G\d\d)*(G\d{3})+)(D\d*)?|D\d+)([eE][-+]?\d+)?|[-+]?[iI]nf"
_OTHER_MARK = {".": ",", ",": "."}
_ORNAMENTS = {
    r"[$€£¥₹%]": "",
    "−": "-",
    r"^(.*\d)-$": r"-\1",
    r"^\s*\((.*)\)\s*$": r"-\1",
    "[ '\u2019\u00a0\u202f]([0-9]{3})": r"\1",
    "^[ \u00a0\u202f]+|[ \u00a0\u202f]+$": "",
}


def readings(texts: Iterable[str]) -> Any:
    """For each text, its value under each decimal mark, or NaN."""
    bare = pd.Series(texts, dtype="str")
    for ornament, plain in _ORNAMENTS.items():
        bare = bare.str.replace(ornament, plain, regex=True)
    values = {}
    for mark, grouping in _OTHER_MARK.items():
        fits = bare.str.fullmatch(_GRAMMAR.replace("D", f"[{mark}]").replace("G", f"[{grouping}]"))
        values[mark] = bare.where(fits).str.replace(grouping, "").str.replace(mark, ".")
    return pd.DataFrame(values).astype(float)


def decimal_mark(values: Any) -> str | None:
    """The mark under which more of these readings are numbers, if there is one."""
    points, commas = values.count()
    return None if points == commas else "." if points > commas else ","


def ambiguous(values: Any) -> Any:
    """Which of these readings differ with the mark, as those of 1,234 do."""
    return values.notna().all(axis=1) & (values["."] != values[","])


def stands_for_a_gap(texts: Any) -> Any:
    return texts.str.fullmatch(GAP.pattern)
