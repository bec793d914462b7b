"""Run a lab in real R, one top-level statement at a time, and keep what each one did."""

import re
import shutil
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from parity.base.confinement import explained, writable
from parity.base.errors import DataError, RError
from parity.base.shipped import shipped
from parity.bridge.messages import Reply, Request
from parity.bridge.session import R
from parity.porting.translate.lab_syntax import assigned_in, read_syntax
from parity.porting.translate.old_r import TODAY, Defaults
from parity.porting.translate.setup_lines import SKIPPED, is_skipped
from parity.porting.values.invocation import Invocation
from parity.porting.verify.pieces import PRINTED, Block, Comment, Statement
from parity.rlang.syntax.expression import call
from parity.rlang.values.robject import NULL, RObject, doubles, logicals, named_list, strings

#: The seed that both sides start from, for a lab that sets none.
SUPPLIED_SEED = 1
#: R is stopped from outside, which neither compiled code nor a lab's try() can ignore. Beyond a
#: statement's own time, it has this long to report the values.
_GRACE_SECONDS = 5
#: What has run once gets this many times as long when it must run again.
PATIENCE = 10
_PICTURES = (".png", ".pdf", ".jpg", ".jpeg", ".tif", ".tiff", ".svg", ".bmp", ".ps", ".eps")
#: R's side marks each value that it prints: as usual or otherwise, and where that ends.
_PRINTED = re.compile("(?:\x02|(\x04))(.*?)(?:\x03|$(?!\n))", re.DOTALL)
_TERMINAL_STYLE = re.compile(r"\x1b\[[0-9;]*m")


@dataclass
class Effects:
    """What one statement did in R."""

    error: str | None = None
    visible: bool = False
    #: The values that were printed, the statement's own last.
    shown: list[RObject] = field(default_factory=list)
    #: What R printed for each, or None if it was told to print in another way than its usual one.
    printed: list[str | None] = field(default_factory=list)
    #: All of its output; the same with `PRINTED` in the place of each value; the lab's messages.
    output: str = ""
    text: str = ""
    messages: str = ""
    #: By name, what the watchers in R saw of other effects.
    watched: dict[str, RObject] = field(default_factory=dict)
    #: The numbers of the pages on the screen on which it drew, or of the first fifty.
    pages: list[int] = field(default_factory=list)
    changed: dict[str, RObject] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    #: The names that now mean other data outside the workspace, as after a second attach(): a
    #: built-in set or an attached column, with its place on R's search path.
    outside: dict[str, tuple[RObject, str]] = field(default_factory=dict)
    #: `Tracer.places` and `Tracer.origins` as it left them, unless R was lost.
    places: dict[str, str] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    #: The places of the files that it read. Those in `origins` are the user's.
    read: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    #: R's ``.Random.seed`` afterwards, and whether the statement changed it.
    stream: RObject = NULL
    moved: bool = False
    missing_packages: list[str] = field(default_factory=list)
    #: The name that R could not find, if it failed for that, and the packages that have one.
    unfound: str = ""
    unfound_homes: list[str] = field(default_factory=list)
    #: R's options for writing numbers afterwards, and whether it then makes factors of text.
    options: dict[str, int] = field(default_factory=dict)
    factors: bool = False
    #: The attached packages, in the order in which R looks for a function.
    packages: list[str] = field(default_factory=list)
    #: What it asked of its `Invocation`, and the places of the files that it saw to be there.
    asked: list[str] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)
    #: Whether it looked into a folder that the port will not have.
    is_astray: bool = False


#: What a statement did in R, and in how many seconds. None for one that is not run.
Trace = tuple[Effects, float] | None


class Tracer:
    """One R that works in a scratch folder and finds data in `folders`."""

    def __init__(
        self,
        r: R,
        scratch: Path,
        folders: list[Path],
        timeout: float,
        defaults: Defaults = TODAY,
        invocation: Invocation | None = None,
    ) -> None:
        self.defaults, self.invocation = defaults, invocation or Invocation()
        #: Whether the script is a project's, which is run in a folder of the user's choice.
        self.is_project = False
        self._r, self._scratch, self._folders, self._timeout = r, scratch, folders, timeout
        self._history: list[Statement] = []
        #: Where each path that the lab gave leads, within the scratch folder.
        self.places: dict[str, str] = {}
        #: The user's file behind each place that the lab read.
        self.origins: dict[str, str] = {}
        # What `restart` has put in the place of the lab's own data.
        self._files: dict[str, bytes] = {}
        self._places: dict[str, str] = {}
        self._data_sets: dict[str, RObject] = {}
        self._load()

    def split(self, block: Block) -> list[Statement | Comment]:
        """Return a block's statements and comments, by their first lines."""
        if block.unfollowed:
            line = block.first_line
            return [Statement(line, line, block.text, None, unfollowed=block.unfollowed)]
        reply = self._checked(self._call(".port_split", strings(block.text.split("\n"))))
        pieces = [_piece(piece, block) for piece in reply.value.data]
        return sorted(pieces, key=lambda piece: piece.first_line)

    def sourced(self, statement: Statement) -> list[Block]:
        """Return the scripts that a statement would now run, or none if one is not at hand."""
        reply = self._call(".port_sourced", strings(statement.text), timeout=self._timeout)
        if reply.fatal:
            self._recover()
        scripts = () if reply.error is not None else reply.value.items()
        return [Block(True, 1, "\n".join(x.data), file=name or "") for name, x in scripts]

    def become_project(self, folder: Path) -> None:
        """Begin anew, as ``Rscript`` would in this folder."""
        self.is_project, self._folders = True, [*self._folders[:-1], folder, self._folders[-1]]
        if self._has_begun:
            self.reset()

    def reset(self) -> None:
        """Begin anew in a fresh R, with nothing kept."""
        self._history, self.places, self.origins = [], {}, {}
        self._recover()

    def knit(self, lines: list[str], quarto: Path | None) -> RObject:
        """Return a document's prose and the code that knitr runs. This R is then used up.

        `quarto` is the folder of a document that is Quarto's.
        """
        folder = strings([str(quarto)] if quarto else [])
        running = self._scratch.with_name("running")
        lost: list[float] = []
        while True:
            arguments = strings(lines), folder, strings(str(running)), doubles(lost)
            limit = PATIENCE * (self._timeout + _GRACE_SECONDS)
            reply = self._call(".port_read", *arguments, timeout=limit)
            if reply.error is None:
                return reply.value
            if not (reply.fatal and running.exists()):
                raise DataError(f"knitr cannot read the document: {reply.error}")
            lost.append(float(running.read_text("utf-8")))
            running.unlink()
            self._recover()

    def restart(
        self, files: dict[str, bytes], data_sets: dict[str, RObject], factors: bool = False
    ) -> None:
        """Begin the lab anew in the same R, on these contents of its files and R's data sets.

        With `factors`, text becomes factors from here on.
        """
        self.defaults = replace(self.defaults, factors=factors or self.defaults.factors)
        self._files, self._data_sets, self._history = files, data_sets, []
        self._places = {given: place for given, place in self.places.items() if place in files}
        shutil.rmtree(self._scratch)
        self._scratch.mkdir()
        self._fill()

    def trace(self, statement: Statement) -> Trace:
        """Run a statement, unless it is one that a port never runs."""
        node, started = statement.node, time.monotonic()
        if statement.unfollowed or node is None or is_skipped(node, self.is_project):
            return None
        return self.run(statement), time.monotonic() - started

    def run(self, statement: Statement, seconds: float | None = None) -> Effects:
        before = self._listing()
        reply = self._run(statement, seconds or self._timeout)
        if reply.fatal:
            self._recover()
            if "timed out" in (fate := (reply.error or "").split(". The next call")[0]):
                fate = f"R timed out after {self._timeout:g} s; --timeout allows more"
            return Effects(error=fate)
        self._history.append(statement)
        if reply.error is not None:
            return Effects(error=reply.error)
        report = reply.value
        self.places |= _texts(report.get("places"))
        taken_in = _texts(report.get("origins")).keys() - self.origins.keys()
        self.origins |= _texts(report.get("origins"))
        written = [path for path, stamp in self._listing().items() if before.get(path) != stamp]
        error = _TERMINAL_STYLE.sub("", "".join(report.get("error").data or []))
        unfound = {} if (about := report.get("unfound")).type == "NULL" else dict(about.items())
        return Effects(
            error=None if report.get("error").type == "NULL" else explained(error),
            visible=bool(report.get("visible").data[0]),
            shown=report.get("shown").data,
            printed=[None if other else text for other, text in _PRINTED.findall(reply.output)],
            output=_PRINTED.sub(r"\2", reply.output),
            text=_PRINTED.sub(PRINTED, reply.output),
            messages="".join(report.get("messages").data),
            watched={name or "": value for name, value in report.get("watched").items()},
            pages=report.get("pages").data.tolist(),
            changed={name or "": value for name, value in report.get("changed").items()},
            outside={
                name or "": (found.get("value"), found.get("home").data[0])
                for name, found in report.get("outside").items()
            },
            places=dict(self.places),
            origins=dict(self.origins),
            removed=report.get("removed").data,
            read=report.get("read").data,
            files={p: (self._scratch / p).read_bytes() for p in written if p not in taken_in},
            stream=report.get("stream"),
            moved=bool(report.get("moved").data[0]),
            missing_packages=report.get("missing").data,
            packages=report.get("packages").data,
            unfound="".join(unfound["name"].data) if unfound else "",
            unfound_homes=unfound["homes"].data if unfound else [],
            options={name or "": int(x.data[0]) for name, x in report.get("options").items()},
            factors=bool(report.get("factors").data[0]),
            asked=report.get("asked").data,
            seen=report.get("seen").data,
            is_astray=bool(report.get("is_astray").data[0]),
        )

    def picture(self, page: int) -> bytes:
        """Return a page, as it was last drawn on, as a PNG file, or nothing if R cannot draw it."""
        reply = self._call(".port_picture", doubles([page]), timeout=self._timeout + _GRACE_SECONDS)
        if reply.fatal:
            self._recover()
        return b"" if reply.error is not None else reply.value.data.tobytes()

    def _load(self) -> None:
        """Make R ready to read code. Whether that is a project's can be settled before it runs."""
        self._scratch.mkdir()
        self._r.source(shipped("r_scripts", "port", "start.R"))
        self._has_begun = False

    def _begin(self) -> None:
        self._has_begun = True
        folders = strings(map(str, self._folders))
        places = strings(str(self._scratch)), strings(writable()), folders
        seed = doubles([SUPPLIED_SEED]), strings(self.defaults.sample_kind)
        factors = logicals([self.defaults.factors])
        ours = self.invocation
        given = {
            "script": strings(ours.script),
            "arguments": strings(ours.arguments),
            "environment": strings(ours.environment.values(), names=strings(ours.environment)),
            "date": strings(ours.date),
        }
        asked = named_list(given), logicals([self.is_project])
        self._checked(self._call(".port_begin", *places, strings(SKIPPED), *seed, factors, *asked))
        if self._files or self._data_sets:
            self._fill()

    def _fill(self) -> None:
        for place, content in self._files.items():
            (self._scratch / place).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / place).write_bytes(content)
        places = strings(self._places.values(), names=strings(self._places))
        factors = logicals([self.defaults.factors])
        self._checked(self._call(".port_again", places, named_list(self._data_sets), factors))

    def _recover(self) -> None:
        """Bring a fresh R to where the lost one was, by running the earlier statements again."""
        while True:
            self._r.reset()
            shutil.rmtree(self._scratch)
            self._load()
            self._begin()
            limit = PATIENCE * self._timeout
            lost = next((s for s in self._history if self._run(s, limit).fatal), None)
            if lost is None:
                return
            # What needs its values will fail in R, and say so. The rest can still be ported.
            self._history.remove(lost)

    def _run(self, statement: Statement, seconds: float) -> Reply:
        assigned = assigned_in(statement.node) if statement.node and not statement.sources else []
        text = "invisible()" if statement.sources else statement.text
        arguments = strings(text), strings(assigned), logicals([bool(statement.file)])
        return self._call(".port_run", *arguments, timeout=seconds + _GRACE_SECONDS)

    def _call(self, function: str, *arguments: RObject, timeout: float | None = None) -> Reply:
        if not self._has_begun and function != ".port_split":
            self._begin()
        request = Request("call", (function,), RObject("list", list(arguments)))
        return self._r.exchange(request, timeout)

    @staticmethod
    def _checked(reply: Reply) -> Reply:
        if reply.error is not None:
            raise RError(f"R could not go on with the lab: {reply.error}")
        return reply

    def _listing(self) -> dict[str, Any]:
        return {
            path.relative_to(self._scratch).as_posix(): (
                path.stat().st_mtime_ns,
                path.stat().st_size,
            )
            for path in sorted(self._scratch.rglob("*"))
            if path.is_file() and path.suffix.lower() not in _PICTURES
        }


def _texts(value: RObject) -> dict[str, str]:
    return {name or "": text.data[0] for name, text in value.items()}


def _piece(piece: RObject, block: Block) -> Statement | Comment:
    first = int(piece.get("first").data[0]) + block.first_line - 1
    if "comment" in piece.names:
        return Comment(first, piece.get("comment").data[0])
    last = int(piece.get("last").data[0]) + block.first_line - 1
    unread = Statement(first, last, piece.get("text").data[0], None, file=block.file)
    if "error" in piece.names:
        return replace(unread, error=f"syntax error: {piece.get('error').data[0]}")
    try:
        return replace(unread, node=read_syntax(piece.get("code")))
    except (RecursionError, TypeError):
        return replace(unread, node=call("code of this depth or form"))
