"""The files that R read and wrote in one call: noted when recording, checked when replaying."""

import glob
import hashlib
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from parity.base.atomic_write import write_whole
from parity.bridge.messages import Request, Touch
from parity.check.report.opened import is_outsiders
from parity.rlang.values.robject import RObject

_NOT_LISTED = {"__pycache__", "r_recordings"}


@dataclass(frozen=True)
class Listing:
    """The files that a wildcard found, among those whose names match R's pattern."""

    wildcard: str
    pattern: str
    names: list[str]


@dataclass(frozen=True)
class Files:
    """What one call did to files, each under the name that `Places` gives it."""

    #: The digest of each file that was read; empty for one that R looked for in vain.
    read: dict[str, str] = field(default_factory=dict)
    #: What each file held afterwards; None if R removed it.
    wrote: dict[str, bytes | None] = field(default_factory=dict)
    #: The MD5 sum that a written file had before, if R may have read it first.
    updated: dict[str, str] = field(default_factory=dict)
    listed: list[Listing] = field(default_factory=list)


@dataclass(frozen=True)
class Places:
    """The folders of a test, from which a file's name is the same on every machine."""

    #: That of the test's file.
    folder: Path
    #: pytest's root folder.
    project: Path
    #: The test's ``tmp_path``.
    temporary: Path | None = None

    def name(self, path: Path) -> str:
        if self.temporary and path.is_relative_to(self.temporary):
            return f"<tmp_path>/{path.relative_to(self.temporary).as_posix()}"
        working = Path.cwd().resolve()
        moved = not self.folder.is_relative_to(working) and not path.is_relative_to(self.project)
        if moved and path.is_relative_to(working):
            return f"<cwd>/{path.relative_to(working).as_posix()}"
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def path(self, name: str) -> Path:
        start, _, rest = name.partition("/")
        anchor = {"<tmp_path>": self.temporary, "<cwd>": Path.cwd()}.get(start)
        return (anchor / rest if anchor else self.folder / name).resolve()

    def hold(self, path: Path) -> bool:
        """Say whether a file belongs to the test or its project."""
        folders = (self.folder, self.project, self.temporary, Path.cwd().resolve())
        return any(path.is_relative_to(folder) for folder in folders if folder)

    def portable(self, request: Request) -> Request:
        """Return a request with names in place of the paths that differ between runs."""
        if request.operation == "source":
            return request
        text = tuple(map(self._text, request.text))
        return replace(request, text=text, values=self._value(request.values))

    def _value(self, value: RObject) -> RObject:
        if value.type == "character":
            return replace(value, data=[text and self._text(text) for text in value.data])
        if value.type == "list" and not value.classes:
            return replace(value, data=[self._value(part) for part in value.data])
        return value

    def _text(self, text: str) -> str:
        for mark, folder in (("<tmp_path>", self.temporary), ("<project>", self.project)):
            if folder is None or folder == folder.parent:
                continue
            if text.startswith(str(folder)):
                text = text.replace(os.sep, "/")
            text = text.replace(folder.as_posix(), mark)
        return text


def file_digest(path: Path) -> str:
    """Return the digest of a file, whichever line ends git gave it; empty if it is gone."""
    if not path.is_file():
        return ""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:32]


class Watcher:
    """Follows the files of one test's calls to live R."""

    def __init__(self, places: Places) -> None:
        self._places = places
        # A device or a connection may be opened in one call and written in a later one.
        self._opened: set[Path] = set()
        self._before: dict[Path, tuple[int, int] | None] = {}

    def before_call(self) -> None:
        self._before = {path: _last_change(path) for path in self._outputs()}

    def after_call(self, request: Request, touched: Iterable[Touch]) -> Files:
        files, name = Files(), self._places.name
        given = (value.data for _, value in request.values.items() if value.type == "character")
        words = [*request.text, *(texts[0] or "" for texts in given if texts)]
        for touch in touched:
            path = Path(touch.path).resolve()
            # The system's files and packages' settings differ between machines anyway.
            foreign = is_outsiders(path) and not self._places.hold(path)
            if foreign and (touch.how != "read" or not any(path.name in text for text in words)):
                continue
            if touch.how == "list":
                found = _listed(self._places, name(path), touch.detail)
                files.listed.append(Listing(name(path), touch.detail, found))
            elif touch.how == "read":
                if path.is_file() or self._places.hold(path):
                    files.read[name(path)] = file_digest(path)
            else:
                self._opened.add(path)
                self._before.pop(path, None)
                if touch.how == "update":
                    files.updated[name(path)] = touch.detail
        for path in self._outputs():
            if path not in self._before or self._before[path] != _last_change(path):
                files.wrote[name(path)] = path.read_bytes() if path.is_file() else None
        return files

    def _outputs(self) -> list[Path]:
        """Return the opened files, and the pages of a device opened as ``plot%03d.png``."""
        paged = (re.subn(r"%\d*d", "*", glob.escape(str(path))) for path in self._opened)
        pages = {Path(page) for wildcard, count in paged if count for page in glob.glob(wildcard)}
        return sorted(self._opened | pages)


def _last_change(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


def _listed(places: Places, wildcard: str, pattern: str) -> list[str]:
    try:
        # Python does not know classes such as [[:digit:]]; then every file counts.
        wanted = re.compile("" if "[:" in pattern else pattern, re.IGNORECASE)
    except re.error:
        wanted = re.compile("")
    start, _, rest = wildcard.partition("/")
    anchor, inside = (start + "/", rest) if start.startswith("<") else ("", wildcard)
    folder = places.path(anchor)
    found = map(Path, glob.glob(inside, root_dir=folder, recursive=True))
    kept = (path for path in found if wanted.search(path.name) and (folder / path).is_file())
    return sorted(anchor + path.as_posix() for path in kept if _NOT_LISTED.isdisjoint(path.parts))


def first_change(files: Files, places: Places, outputs: Collection[str]) -> str | None:
    """Name a file that is not as R found it. `outputs` are all that the test has R write."""
    for name, digest in files.read.items():
        if file_digest(places.path(name)) != digest:
            return name
    for name, before in files.updated.items():
        # It may be a mere output, which is then absent or as the last run left it.
        if (path := places.path(name)).is_file():
            content = path.read_bytes()
            forms = (content, content.replace(b"\r\n", b"\n"))
            sums = [form and hashlib.md5(form, usedforsecurity=False).hexdigest() for form in forms]
            if files.wrote.get(name) not in forms and (before or b"") not in sums:
                return name
    for listing in files.listed:
        now = _listed(places, listing.wildcard, listing.pattern)
        if changed := (set(now) ^ set(listing.names)).difference(outputs):
            return min(changed)
    return None


def restore(files: Files, places: Places, restored: set[Path]) -> None:
    """Write what R wrote. Of the files that R removed, only those in `restored` are removed."""
    for name, content in files.wrote.items():
        path = places.path(name)
        if content is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
            restored.add(path)
        elif path in restored:
            path.unlink(missing_ok=True)
