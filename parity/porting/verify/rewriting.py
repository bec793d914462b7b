"""Put a checked lab into its plain form. R has the last word: what then differs goes back."""

import ast
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from parity.porting.plain.plan import Exact, Plain, Promises, make_plain, restated
from parity.porting.values.digests import code_digest
from parity.porting.verify.expected import Expected
from parity.porting.verify.pieces import PRINTED
from parity.porting.verify.porter import Porter
from parity.porting.verify.steps import Status, Step
from parity.porting.verify.trials import Restate
from parity.rlang.values.robject import strings

#: After so many tries, the whole lab stays exact.
_TRIES = 2
_STORED = (Status.LOADED, Status.DIFFERING, Status.FAILED)


def _restate(plain: Plain, expected: Expected) -> Expected:
    """Return R's effects as the plain statement has them."""
    known = expected.variables.keys() & plain.variables.keys()
    variables = {name: restated(expected.variables[name], plain.variables[name]) for name in known}
    expected = replace(expected, variables=expected.variables | variables)
    if plain.overview:
        return replace(expected, shown=[], printed=[], text=None)
    if plain.says and expected.text:
        line = strings(re.sub(r" ?\n\Z", "", expected.text))
        return replace(expected, shown=[line], printed=[None], text=PRINTED)
    if plain.trims and expected.text:
        expected = replace(expected, text=re.sub(r" +\n", "\n", expected.text))
    if plain.shown is not None and len(expected.shown) == 1:
        return replace(expected, shown=[restated(expected.shown[0], plain.shown)])
    return expected


class Rewriter:
    def __init__(self, steps: list[Step], porter: Porter, any_data: bool) -> None:
        self._porter, self._any_data = porter, any_data
        self._exact = {step: (step.python, step.loading, step.expected) for step in steps}
        self._stored = {step for step in steps if step.status in _STORED}
        self._kept: set[Step] = set()
        #: For each step, if any is plain, what turns R's effects into its own.
        self.restatements: dict[Step, Restate] = {}
        #: What the Python lab reads.
        self.files: dict[str, bytes | Path] = {}

    def undo(self) -> None:
        for step, exact in self._exact.items():
            step.python, step.loading, step.expected = exact

    def apply(self) -> Promises:
        self.undo()
        data_sets = {path: value for path, (_, value) in self._porter.data_sets.items()}
        lab, self.files = [*map(self._as_exact, self._exact)], self._porter.files
        as_in_r = self._porter.is_project
        try:
            plain, promises = make_plain(lab, data_sets, self._any_data, as_in_r)
        except Exception:  # The exact form is checked, and must not be lost with this one.
            logging.getLogger(__name__).debug("The plain pass stopped.", exc_info=True)
            next(iter(self._exact)).fell_back = "by a fault of parity"
            self.restatements = {}
            return Promises()
        renamed: dict[bytes, bytes] = {}
        for step, new in zip(self._exact, plain, strict=True):
            # A stored result knows a function by its code.
            old, now = (_with_functions(python) for python in (step.python, new.python))
            renamed |= dict(zip(old, now, strict=False))
            step.python, step.loading = new.python, new.loading
            self.restatements[step] = restate = partial(_restate, new)
            step.expected = step.expected and restate(step.expected)
        if all(step.python == exact[0] for step, exact in self._exact.items()):
            self.restatements = {}
        for path, content in self.files.items():
            if isinstance(content, bytes) and "_used" in path:
                for before, after in renamed.items():
                    content = content.replace(before, after)
                self.files[path] = content
        return promises

    def _as_exact(self, step: Step) -> Exact:
        changed = self._porter.changed.get(step, {})
        tables = {name: value for name, value in changed.items() if "data.frame" in value.classes}
        is_kept = step in self._kept or step.status is Status.DIFFERING
        loaded = [*changed] if step in self._stored else []
        others = {name: value for name, value in changed.items() if name not in tables}
        python = step.python
        if not (is_kept or self._porter.invocation.places):  # No path has led out of the project.
            python = [*map(_without_located, python)]
        return Exact(python, tables, step.loading, loaded, is_kept, others)

    def settle(self, check: Callable[[], dict[Step, str]]) -> None:
        """Leave each step in the plainest form that passes, and mark those for which none does.

        `check` gives the difference of each step that has one, or nothing if it was not reached.
        """
        known = {step for step in self._exact if step.status is Status.DIFFERING}
        for attempt in range(_TRIES + 1):
            self.apply()
            found = {step: how for step, how in check().items() if step not in known}
            if not any(found.values()) or not self.restatements or attempt == _TRIES:
                break
            for step in filter(found.get, found):
                step.fell_back = step.fell_back or found[step]
            self._kept |= {step for step in self._exact if step.fell_back or attempt == _TRIES - 1}
        for step, how in found.items():
            if how:
                step.fell_back = ""
                step.differs(how)
            elif step.status is Status.CHECKED:
                step.status, step.note = Status.UNCHECKED, "the finished script stops before it"


class _Unwrapper(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_located = ast.unparse(node.func) == "rlike.located"
        return self.visit(node.args[0]) if is_located else self.generic_visit(node)


def _without_located(code: str) -> str:
    return ast.unparse(_Unwrapper().visit(ast.parse(code))) if "rlike.located(" in code else code


def _with_functions(python: list[str]) -> list[bytes]:
    statements = ast.parse("\n".join(python)).body
    holds = (
        x
        for x in statements
        if any(isinstance(p, ast.FunctionDef | ast.Lambda) for p in ast.walk(x))
    )
    return [code_digest(statement).encode() for statement in holds]
