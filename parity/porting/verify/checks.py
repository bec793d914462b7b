"""Run a statement's Python, and hold its effects against R's."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from parity.porting.verify.matching import Matcher, reference, same_numerals, same_text
from parity.rlang.rng import get_state
from parity.rlang.values.robject import RObject

#: R's cat() writes 7 significant digits.
_CAT_RTOL = 1e-6
_ECHOED_CALL = re.compile(r"^\S*rpart\(formula = .*?\)\n(?=\n|  n=)", re.DOTALL | re.MULTILINE)


@dataclass
class Expected:
    """The effects in R that a translation must have too."""

    #: By their names in Python.
    variables: dict[str, RObject] = field(default_factory=dict)
    shown: list[RObject] = field(default_factory=list)
    #: R's output, if that is all trees and their tables.
    tree_text: str | None = None
    #: R's output, if that is all from cat(). Only the numbers in it are compared.
    numerals: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    #: None if the random stream must stay where it was.
    stream: RObject | None = None
    #: False if the stream is put in its place afterwards, as after a plot that drew from it.
    watch_stream: bool = True

    def __bool__(self) -> bool:
        parts = self.variables, self.shown, self.tree_text, self.numerals, self.files, self.stream
        return any(parts)


@dataclass
class Observed:
    shown: list[Any]
    output: str
    stream_before: Any


def observe(code: list[CodeType], namespace: dict[str, Any]) -> Observed:
    """Run code in a lab's namespace, keeping what it prints."""
    shown: list[Any] = []
    output, before = io.StringIO(), get_state()

    def noting_print(*values: Any, **options: Any) -> None:
        if len(values) == 1 and not options:
            shown.append(values[0].copy() if hasattr(values[0], "copy") else values[0])
        print(*values, **options)

    namespace["print"] = noting_print
    with redirect_stdout(output), warnings.catch_warnings(action="ignore"):
        for part in code:
            exec(part, namespace)
    return Observed(shown, output.getvalue(), before)


def mismatches(
    expected: Expected, observed: Observed, namespace: dict[str, Any], match: Matcher
) -> list[str]:
    """Return a line for each effect that is not R's. Files are read from the working folder."""
    found = []
    for name, value in expected.variables.items():
        if name in namespace:
            found += match(namespace[name], reference(value), name)
        else:
            found.append(f"{name} is not set in Python")
    found += _shown(observed.shown, expected.shown, match)
    if expected.tree_text is not None and not match.faults:
        ours, theirs = (
            _ECHOED_CALL.sub("", t).strip() for t in (observed.output, expected.tree_text)
        )
        found += _lines("the printed text", ours, theirs, str.__eq__)
    if expected.numerals and not same_numerals(observed.output, expected.numerals, _CAT_RTOL):
        ours, theirs = observed.output, expected.numerals
        found.append(f"the printed numbers   Python: {ours!r:.120}   R: {theirs!r:.120}")
    for path, content in expected.files.items():
        if Path(path).is_file():
            ours, theirs = (t.replace('"', "") for t in (Path(path).read_text("utf-8"), content))
            found += _lines(path, ours, theirs, same_text)
        else:
            found.append(f"Python did not write {path}")
    stream = observed.stream_before if expected.stream is None else expected.stream.data
    if expected.watch_stream and not np.array_equal(get_state(), stream):
        found.append("the random stream is not where R's is")
    return found


def _shown(ours: list[Any], theirs: list[RObject], match: Matcher) -> list[str]:
    """R's values must be printed in order. Python prints what R's cat() wrote in between."""
    spare, at = len(ours) - len(theirs), 0
    if spare < 0:
        return [f"Python printed {len(ours)} values and R {len(theirs)}"]
    for value in map(reference, theirs):
        while (found := match(ours[at], value, "value")) and spare:
            at, spare = at + 1, spare - 1
        if found:
            return found
        at += 1
    return []


def _lines(what: str, ours: str, theirs: str, same: Callable[[str, str], bool]) -> list[str]:
    a, b = ours.splitlines(), theirs.splitlines()
    for number, (x, y) in enumerate(zip(a, b, strict=False), 1):
        if x != y and not same(x, y):
            return [f"{what}, line {number}   Python: {x!r:.120}   R: {y!r:.120}"]
    return [] if len(a) == len(b) else [f"{what} has {len(a)} lines in Python and {len(b)} in R"]
