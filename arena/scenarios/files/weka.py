"""Weka's ARFF, dense or sparse."""

import re
from pathlib import Path

import arff
import pandas as pd

from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import encoding_of

# The library knows no dates, cuts the fractions off an integer, and needs a space after a keyword.
_ATTRIBUTE = r"""(?im)^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)$"""
_TYPES = {"date": "string", "integer": "numeric"}


def read(path: Path, hints: Hints) -> Sheet:
    text, width = re.subn(_ATTRIBUTE, _plain_attribute, path.read_text(encoding_of(path)))
    lines = [line.strip() for line in text.split("\n")]
    used = [number for number, line in enumerate(lines, 1) if line and line[0] not in "%@"]
    limits.check_shape(path, len(used), width)
    content = arff.loads("\n".join(lines))
    names = [name.strip() for name, _ in content["attributes"]]
    frame = pd.DataFrame(content["data"], index=used, columns=range(len(names)))
    for position, (_, kind) in enumerate(content["attributes"]):
        if isinstance(kind, list):
            frame[position] = frame[position].astype("category")
    return Sheet(frame.set_axis(names, axis=1), used, label=names[-1], decimal=".")


def _plain_attribute(match: re.Match[str]) -> str:
    kind = match[2].strip()
    return f"@attribute {match[1]} {_TYPES.get(kind.partition(' ')[0].lower(), kind)}"
