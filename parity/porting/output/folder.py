"""Write a port's folder whole or not at all, and replace only what an earlier port wrote."""

import hashlib
import itertools
import os
import shutil
import warnings
from contextlib import suppress
from pathlib import Path

from parity.base.errors import ControlError, ParityError, ParityWarning
from parity.porting.values.stored import decoded, encoded

MANIFEST, _FORMAT = ".parity-port.json", "parity-port-files"


def check_folder(folder: Path, force: bool) -> None:
    """Refuse, before any work, a folder that the port may not write."""
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise ControlError(f"the output must be a folder, but {str(existing)!r} is not")
    if not os.access(existing, os.W_OK):
        raise ControlError(f"there is no permission to write in {str(existing)!r}")
    if existing == folder and any(folder.iterdir()) and not force:
        raise ControlError(
            f"{str(folder)!r} is not empty. Name another folder, or pass --force to replace the "
            "files of an earlier port in it"
        )


def _digest(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _earlier(folder: Path) -> dict[str, str]:
    """Return the digests of the files that an earlier port wrote, and that are still there."""
    if not (folder / MANIFEST).exists():
        return {}
    listed = decoded(_FORMAT, folder / MANIFEST)["files"]
    inside = (name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve()))
    return {name: listed[name] for name in inside if (folder / name).is_file()}


def write_folder(folder: Path, files: dict[str, bytes | Path]) -> None:
    """Put the files in the folder. A Path stands for a copy of that file.

    A file of an earlier port that the user has edited since is kept under another name.
    """
    try:
        earlier, digests = _earlier(folder), {name: _digest(c) for name, c in files.items()}
        for name, content in files.items():
            path = folder / name
            is_source = isinstance(content, Path) and path.exists() and path.samefile(content)
            if os.path.lexists(path) and (is_source or name not in earlier):
                if not path.is_file() or _digest(path) != digests[name]:
                    raise ControlError(
                        f"{str(path)!r} was not written by parity port, so it is not replaced; "
                        "move it, or name another folder"
                    )
                del digests[name]  # The user's own copy serves, and stays the user's.
        stale = [
            n for n, digest in earlier.items() if n not in files and _digest(folder / n) == digest
        ]
        new = {name: files[name] for name in digests}
        edited = {
            _free_name(folder, name): folder / name
            for name in new
            if name in earlier and _digest(folder / name) not in (earlier[name], digests[name])
        }
        _swap(folder, edited | new | {MANIFEST: encoded(_FORMAT, {"files": digests})}, stale)
    except OSError as error:
        raise ParityError(f"cannot write {str(folder)!r}: {error.strerror or error}") from error
    for name, path in edited.items():
        news = f"{str(path)!r} had been edited; your version is kept as {str(folder / name)!r}"
        warnings.warn(news, ParityWarning, stacklevel=3)


def _free_name(folder: Path, name: str) -> str:
    """Neither Python nor pytest takes a file with this ending for code."""
    names = (f"{name}.edited{number or ''}" for number in itertools.count())
    return next(free for free in names if not os.path.lexists(folder / free))


def _swap(folder: Path, new: dict[str, bytes | Path], stale: list[str]) -> None:
    """Draft everything first, so that what is left to do is renaming, which can be undone."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    draft = folder / f".parity-{os.urandom(6).hex()}"
    moves: list[tuple[Path, Path]] = []
    try:
        draft.mkdir(parents=True)
        for number, content in enumerate(new.values()):
            if isinstance(content, bytes):
                (draft / f"new{number}").write_bytes(content)
            else:
                shutil.copyfile(content, draft / f"new{number}")
        for number, name in enumerate([*new, *stale]):
            target = folder / name
            made[:0] = [path for path in target.parents if not path.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            for source, destination in (
                (target, draft / f"old{number}"),
                (draft / f"new{number}", target),
            ):
                if source.exists():
                    source.rename(destination)
                    moves.append((source, destination))
        made = [(folder / name).parent for name in stale]
    except BaseException:
        for source, destination in reversed(moves):
            destination.rename(source)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for path in made:
            with suppress(OSError):
                path.rmdir()
