"""A copy of a script's folder to run it in, and what the run did to that copy."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from parity.base.confinement import writable
from parity.base.errors import DataError
from parity.check.report.facts import shown_path
from parity.check.report.opened import is_outsiders

NOT_COPIED = {".git", ".hg", ".svn", ".Rproj.user", "__pycache__", "node_modules", "r_recordings"}
#: The folders of renv that hold packages. The copy leads to the user's own, which stay read-only.
_OF_RENV = ("library", "staging", "sandbox", "cellar")
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")
_MOST_FILES = 100_000
_SMALLER = "Put the script and its data in a folder of their own."


class Scratch:
    """The copy of `folder`, which lies at its own full path under `mirror`.

    So a relative path that leaves the folder still ends inside the mirror. The script runs in
    `start`. The file `without`, a recording, is no part of the copy.
    """

    def __init__(
        self, folder: Path, script: Path, start: Path, mirror: Path, without: Path | None = None
    ) -> None:
        self.folder, self.mirror = folder, mirror
        self.script, self.start = self._copy_of(script), self._copy_of(start)
        #: The script as a command names it, and a folder for what is noted about its run.
        self.command = shown_path(script, start)
        self.notes = mirror.with_name(f"{mirror.name}-notes")
        for made in (self.start, self.notes):
            made.mkdir(parents=True)
        originals = [path for path in _to_copy(folder, mirror) if path != without]
        if sum(file.stat().st_size for file in originals) > shutil.disk_usage(mirror).free / 2:
            raise DataError(f"there is no room for a copy of {str(folder)!r}. {_SMALLER}")
        self._changed = {}
        for original in dict.fromkeys([*originals, script]):
            copy = self._copy_of(original)
            if _is_of_renv(original):
                copy.symlink_to(original)
                continue
            if original.is_dir():
                copy.mkdir(parents=True, exist_ok=True)
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copystat(original, shutil.copyfile(original, copy))
            # On most file systems any reading moves this on, even from compiled code.
            os.utime(copy, ns=(0, copy.stat().st_mtime_ns))
            self._changed[copy] = _last_change(copy)

    def _copy_of(self, path: Path) -> Path:
        return self.mirror / path.relative_to(path.anchor)

    def original(self, path: Path) -> Path:
        """Return the user's own file that a path of the run stands for."""
        inside = path.is_relative_to(self.mirror)
        return Path(path.anchor, path.relative_to(self.mirror)) if inside else path

    def is_outside(self, path: Path) -> bool:
        """Say whether a written file is in a folder that ``--writable`` has opened."""
        is_ours = path.is_relative_to(self.mirror.parent) or is_outsiders(path)
        return not is_ours and any(map(path.is_relative_to, writable())) and path.is_file()

    def written(self) -> dict[str, Path]:
        """Return the files that are new or changed, by their path from `start`."""
        files = (path for path in sorted(self.mirror.rglob("*")) if path.is_file())
        return {
            shown_path(path, self.start): path
            for path in files
            if self._changed.get(path) != _last_change(path)
            and NOT_COPIED.isdisjoint(path.relative_to(self.mirror).parts)
        }

    def inputs(self, seen: Iterable[Path]) -> set[Path]:
        """Return the user's files that were read. `seen` were seen to be opened."""
        copies = set(self._changed) - set(self.written().values())
        read = {path for path in copies if path.is_file() and path.stat().st_atime_ns}
        for path in seen:
            elsewhere = not path.is_relative_to(self.mirror.parent) and not is_outsiders(path)
            if path in self._changed or elsewhere:
                read.add(path)
        return {path for path in map(self.original, read | {self.script}) if path.is_file()}


def _to_copy(folder: Path, mirror: Path) -> list[Path]:
    found = []
    for path in _walk(folder, (mirror.parent, folder)):
        found.append(path)
        if len(found) > _MOST_FILES:
            raise DataError(f"{str(folder)!r} has over {_MOST_FILES:,} files to copy. {_SMALLER}")
    return found


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Follow links, so that the copy holds none that lead back to the user's files."""
    for path in sorted(folder.iterdir()):
        if not os.access(path, os.R_OK):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not _is_tooling(path) and path.resolve() not in above:
            yield path
            if not _is_of_renv(path):
                yield from _walk(path, (*above, path.resolve()))


def _is_of_renv(path: Path) -> bool:
    return path.parent.name == "renv" and path.name in _OF_RENV


def _last_change(path: Path) -> tuple[int, int]:
    return path.stat().st_ctime_ns, path.stat().st_mtime_ns


def _is_tooling(folder: Path) -> bool:
    marks = (folder / mark for mark in _MARKS_OF_ENVIRONMENTS)
    return folder.name in NOT_COPIED or any(map(os.path.exists, marks))
