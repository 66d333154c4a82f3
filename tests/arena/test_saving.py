import os
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Permissions are POSIX's.")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, people):
    monkeypatch.chdir(tmp_path)
    umask = os.umask(0o022)
    Path("data").mkdir()
    people[["age", "town", "outcome"]].to_csv("data/t.csv", index=False)
    yield
    os.umask(umask)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("path", "mode", "expected"),
    [
        ("data/t.csv", 0o644, 0o644),
        ("data/t.csv", 0o600, 0o600),
        ("data/t.csv", 0o640, 0o600),
        ("data/t.csv", 0o604, 0o600),
        ("data", 0o700, 0o600),
    ],
)
def test_what_is_made_from_a_table_is_no_more_readable(path, mode, expected):
    Path(path).chmod(mode)
    Path("link.csv").symlink_to("data/t.csv")
    found = arena.fit("link.csv", "outcome")
    found.save("out")
    found.save("again", overwrite=True)
    found.model.save("model.json")
    arena.Model.load("out").save("copy.json")
    game = arena.play("twin", "logistic", arena.Scenario.from_file("link.csv", "outcome"))
    game.export("rows.csv")
    game.export_test("rows.parquet")
    written = [*Path().glob("*.json"), *Path().glob("rows.*"), *Path().glob("[oa]*/*")]
    assert [path.stat().st_mode & 0o777 for path in written] == [expected] * 8


def test_a_private_test_file_makes_a_private_export():
    Path("test.csv").write_bytes(Path("data/t.csv").read_bytes())
    Path("test.csv").chmod(0o600)
    scenario = arena.Scenario.from_file("data/t.csv", "outcome", test_data="test.csv")
    arena.play("twin", "logistic", scenario).export_test("rows.csv")
    assert Path("rows.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()], ids=repr)
@pytest.mark.parametrize("existing", [[], ["suspects.csv"], ["model.json", "suspects.csv"]])
def test_both_files_of_a_fit_are_replaced_or_neither(failure, existing, monkeypatch):
    found, old = arena.fit("data/t.csv", "outcome"), dict.fromkeys(existing, b"old")
    Path("out").mkdir()
    for name in existing:
        Path("out", name).write_bytes(b"old")

    def failing(function):
        def call(*arguments, **options):
            # A process that is killed here leaves no old file beside a new one.
            assert len({text == b"old" for n, text in contents("out").items() if n[0] != "."}) < 2
            if next(steps) == step:
                raise failure
            return function(*arguments, **options)

        return call

    monkeypatch.setattr(os, "open", failing(os.open))
    monkeypatch.setattr(os, "replace", failing(os.replace))
    for step in range(6):  # noqa: B007
        steps = iter(range(99))
        with pytest.raises((arena.BadInput, KeyboardInterrupt)):
            found.save("out", overwrite=True)
        assert contents("out") == old
    found.save("out", overwrite=True)
    assert contents("out").keys() == {"model.json", "suspects.csv"}
    assert arena.Model.load("out") == found.model


def test_a_folder_in_the_way_leaves_the_old_model():
    Path("out/suspects.csv").mkdir(parents=True)
    Path("out/model.json").write_text("old")
    with pytest.raises(arena.BadInput, match="is a folder"):
        arena.fit("data/t.csv", "outcome").save("out", overwrite=True)
    assert Path("out/model.json").read_text() == "old"
