"""Follows a Python script from statement to statement: what each changes, and from what."""

import ast
import inspect
import io
import sys
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from parity.check.validate.python_values import digest_of, is_code, library_of, pickled
from parity.check.validate.results import (
    ALL_EARLIER,
    LARGEST_EARLIER,
    LOCAL,
    MODEL,
    Change,
    Result,
    bare,
)
from parity.check.validate.statements import Outline, Statement, described

_MODELS = {"predict", "predict_proba", "fit", "rpart", "random_forest", "train", "lm", "glm"}
#: Among a result's sources, says that R's own result went into it.
_R = "<R>"


@dataclass
class _Variable:
    value: Any = None
    #: Tells a change in place. It is empty for what is not data, in which none can be seen.
    digest: bytes = b""
    sources: frozenset[str] = frozenset()
    changes: list[Change] = field(default_factory=list)
    #: The files that it may hold open. Whatever it is given may end up in them.
    files: frozenset[Path] = frozenset()


class Tracker:
    """`announce` is called before each statement, and settles the one before it."""

    def __init__(
        self, outline: Outline, space: dict[str, Any], name: str, mirror: Path, notes: Path
    ) -> None:
        self._outline, self._globals, self._name = outline, space, name
        self._mirror, self._notes = str(mirror), notes
        self._locals: dict[str, Any] = {}
        self._variables: dict[str, _Variable] = defaultdict(_Variable)
        self._orders, self._numbers, self._room = count(1), count(), ALL_EARLIER
        self._current: int | None = None
        self._caller: int | None = None
        #: The sources of each statement as it last ran, for those that it guards.
        self._decided: dict[int | None, frozenset[str]] = {}
        #: What the running statement has read and written.
        self._read: set[str] = set()
        self._wrote: set[Path] = set()
        #: The state of the random stream, while that comes from R.
        self._stream: bytes | None = None
        self.files: dict[Path, Result] = defaultdict(Result)
        self.idle_main = outline.has_main
        #: Whether anything has come from R; whether R itself runs; whether the tracker is at work.
        self.from_r = self.r_runs = self.busy = False

    def announce(self, number: int | None) -> None:
        """`number` is None as the main function ends."""
        # A frame that holds itself would keep the caller's files open.
        caller = getattr(inspect.currentframe(), "f_back", None)
        inside = caller and caller.f_locals
        if inside is not self._globals:
            self._locals, self.idle_main = dict(inside or {}), False
            self._caller = self._current if self._caller is None else self._caller
        sources = self._settle()
        self._current = self._caller if number is None else number
        if number is None:
            self._read, self._caller = set(sources), None
            self._locals = {k: v for k, v in self._locals.items() if not isinstance(v, io.IOBase)}
        # Python closes a file when nothing refers to it any more.
        for key in self._variables.keys() - self._space().keys():
            self._variables[key].value = None

    def loaded(self, stream: bool = False) -> None:
        """Note that the running statement has taken a result, or the random stream, from R."""
        self._read.add(_R)
        self._stream = b"" if stream else self._stream

    def touched(self, path: Path, changing: bool) -> None:
        if changing:
            self._wrote.add(path)
        elif path in self.files:
            self._read |= self.files[path].sources

    def _space(self) -> dict[str, Any]:
        own = self._locals.items()
        space = self._globals | {LOCAL + name: value for name, value in own}
        return {key: value for key, value in space.items() if not bare(key).startswith("__")}

    def _sources(self, reached: list[Statement]) -> frozenset[str]:
        """Return what a statement that has just run was computed from."""
        reads = {name for each in reached for name in each.reads}
        words = reads.union(*(each.words for each in reached))
        used = [key for key in self._variables if bare(key) in reads]
        sources = self._read.union(used, *(self._variables[key].sources for key in used))
        sources |= self._decided.get(reached[0].guard, frozenset())
        if words & _MODELS:
            sources.add(MODEL)
        if self.r_runs or "rpy2" in sys.modules or self._drew_from_r(words):
            sources.add(_R)
        self.from_r |= _R in sources
        return frozenset(sources)

    def _drew_from_r(self, words: Collection[str]) -> bool:
        if self._stream is None:
            return False
        from parity.rlang.rng import get_state

        before, self._stream = self._stream, get_state().tobytes()
        if before == self._stream:
            return False
        if before and ("set_seed" in words or "seed" in words):
            self._stream = None
        return self._stream is not None

    def _settle(self) -> frozenset[str]:
        if self._current is None:
            return frozenset()
        self.busy = True
        statement = self._outline.statements[self._current]
        reached = self._outline.reached(statement)
        sources = self._decided[self._current] = self._sources(reached)
        stores = [name for each in reached for name in each.stores]
        named = set(stores).union(*(each.reads for each in reached))
        space, is_inside = self._space(), self._caller not in (None, self._current)
        first = {name: at for at, name in reversed(list(enumerate(stores)))}
        held = [x.files for k, x in self._variables.items() if bare(k) in named and not x.digest]
        for key in sorted(space, key=lambda key: first.get(bare(key), len(first))):
            name, variable = bare(key), self._variables[key]
            is_new = not variable.changes or variable.value is not space[key]
            # What came from R may have been put into a value under another of its names.
            if not (is_new or name in named or _R in sources):
                continue
            is_bound = name in statement.binds and (key != name) == is_inside
            if self._changed(variable, space[key], is_new, statement) or is_bound:
                variable.sources = sources if is_bound else sources | variable.sources
                variable.files = frozenset(self._wrote).union(*held)
            elif name in first or (name in named and self._may_keep(variable)):
                variable.sources |= sources if name in first else sources & {_R}
                for path in () if variable.digest else variable.files:
                    self.files[path].sources |= sources
        for path in sorted(self._wrote):
            self.files[path].changes = [self._change(statement)]
            self.files[path].sources |= sources
        self._read, self._wrote, self.busy = set(), set(), False
        return sources

    def _may_keep(self, variable: _Variable) -> bool:
        """Say whether a value may hold what it was given, with no change that can be seen."""
        if is_code(variable.value):
            is_own = getattr(variable.value, "__module__", None) == "__main__"
            return is_own and _R in self._read
        return not variable.digest

    def _changed(self, variable: _Variable, value: Any, is_new: bool, at: Statement) -> bool:
        is_frozen = library_of(value) == "parity" and not isinstance(value, Collection)
        if is_frozen and not is_new:
            return False
        content = "" if is_code(value) else pickled(value, self._mirror)
        digest = b"" if isinstance(content, str) else digest_of(value, content)
        if not is_new and digest == variable.digest:
            return False
        variable.value, variable.digest, file = value, digest, None
        if isinstance(content, bytes) and len(content) <= min(LARGEST_EARLIER, self._room):
            self._room, file = self._room - len(content), self._kept(content)
        variable.changes.append(self._change(at)._replace(value=file))
        return True

    def _change(self, statement: Statement) -> Change:
        return Change(next(self._orders), self._name, statement.line, statement.last_line)

    def _kept(self, content: bytes) -> Path:
        file = self._notes / str(next(self._numbers))
        file.write_bytes(content)
        return file

    def _result(self, value: Any, sources: frozenset[str], changes: list[Change]) -> Result:
        content = pickled(value, self._mirror)
        file, reason = (None, content) if isinstance(content, str) else (self._kept(content), "")
        return Result(file, reason, changes, _R in sources, sources)

    def finish(self) -> tuple[dict[str, Result], list[str]]:
        """Return the variables in the order of their last changes, and the script's functions."""
        self._settle()
        for result in self.files.values():
            result.from_r = _R in result.sources
        results, functions = {}, []
        for key, value in self._space().items():
            variable = self._variables[key]
            if is_code(value):
                functions += [key] if getattr(value, "__module__", None) == "__main__" else []
            elif key == bare(key) or bare(key) not in self._outline.arguments:
                results[key] = self._result(value, variable.sources, variable.changes)
        return dict(sorted(results.items(), key=lambda item: item[1].changes[-1:])), functions

    def release(self) -> None:
        """Let go of the script's values, so that its open files are closed as Python ends."""
        self._variables.clear()
        self._globals, self._locals, self._current = {}, {}, None

    def evaluated(self, expression: str) -> Result:
        """Return the value of an expression, after the script has ended."""
        try:
            tree = ast.parse(expression, mode="eval")
            value = eval(compile(tree, "--pair", "eval"), self._globals | self._locals)
        except Exception as error:  # The user's own expression.
            return Result(reason=f"Python says {type(error).__name__}: {error}")
        statement = described(tree.body, None, [tree])
        sources, self._read = self._sources(self._outline.reached(statement)), set()
        used = (each for key, each in self._variables.items() if bare(key) in statement.reads)
        last = sorted(each.changes[-1]._replace(value=None) for each in used if each.changes)
        return self._result(value, sources, last[-1:])
