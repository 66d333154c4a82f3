import bz2
import gzip
import lzma
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import arena
from arena import BadInput, Scenario
from arena.scenarios.files import limits

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
CSV = b"a,label\n1,1.1\n2,1.10\n3,1.1\n4,1.10\n"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))


def table(name, label=None):
    return Scenario.from_file(name, label).source


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("t.zip", "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return "t.zip"


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zip", "tar", "tar.gz", "tar.xz"])
def test_what_pandas_compresses(people, ending):
    people.to_csv("t.csv", index=False)
    people.to_csv(f"t.csv.{ending}", index=False)
    people.to_json(f"t.jsonl.{ending}", orient="records", lines=True)
    for name in f"t.csv.{ending}", f"t.jsonl.{ending}":
        assert table(name, "outcome") == table("t.csv", "outcome")
    assert not list(Path("temporary").iterdir())


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_the_bytes_tell_the_compression_and_every_stream_is_read(pack):
    Path("t.data").write_bytes(pack(CSV[:20]) + pack(CSV[20:]))
    assert table("t.data").given.labels.tolist() == ["1.1", "1.10"] * 2
    Path("t.data").write_bytes(pack(b"1 1:2\n0 2:3\n" * 2))
    assert table("t.data").rows.X.toarray().tolist() == [[2, 0], [0, 3]] * 2


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_an_archive_may_hold_any_format_and_hidden_files(people, ending, method):
    {"xlsx": people.to_excel, "parquet": people.to_parquet}[ending](name := f"t.{ending}")
    files = {"xl/": b"", f"xl/{name}": Path(name).read_bytes(), f"__MACOSX/._{name}": b"x"}
    assert table(zipped(files, method), "outcome") == table(name, "outcome")


def test_a_model_predicts_a_compressed_file(people):
    people.to_csv("t.csv.gz", index=False)
    model = arena.fit("t.csv.gz", "outcome").model
    assert (model.predict("t.csv.gz") == model.predict(pd.read_csv("t.csv.gz"))).all()


def test_an_archive_of_two_files_is_refused():
    with pytest.raises(BadInput, match=r"must hold one file; it has a\.csv, b\.csv"):
        table(zipped({"a.csv": CSV, "b.csv": CSV}))


def test_errors_name_the_users_file():
    Path("t.gz").write_bytes(gzip.compress(CSV + b"5,1.1,9\n"))
    with pytest.raises(BadInput, match=r"Line 6 of t\.gz "):
        table("t.gz")


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_a_file_that_was_cut_short_is_refused(people, pack):
    Path("t.data").write_bytes(pack(people.to_csv().encode())[:-40])
    with pytest.raises(BadInput, match=r"Cannot (unpack|read) t\.data"):
        table("t.data", "outcome")


@pytest.mark.parametrize("ending", [*PACKERS, "zip"])
@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_BYTES_AT_ANY_EXPANSION"])
def test_a_file_that_unpacks_to_too_much_is_refused(ending, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 2**20)
    data = b"1,0\n" * 2**20
    if ending == "zip":
        zipped({"t.csv": data})
    else:
        Path(f"t.{ending}").write_bytes(PACKERS[ending](data))
    with pytest.raises(BadInput, match=rf"t\.{ending} is too large: .*unpack"):
        table(f"t.{ending}")
