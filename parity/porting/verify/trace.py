"""Run a lab in real R, one top-level statement at a time, and keep what each one did."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parity.base.errors import RError
from parity.base.shipped import shipped
from parity.bridge.messages import Reply, Request
from parity.bridge.session import R
from parity.porting.translate.lab_syntax import assigned_in, read_syntax
from parity.porting.translate.setup_lines import SKIPPED
from parity.porting.verify.script import Block
from parity.rlang.syntax.expression import Node, call
from parity.rlang.values.robject import NULL, RObject, doubles, strings

#: The seed that both sides start from, for a lab that sets none.
SUPPLIED_SEED = 1
#: R checks its own time limit only now and then. This much later it is stopped from outside.
_GRACE_SECONDS = 5
_PICTURES = (".png", ".pdf", ".jpg", ".jpeg", ".tif", ".tiff", ".svg", ".bmp", ".ps", ".eps")
_TERMINAL_STYLE = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Statement:
    first_line: int
    last_line: int
    text: str
    #: None if R cannot read the statement, and `error` says why.
    node: Node | None
    error: str = ""


@dataclass(frozen=True)
class Comment:
    first_line: int
    text: str


@dataclass
class Effects:
    """What one statement did in R."""

    error: str | None = None
    visible: bool = False
    #: The values that were printed, the statement's own last.
    shown: list[RObject] = field(default_factory=list)
    output: str = ""
    #: False after the lab has changed R's digits, width or scipen.
    usual_printing: bool = True
    changed: dict[str, RObject] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    #: The names that now mean other data outside the workspace, as after a second attach().
    outside: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    #: R's ``.Random.seed`` afterwards, and whether the statement changed it.
    stream: RObject = NULL
    moved: bool = False
    missing_packages: list[str] = field(default_factory=list)


class Tracer:
    """One R that works in a scratch folder and finds data in `folders`."""

    def __init__(self, r: R, scratch: Path, folders: list[Path], timeout: float) -> None:
        self._r, self._scratch, self._folders, self._timeout = r, scratch, folders, timeout
        self._history: list[Statement] = []
        #: Where each path that the lab gave leads, within the scratch folder.
        self.places: dict[str, str] = {}
        #: The user's file behind each place that the lab read.
        self.origins: dict[str, str] = {}
        #: Built-in data sets and attached columns, each with its place on R's search path.
        self.outside: dict[str, tuple[RObject, str]] = {}
        self._begin()

    def split(self, block: Block) -> list[Statement | Comment]:
        """Return a block's statements and comments, by their first lines."""
        reply = self._checked(self._call(".port_split", strings(block.text.split("\n"))))
        pieces = [_piece(piece, block.first_line - 1) for piece in reply.value.data]
        return sorted(pieces, key=lambda piece: piece.first_line)

    def run(self, statement: Statement) -> Effects:
        before = self._listing()
        reply = self._run(statement)
        if reply.error is not None:
            if reply.fatal:
                self._recover()
            return Effects(error=reply.error.split(". The next call")[0])
        self._history.append(statement)
        report = reply.value
        self.places |= _texts(report.get("places"))
        taken_in = _texts(report.get("origins")).keys() - self.origins.keys()
        self.origins |= _texts(report.get("origins"))
        for name, found in report.get("outside").items():
            self.outside[name or ""] = found.get("value"), found.get("home").data[0]
        written = [path for path, stamp in self._listing().items() if before.get(path) != stamp]
        error = _TERMINAL_STYLE.sub("", "".join(report.get("error").data or []))
        if "elapsed time limit" in error:
            error = f"R timed out after {self._timeout:g} s; --timeout allows more"
        return Effects(
            error=None if report.get("error").type == "NULL" else error,
            visible=bool(report.get("visible").data[0]),
            shown=report.get("shown").data,
            output=reply.output,
            usual_printing=bool(report.get("usual_printing").data[0]),
            changed={name or "": value for name, value in report.get("changed").items()},
            outside=[name or "" for name in report.get("outside").names],
            removed=report.get("removed").data,
            files={p: (self._scratch / p).read_bytes() for p in written if p not in taken_in},
            stream=report.get("stream"),
            moved=bool(report.get("moved").data[0]),
            missing_packages=report.get("missing").data,
        )

    def _begin(self) -> None:
        self._scratch.mkdir()
        self._r.source(shipped("r_scripts", "port", "start.R"))
        folders = strings(map(str, self._folders))
        arguments = strings(str(self._scratch)), folders, strings(SKIPPED), doubles([SUPPLIED_SEED])
        self._checked(self._call(".port_begin", *arguments))

    def _recover(self) -> None:
        """Bring a fresh R to where the lost one was, by running the earlier statements again."""
        self._r.reset()
        shutil.rmtree(self._scratch)
        self._begin()
        for statement in self._history:
            self._checked(self._run(statement))

    def _run(self, statement: Statement) -> Reply:
        assigned = assigned_in(statement.node) if statement.node else []
        arguments = strings(statement.text), strings(assigned), doubles([self._timeout])
        return self._call(".port_run", *arguments, timeout=self._timeout + _GRACE_SECONDS)

    def _call(self, function: str, *arguments: RObject, timeout: float | None = None) -> Reply:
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


def _piece(piece: RObject, offset: int) -> Statement | Comment:
    first = int(piece.get("first").data[0]) + offset
    if "comment" in piece.names:
        return Comment(first, piece.get("comment").data[0])
    last, text = int(piece.get("last").data[0]) + offset, piece.get("text").data[0]
    if "error" in piece.names:
        return Statement(first, last, text, None, f"syntax error: {piece.get('error').data[0]}")
    try:
        return Statement(first, last, text, read_syntax(piece.get("code")))
    except (RecursionError, TypeError):
        return Statement(first, last, text, call("code of this depth or form"))
