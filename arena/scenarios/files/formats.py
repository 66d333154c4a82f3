"""Which reader a file needs. Each is imported when it is first used."""

import re
from importlib import import_module
from pathlib import Path

from arena.core.errors import BadInput, unknown
from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet

READERS = {
    "csv": "delimited.read",
    "tsv": "delimited.read",
    "xlsx": "workbook.read",
    "parquet": "parquet.read",
    "arff": "weka.read",
    "libsvm": "matrices.read_libsvm",
    "npz": "matrices.read_npz",
}
_ENDINGS = {"xlsm": "xlsx", "pq": "parquet", "svm": "libsvm", "svmlight": "libsvm"}
_OPENINGS = {
    rb"PAR1": "parquet",
    rb"(?s)PK\x03\x04.{26}[^\x00]{0,200}?\.npy": "npz",
    rb"(?s)PK\x03\x04.*(\[Content_Types\]\.xml|xl/)": "xlsx",
    rb"(?i)(\xef\xbb\xbf)?\s*(%.*\n\s*)*@relation\s": "arff",
    rb"(\xef\xbb\xbf)?\s*(#.*\n\s*|[-+.\d]+\s*\n)*[-+.\deE]+[ \t]+(qid|\d+):[-+.\deE]+\s": "libsvm",
}
_REFUSED = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04": "is compressed. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "is an old or a protected Excel file. Save it as xlsx, with no password",
    rb"\x80[\x02-\x05]": "is a pickle, which can run code and is never loaded. Save it as Parquet",
    rb"\x93NUMPY": "holds one array. Save it with its labels: numpy.savez(file, X=X, y=y)",
}


def format_named_by(path: Path) -> str | None:
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in READERS else _ENDINGS.get(ending)


def read_sheet(path: Path, hints: Hints) -> Sheet:
    if hints.format is not None and hints.format not in READERS:
        raise unknown("format", hints.format, READERS)
    kind = hints.format
    try:
        limits.check_limit(path, path.stat().st_size, limits.MOST_BYTES, "bytes")
        kind = kind or _format_of(path)
        module, function = READERS[kind].split(".")
        sheet: Sheet = getattr(import_module(f"{__package__}.{module}"), function)(path, hints)
    except (BadInput, MemoryError, ImportError):
        raise
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise BadInput(f"{path} is not text in a known encoding. Save it as UTF-8.") from error
    except Exception as error:
        # Each library has errors of its own for a damaged file.
        raise BadInput(f"Cannot read {path} as {kind}: {str(error).strip()[:300]}") from error
    if len(sheet.lines) == 0:
        raise BadInput(f"{path} has no rows.")
    return sheet


def _format_of(path: Path) -> str:
    """Endings such as .data, .txt and .train say nothing, so the first bytes come first."""
    with path.open("rb") as file:
        start = file.read(2**16)
    for opening, kind in _OPENINGS.items():
        if re.match(opening, start):
            return kind
    for opening, reason in _REFUSED.items():
        if re.match(opening, start):
            raise BadInput(f"{path} {reason}.")
    return format_named_by(path) or "csv"
