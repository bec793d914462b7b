"""Run a user's script as a whole, and keep what each of its statements did."""

import inspect
import io
import sys
import traceback
from collections.abc import Collection
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from parity.porting.rlike.charts.grammar import SESSION, Picture
from parity.porting.verify.checks import close_figures
from parity.porting.verify.comparing import listening
from parity.porting.verify.comparing.printed import PRINTED_AS_IN_R
from parity.porting.verify.referee.alike import Word, words_in
from parity.porting.verify.referee.source import HOOK, Script, Statement
from parity.rlang.rng import get_state
from parity.rlang.runtime.base.printing import Console
from parity.rlang.values.python_forms import RList

#: The random stream is followed like a variable, and so is each file, under its `file_key`.
STREAM = "the random stream"
#: A longer vector is a value, and not also a row of words.
_MOST_WORDS = 1000


def file_key(path: str) -> str:
    return f"the file {path}"


@dataclass(eq=False)
class Event:
    """A statement that has run."""

    statement: Statement
    time: int
    #: For each variable that it read, the event that had last set it.
    read: dict[str, "Event"]
    #: What it changed, with a copy of each value that R has too.
    wrote: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Output:
    """A value that was printed, or a piece of text."""

    value: Any
    words: list[Word]
    line: int
    #: That of the event which it belongs to.
    time: int


def _copy(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray):
        return value.copy()
    if isinstance(value, RList):
        return RList(list(map(_copy, value)), value.names)
    if isinstance(value, dict):
        return {key: _copy(part) for key, part in value.items()}
    return list(map(_copy, value)) if isinstance(value, list) else value


def _is_same(a: Any, b: Any) -> bool:
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, pd.DataFrame | pd.Series):
        return a.equals(b)
    if isinstance(a, np.ndarray):
        return a.shape == b.shape and pd.Series(a.ravel()).equals(pd.Series(b.ravel()))
    if isinstance(a, dict):
        return list(a) == list(b) and all(map(_is_same, a.values(), b.values()))
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return isinstance(a, str | int | float) and a == b


def _words(value: Any) -> list[Word]:
    if isinstance(value, PRINTED_AS_IN_R) or pd.api.types.is_scalar(value):
        # Printing can draw from the random stream, so it cannot be left out.
        return words_in(str(value))
    is_row = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    if is_row and len(value) <= _MOST_WORDS and all(map(pd.api.types.is_scalar, value)):
        return words_in(" ".join(map(str, value)))
    return []


class _Screen(io.StringIO):
    def __init__(self, run: "Run") -> None:
        super().__init__()
        self._run = run

    def write(self, text: str) -> int:
        if text.strip():
            self._run.print(text)
        return len(text)


class Run:
    """What a script did in the current folder. `names` and `files` are those that R has."""

    def __init__(self, script: Script, names: Collection[str], files: Collection[str]) -> None:
        self._script, self._names, self._files = script, names, files
        self.events: list[Event] = []
        self.outputs: list[Output] = []
        #: By name, the event that last set a variable.
        self.latest: dict[str, Event] = {}
        #: If the script stopped: the line, the message, and the statement that did not end.
        self.error: tuple[int, str, Event] | None = None
        self._live: dict[str, Any] = {}
        self._seen: set[int] = set()
        self._outside = self._surroundings()
        self._namespace: dict[str, Any] = {
            "__name__": "__main__",
            "__file__": str(Path(script.path.name).resolve()),
            "print": self.print,
            HOOK: self._after,
        }
        self._run()

    def _run(self) -> None:
        places, sys.path = sys.path, [*sys.path, str(self._script.path.parent)]
        Console.print = self.print
        try:
            with listening(), redirect_stdout(_Screen(self)), redirect_stderr(_Screen(self)):
                exec(self._script.code, self._namespace)
        except (Exception, SystemExit) as error:  # Whatever stops the script is a finding.
            if not isinstance(error, SystemExit) or error.code:
                self._stopped(error)
        finally:
            Console.print, sys.path = print, places
        if self.events:  # What has changed unseen, as through a view.
            self._note(self.events[-1], self._live, (), set(self._live))

    def _stopped(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [x.lineno or 0 for x in frames if x.filename == str(self._script.path)]
        statement = next(filter(None, map(self._script.at, lines[::-1])))
        self.error = lines[-1], f"{type(error).__name__}: {error}", self._event(statement)

    def _frames(self) -> list[FrameType]:
        """Return the script's frames that are running, the innermost first."""
        frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
        return [x for x in frames if x.f_code.co_filename == str(self._script.path)]

    def print(self, *values: Any, file: Any = None, **options: Any) -> None:
        if file is not None and not isinstance(file, _Screen):
            print(*values, file=file, **options)
            return
        line = next((frame.f_lineno for frame in self._frames()), 0)
        for value in values:
            if isinstance(value, Picture):
                SESSION.last = value
            else:
                self.outputs.append(Output(_copy(value), _words(value), line, len(self.events)))

    def _event(self, statement: Statement) -> Event:
        read = {name: self.latest[name] for name in statement.reads & self.latest.keys()}
        self.events.append(Event(statement, len(self.events), read))
        return self.events[-1]

    def _after(self, number: int) -> None:
        if number in self._seen:  # A function that is called again is no part of the lab itself.
            return
        self._seen.add(number)
        statement, (frame, *callers) = self._script.statements[number], self._frames()
        variables, sets = dict(self._namespace), statement.sets
        if callers:
            given = inspect.getargvalues(frame).args
            taken = self._script.shared.union(given, *(caller.f_locals for caller in callers))
            variables |= {n: x for n, x in frame.f_locals.items() if n not in taken}
            sets -= taken
        event = self._event(statement)
        suspects = set(self._live) if statement.in_place else statement.reads
        self._note(event, self._live | variables, sets, suspects)
        close_figures(keep_last=True)

    def _note(
        self,
        event: Event,
        variables: dict[str, Any],
        sets: Collection[str],
        suspects: Collection[str],
    ) -> None:
        """Enter what has changed. Besides what a statement `sets`, `suspects` may have in place."""
        for name, value in variables.items():
            before = self.latest.get(name)
            changed = before is None or self._live[name] is not value or name in sets
            if before is not None and not changed and name in suspects and name in self._names:
                changed = not _is_same(value, before.wrote[name])
            if changed:
                event.wrote[name] = _copy(value) if name in self._names else None
                self.latest[name], self._live[name] = event, value
        now = self._surroundings()
        for key, value in now.items():
            if not _is_same(value, self._outside[key]):
                if self.latest.get(key, event) is not event:
                    event.read[key] = self.latest[key]
                event.wrote[key], self.latest[key] = value, event
        self._outside = now

    def _surroundings(self) -> dict[str, Any]:
        texts = {
            file_key(path): Path(path).read_text("utf-8", "replace")
            if Path(path).is_file()
            else None
            for path in self._files
        }
        return {STREAM: get_state().copy(), **texts}
