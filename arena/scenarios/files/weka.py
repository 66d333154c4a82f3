"""Weka's ARFF, dense or sparse."""

import re

import arff
import pandas as pd

from arena.core.errors import BadInput
from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.text import text_of
from arena.scenarios.files.unpacking import File

# The library knows no dates, cuts the fractions off an integer, and needs a space after a keyword.
# It takes no range after a type, no comment after anything, and only commas between values.
_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""")
_TYPES = {"date": "string", "string": "string"} | dict.fromkeys(
    ["integer", "real", "numeric"], "real"
)
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_COMMENT = re.compile(rf"""({_QUOTED})|(?<![^\s}}'"])%.*""")
_ANY_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_SEPARATOR = re.compile(rf"({_QUOTED})|\s*,\s*|\s+")
_SPACE = re.compile(r"\s")


def read(file: File, hints: Hints) -> Sheet:
    lines = [line.strip() for line in text_of(file.plain).split("\n")]
    used = [number for number, line in enumerate(lines, 1) if line and line[0] not in "%@"]
    head = [_plain_declaration(line) for line in lines[: used[0] - 1 if used else None]]
    limits.check_shape(file.path, len(used), sum(line.startswith("@attribute") for line in head))
    # Where a value may be 50%, a comment needs a space before it.
    percents = any(re.search(r"{.*%| string$", line) for line in head)
    rows = [_plain_row(line, _COMMENT if percents else _ANY_COMMENT) for line in lines[len(head) :]]
    try:
        content = arff.load(head + rows)
    except arff.ArffException as error:
        # The library's own message fails if it quotes a percent sign.
        cause = error.message.replace("line %d", f"line {error.line}")
        raise BadInput(f"Cannot read {file.path} as arff: {cause[:300]}") from error
    names = [name.strip() for name, _ in content["attributes"]]
    frame = pd.DataFrame(content["data"], index=used, columns=range(len(names)))
    for position, (_, kind) in enumerate(content["attributes"]):
        if isinstance(kind, list):
            frame[position] = frame[position].astype("category")
    label = next((name for name in names if name.lower() == "class"), names[-1])
    return Sheet(frame.set_axis(names, axis=1), used, label=label, decimal=".")


def _plain_declaration(line: str) -> str:
    if match := _ATTRIBUTE.fullmatch(line):
        kind = _TYPES.get(re.split(r"\W", match[2])[0].lower())
        if not kind and (values := re.match(rf"{{((?:{_QUOTED}|[^}}])*+)}}", match[2])):
            kind = "{" + _with_commas(values[1].strip()) + "}"
        return f"@attribute {match[1]} {kind or match[2]}"
    return "" if line.startswith("%") else re.sub(r"(?i)^@relation\b.*", "@relation table", line)


def _plain_row(line: str, comment: re.Pattern[str]) -> str:
    if "%" in line:
        line = comment.sub(r"\1", line).strip()
    # Spaces after commas are common, and the library takes them.
    spaced = _SPACE.search(line.replace(", ", ",")) and not line.startswith("{")
    return _with_commas(line) if spaced else line


def _with_commas(values: str) -> str:
    return _SEPARATOR.sub(lambda match: match[1] or ",", values)
