"""Which reader a file needs. Each is imported when it is first used."""

import re
from importlib import import_module
from pathlib import Path

from arena.core.errors import BadInput, unknown
from arena.scenarios.files import limits
from arena.scenarios.files.sheet import Hints, Sheet
from arena.scenarios.files.unpacking import File, unpacked, zipped_format

READERS = {
    "csv": "delimited.read",
    "tsv": "delimited.read",
    "jsonl": "jsonl.read",
    "xlsx": "workbook.read",
    "parquet": "parquet.read",
    "arff": "weka.read",
    "libsvm": "matrices.read_libsvm",
    "npz": "matrices.read_npz",
}
_ENDINGS = {"xlsm": "xlsx", "pq": "parquet", "svm": "libsvm", "svmlight": "libsvm"}
_ENDINGS |= {"json": "jsonl", "ndjson": "jsonl"}
_OPENINGS = {
    rb"PAR1": "parquet",
    rb"""\s*((#|//).*\n\s*)*+(\[\s*)?{\s*(["'][^\n]*["']\s*:|})""": "jsonl",
    # Rows as arrays, which only the reader of JSON can explain.
    rb"\s*(\[\s*\[|(\[[^][\n]*,[^][\n]*\],?\s*\n){2})": "jsonl",
    rb"(?i)\s*(%.*\n\s*)*@relation\s": "arff",
    rb"\s*(#.*\n\s*|[-+.\d]+\s*\n)*[-+.\deE]+[ \t]+(qid|\d+):[-+.\deE]+\s": "libsvm",
}
_REFUSED = {
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22M\x18|\x1f\x9d": "is a 7z, rar, lz4 or Z file. Unpack it first",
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
        file = File(path, path) if path.is_dir() else unpacked(path)
        kind = "parquet" if path.is_dir() else kind or _format_of(file)
        module, function = READERS[kind].split(".")
        sheet: Sheet = getattr(import_module(f"{__package__}.{module}"), function)(file, hints)
    except (BadInput, MemoryError, ImportError):
        raise
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise BadInput(f"{path} is not text in a known encoding. Save it as UTF-8.") from error
    except Exception as error:
        # Each library has errors of its own for a damaged file.
        failure = f"Cannot read {path} as {kind}" if kind else f"Cannot unpack {path}"
        raise BadInput(f"{failure}: {str(error).strip()[:300]}") from error
    if len(sheet.lines) == 0:
        raise BadInput(f"{path} has no rows.")
    return sheet


def _format_of(file: File) -> str:
    """Endings such as .data, .txt and .train say nothing, so the first bytes come first."""
    with file.plain.open("rb") as opened:
        start = opened.read(2**16)
    if start.startswith(b"PK\x03\x04") and (zipped := zipped_format(file.plain)):
        return zipped
    # So that the openings fit UTF-16 too.
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    for opening, kind in _OPENINGS.items():
        if re.match(opening, text):
            return kind
    for opening, reason in _REFUSED.items():
        if re.match(opening, start):
            raise BadInput(f"{file.path} {reason}.")
    return format_named_by(file.plain) or "csv"
