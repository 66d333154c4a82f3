"""Weka's ARFF, dense or sparse."""

import re
from pathlib import Path

import arff
import pandas as pd

from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import encoding_of

# The library knows no dates, cuts the fractions off an integer, and needs a space after a keyword.
# It takes no comment or range after a type either.
_ATTRIBUTE = r"""(?im)^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)$"""
_TYPES = {"date": "string", "string": "string"} | dict.fromkeys(
    ["integer", "real", "numeric"], "real"
)


def read(path: Path, hints: Hints) -> Sheet:
    text, width = re.subn(_ATTRIBUTE, _plain_attribute, path.read_text(encoding_of(path)))
    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation table", text)
    lines = [line.strip() for line in text.split("\n")]
    used = [number for number, line in enumerate(lines, 1) if line and line[0] not in "%@"]
    limits.check_shape(path, len(used), width)
    content = arff.loads("\n".join(lines))
    names = [name.strip() for name, _ in content["attributes"]]
    frame = pd.DataFrame(content["data"], index=used, columns=range(len(names)))
    for position, (_, kind) in enumerate(content["attributes"]):
        if isinstance(kind, list):
            frame[position] = frame[position].astype("category")
    label = next((name for name in names if name.lower() == "class"), names[-1])
    return Sheet(frame.set_axis(names, axis=1), used, label=label, decimal=".")


def _plain_attribute(match: re.Match[str]) -> str:
    word = re.split(r"\W", match[2])[0].lower()
    kind = _TYPES.get(word) or re.sub(r"}\s*%[^}]*$", "}", match[2])
    return f"@attribute {match[1]} {kind}"
