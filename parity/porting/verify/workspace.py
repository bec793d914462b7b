"""The Python side of a port: a lab's statements run one by one, each held against R's effects."""

import ast
import linecache
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.base.confinement import explained
from parity.base.errors import ParityError
from parity.models.common.parts import Fault
from parity.porting.translate.lab_syntax import called_in, read_in, word
from parity.porting.translate.names import IMPORTS, Names
from parity.porting.values.forms import has_form, python_form
from parity.porting.values.matching import Matcher
from parity.porting.values.plainness import NotPlainError
from parity.porting.verify.checks import as_in_r, close_figures, mismatches, observe
from parity.porting.verify.comparing.chance import HAZARDS
from parity.porting.verify.expected import Expected
from parity.porting.verify.steps import Step
from parity.porting.verify.trace import SUPPLIED_SEED, Effects
from parity.rlang.rng import get_state, set_seed, set_state
from parity.rlang.syntax.expression import EMPTY, operands_of, walk
from parity.rlang.values.frames import is_data_table
from parity.rlang.values.number_options import OPTIONS
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import Unsupported

#: .Random.seed's first number, less the kind of sampling, for the generators that parity has.
_OUR_GENERATORS = 403


def is_our_stream(stream: RObject) -> bool:
    return (
        stream.type == "integer"
        and len(stream.data) == 626
        and stream.data[0] % 10000 == _OUR_GENERATORS
    )


def sample_kind_of(stream: RObject) -> str:
    return "Rounding" if stream.data[0] == _OUR_GENERATORS else "Rejection"


@dataclass
class Verdict:
    expected: Expected = field(default_factory=Expected)
    #: Why the Python stopped, if it did.
    error: str = ""
    differences: list[str] = field(default_factory=list)
    #: The effects that could not be compared.
    uncompared: list[str] = field(default_factory=list)
    #: The fault of R that accounts for what is not the same.
    fault: Fault | None = None
    #: Whether it stopped because a table is not as the port assumes.
    refused: bool = False


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """A wrong translation of a loop need not end."""
    if threading.current_thread() is not threading.main_thread() or not hasattr(
        signal, "setitimer"
    ):
        yield
        return

    def stop(*signalled: object) -> None:
        raise TimeoutError(f"its translation gave no result after {seconds:g} s")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _cause(error: Exception) -> str:
    first = explained(str(error).split("\n")[0])
    if isinstance(error, Unsupported):
        return f"no rule for {first}"
    if isinstance(error, NameError):
        return f"{error.name} was not translated"
    if isinstance(error, ParityError | TimeoutError | PermissionError):
        return first
    logging.getLogger(__name__).debug("A translation stopped.", exc_info=error)
    return "no rule for these values"


def _changes_in_place(tree: ast.AST) -> bool:
    return any(
        isinstance(node, ast.AugAssign)
        or (isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.keyword) and node.arg in ("inplace", "in_place"))
        for node in ast.walk(tree)
    )


def _is_from_a_library(tree: ast.AST) -> bool:
    """The exact form of ``b <- a`` is ``b = a``, to which only the plain pass adds the copy."""
    last = getattr(tree, "body", [])[-1:]
    calls = (x.value for x in last if isinstance(x, ast.Assign))
    return any(isinstance(x, ast.Call) and isinstance(x.func, ast.Attribute) for x in calls)


class Workspace:
    """It works in the current folder, which must be scratch."""

    def __init__(self, names: Names, seconds: float, sample_kind: str) -> None:
        self._names, self._seconds = names, seconds
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        #: By Python's name: the value that was found to be R's, R's value, and the step.
        self._settled: dict[str, tuple[Any, RObject, Step]] = {}
        #: By R's name, the fault of R that spoils a variable.
        self._spoiled: dict[str, Fault] = {}
        set_seed(SUPPLIED_SEED, sample_kind)
        HAZARDS.untranslated, HAZARDS.tied = None, set()

    def _compiled(self, python: list[str]) -> tuple[Any, ast.AST]:
        text = "\n".join(python)
        tree, file = ast.parse(text), f"<lab {hash(text)}>"
        linecache.cache[file] = len(text), None, text.splitlines(True), file  # For `digest`.
        for name in {
            node.id for node in ast.walk(tree) if isinstance(node, ast.Name)
        } & IMPORTS.keys():
            exec(IMPORTS[name], self.namespace)
        return compile(tree, file, "exec"), tree

    def run(self, python: list[str]) -> None:
        observe([self._compiled(python)[0]], self.namespace)

    def judge(
        self, step: Step, effects: Effects, restate: Callable[[Expected], Expected] | None = None
    ) -> Verdict:
        """Run a step's translation. If it stops, the variables and the stream are as before."""
        before, stream, match = dict(self.namespace), get_state(), Matcher()
        HAZARDS.met.clear()
        try:
            with _time_limit(self._seconds):
                code, tree = self._compiled(step.python)
                observed = observe([code], self.namespace)
            expected = self._expected(step, effects, match)
            expected = expected if restate is None else restate(expected)
            differences = mismatches(expected, observed, self.namespace, match)
        # A rule can meet values that it was not written for, and the port must go on.
        except Exception as error:
            self.namespace.clear()
            self.namespace.update(before)
            set_state(stream)
            return Verdict(error=_cause(error), refused=isinstance(error, NotPlainError))
        finally:
            close_figures(keep_last=True)
        self.forget(effects)
        differences += self._shared(expected) if _is_from_a_library(tree) else []
        if _changes_in_place(tree):
            differences += [found for _, found in self.drifted()]
        read = sorted(read_in(step.statement.node)) if step.statement.node else []
        spoiled = (self._spoiled[name] for name in read if name in self._spoiled)
        met = step.notes.fault or min(HAZARDS.met, key=lambda fault: fault.name, default=None)
        fault = next(spoiled, met) if differences else next(iter(match.faults), None)
        for name in effects.changed:
            self._spoiled.pop(name, None)
        if fault is not None:
            self._spoiled |= dict.fromkeys(effects.changed, fault)
            if differences:
                expected, differences = Expected(watch_stream=False), []
                match.uncompared.append(fault.name)
        elif not differences:
            self._settled |= {
                n: (self.namespace[n], x, step) for n, x in expected.variables.items()
            }
        return Verdict(expected, "", differences, match.uncompared, fault)

    def _expected(self, step: Step, effects: Effects, match: Matcher) -> Expected:
        node, notes, files = step.statement.node or EMPTY, step.notes, {}
        match.uncompared += filter(None, [notes.unchecked])
        for path, content in effects.files.items():
            with suppress(UnicodeError):
                files[path] = content.decode()
        if len(files) < len(effects.files):
            match.uncompared.append("a file that is not text")
        # Some of R's plots draw random numbers, which Python's do not.
        drew = bool(notes.unchecked or effects.watched) and effects.moved and not effects.changed
        drew = drew and not np.array_equal(get_state(), effects.stream.data)
        seeded = effects.moved or "set.seed" in called_in(node)
        compares = not notes.prints_otherwise
        # A loop over nothing leaves its variable NULL in R, and as it was in Python.
        counters = {word(x) for part in walk(node) for x in operands_of(part, "for")[:1]}
        changed = {
            n: x for n, x in effects.changed.items() if x.type != "NULL" or n not in counters
        }
        return Expected(
            variables={self._names[name]: value for name, value in changed.items()},
            shown=effects.shown if compares else [],
            printed=effects.printed if compares else [],
            text=effects.text if compares else None,
            messages=effects.messages,
            files=files,
            watched=effects.watched,
            stream=effects.stream if seeded and not drew else None,
            watch_stream=not drew,
        )

    def _shared(self, expected: Expected) -> list[str]:
        """Find two names for one table. pandas that a user adds would change it under both."""
        return [
            f"{name} and {other} are one table in Python"
            for name in expected.variables
            if isinstance(table := self.namespace.get(name), pd.DataFrame)
            and not is_data_table(table)
            for other, value in self.namespace.items()
            if value is table and other != name and other in self._settled | expected.variables
        ]

    def forget(self, effects: Effects) -> None:
        for name in (*effects.changed, *effects.removed):
            self._settled.pop(self._names[name], None)

    def adopt(self, step: Step, effects: Effects) -> None:
        """Take over R's results, so that what follows is judged on its own."""
        self.forget(effects)
        for name, value in effects.changed.items():
            self._spoiled.pop(name, None)
            if has_form(value):
                self.namespace[self._names[name]] = ours = python_form(value)
                self._settled[self._names[name]] = ours, value, step
        for path, content in effects.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)
        self.follow_stream(effects)
        OPTIONS.update(effects.options)
        HAZARDS.untranslated = get_state().tobytes()

    @staticmethod
    def follow_stream(effects: Effects) -> None:
        if is_our_stream(effects.stream):
            set_state(effects.stream.data)

    def drifted(self) -> list[tuple[Step, str]]:
        """Return the variables that were R's, and have been changed through another name."""
        found = []
        for name, (ours, theirs, step) in list(self._settled.items()):
            is_held = self.namespace.get(name) is ours
            if is_held and (differences := Matcher()(as_in_r(ours, theirs), theirs, name)):
                found.append((step, f"{name} is changed through another name: {differences[0]}"))
                if has_form(theirs):
                    self.namespace[name] = python_form(theirs)
                del self._settled[name]
        return found
