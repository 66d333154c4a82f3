"""Compressed files and archives, whose one table is unpacked into a temporary folder."""

import bz2
import gzip
import lzma
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import IO, Any

import attrs

from arena.core.errors import BadInput, listing
from arena.scenarios.files import limits

Unpacker = Callable[[IO[bytes], Path], Any]


@attrs.frozen(eq=False)
class File:
    """`path` is what the user gave, and `plain` has its bytes unpacked while this lives."""

    path: Path
    plain: Path


def unpacked(path: Path) -> File:
    """Two layers at most come off, as those of table.tar.gz."""
    file = File(path, path)
    for _ in range(2):
        if unpack := _unpacker(file.plain):
            file = _written_out(file, unpack)
    if _unpacker(file.plain):
        raise BadInput(f"{path} is packed more than twice. Unpack it first.")
    return file


def _unpacker(path: Path) -> Unpacker | None:
    with path.open("rb") as file:
        start = file.read(512)
    found = next((f for opening, f in _UNPACKERS.items() if re.match(opening, start)), None)
    return None if found is _zip and zipped_format(path) else found


def zipped_format(path: Path) -> str | None:
    """Workbooks and numpy's npz are zip archives too."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if any(name.endswith(".npy") for name in names):
        return "npz"
    return "xlsx" if "[Content_Types].xml" in names else None


def _written_out(file: File, unpack: Unpacker) -> File:
    folder = tempfile.mkdtemp(prefix="arena-")
    # The name without its last ending may tell the format.
    inner = File(file.path, Path(folder, file.plain.stem))
    weakref.finalize(inner, shutil.rmtree, folder, ignore_errors=True)
    with (
        file.plain.open("rb") as packed,
        unpack(packed, file.path) as source,
        inner.plain.open("wb") as target,
    ):
        size = file.path.stat().st_size
        while chunk := source.read(2**20):
            target.write(chunk)
            limits.check_expansion(file.path, target.tell(), min(packed.tell(), size))
    return inner


def _zip(packed: IO[bytes], path: Path) -> Any:
    archive = zipfile.ZipFile(packed)
    name = _only((part.filename for part in archive.infolist() if not part.is_dir()), path)
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise BadInput(f"{path} has a password. Unpack it first.")
    limits.check_expansion(path, member.file_size, member.compress_size)
    return archive.open(member)


def _tar(packed: IO[bytes], path: Path) -> Any:
    archive = tarfile.TarFile(fileobj=packed)
    return archive.extractfile(_only((part.name for part in archive if part.isfile()), path))


def _zstandard(packed: IO[bytes], path: Path) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(packed, "zstd")


def _only(names: Iterable[str], path: Path) -> str:
    """Hidden files, such as those that macOS adds, do not count."""
    files = [name for name in names if not PurePath(name).name.startswith(".")]
    if len(files) != 1:
        raise BadInput(
            f"{path} must hold one file; it has {listing(files) or 'none'}. "
            "Unpack it, and give the table."
        )
    return files[0]


_UNPACKERS: dict[bytes, Unpacker] = {
    rb"\x1f\x8b": lambda packed, _: gzip.GzipFile(fileobj=packed),
    rb"BZh\d(1AY|\x17rE)": lambda packed, _: bz2.BZ2File(packed),
    rb"\xfd7zXZ": lambda packed, _: lzma.LZMAFile(packed),  # noqa: SIM115
    rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18": _zstandard,
    rb"PK(\x03\x04|\x05\x06)": _zip,
    rb"(?s).{257}ustar(\x00|  \x00)": _tar,
}
