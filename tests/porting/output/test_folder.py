from pathlib import Path

import pytest

from parity import ParityError, ParityWarning
from parity.porting.output.folder import MANIFEST, check_folder, write_folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_folder_in_use_needs_force(tmp_path):
    check_folder(tmp_path, force=False)
    (tmp_path / "notes.txt").write_text("mine")
    check_folder(tmp_path, force=True)
    with pytest.raises(ParityError, match=r"is not empty.*--force"):
        check_folder(tmp_path, force=False)
    with pytest.raises(ParityError, match="must be a folder"):
        check_folder(tmp_path / "notes.txt" / "out", force=True)


def test_only_an_earlier_ports_files_are_replaced_or_removed(tmp_path):
    write_folder(tmp_path, {"lab.py": b"1", "old/stale.json": b"1", "edited.json": b"1"})
    (tmp_path / "notes.txt").write_bytes(b"mine")
    (tmp_path / "edited.json").write_bytes(b"mine")
    write_folder(tmp_path, {"lab.py": b"2"})
    assert contents(tmp_path) == {"lab.py": b"2", "notes.txt": b"mine", "edited.json": b"mine"}
    assert not (tmp_path / "old").exists()
    with pytest.raises(ParityError, match="was not written by parity port"):
        write_folder(tmp_path, {"lab.py": b"3", "notes.txt": b"ours"})
    assert contents(tmp_path)["lab.py"] == b"2"


def test_every_edit_outlives_porting_again(tmp_path):
    write_folder(tmp_path, {"lab.py": b"ours"})
    for edit, kept in ((b"first", "lab.py.edited"), (b"second", "lab.py.edited1")):
        (tmp_path / "lab.py").write_bytes(edit)
        with pytest.warns(ParityWarning, match=f"kept as .*{kept}'"):
            write_folder(tmp_path, {"lab.py": b"ours"})
    write_folder(tmp_path, {"lab.py": b"new"})
    edits = {"lab.py.edited": b"first", "lab.py.edited1": b"second"}
    assert contents(tmp_path) == {"lab.py": b"new"} | edits


def test_the_users_data_in_the_folder_never_becomes_ours(tmp_path):
    (tmp_path / "train.csv").write_bytes(b"a")
    write_folder(tmp_path, {"train.csv": tmp_path / "train.csv"})
    write_folder(tmp_path, {})
    assert contents(tmp_path) == {"train.csv": b"a"}


@pytest.mark.parametrize("failing", range(5))
def test_a_failure_leaves_the_folder_as_it_was(tmp_path, monkeypatch, failing):
    write_folder(tmp_path, {"lab.py": b"1"})
    before, rename, calls = sorted(tmp_path.rglob("*")), Path.rename, iter(range(100))

    def full_disk(source, target):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", full_disk)
    with pytest.raises(ParityError, match="No space left"):
        write_folder(tmp_path, {"lab.py": b"2", "data/new.csv": b"2"})
    assert sorted(tmp_path.rglob("*")) == before
    assert contents(tmp_path) == {"lab.py": b"1"}
