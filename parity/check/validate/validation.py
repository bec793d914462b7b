"""Pair what two scripts left behind, and compare it."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from parity.base.confinement import confined
from parity.base.errors import ControlError, DataError
from parity.bridge.session import R
from parity.check.report.facts import Check, Fingerprint, Note, Report, python_versions, shown_path
from parity.check.same import examine
from parity.check.same.rules import Rules, Tally
from parity.check.validate.file_values import PICTURES, R_FILES, file_values
from parity.check.validate.python_child import Opaque
from parity.check.validate.scratch import Scratch
from parity.check.validate.sides import PythonSide, RSide, ScriptError
from parity.rlang.values.record import RRecord

_IGNORED = "left out with --ignore"
_OPTION = {"labels": "--labels", "keys": "--key"}


def validate(
    r_script: Path,
    python_script: Path,
    rules: Rules,
    *,
    pairs: Sequence[tuple[str, str]] = (),
    ignore: Collection[str] = (),
    root: Path | None = None,
    writable: Sequence[Path] = (),
    timeout: float = 600,
    say: Callable[[str], None] = lambda line: None,
) -> Report:
    """Run both scripts, each in a copy of its folder or of `root`, and compare their results.

    Each of `pairs` is a file, a variable or an expression of R's, and Python's counterpart.
    Outside the copies, the scripts can write only in the folders of `writable`.
    """
    scripts = [_checked(r_script, ".r", root), _checked(python_script, ".py", root)]
    folders = [root.resolve() if root else script.parent for script in scripts]
    work = partial(_validated, scripts, folders, rules, pairs, ignore, timeout)
    return confined(work, say, writable)


def _validated(
    scripts: list[Path],
    folders: list[Path],
    rules: Rules,
    pairs: Sequence[tuple[str, str]],
    ignore: Collection[str],
    timeout: float,
    scratch: Path,
    say: Callable[[str], None],
) -> Report:
    start = Path(os.path.commonpath(folders))
    report = Report(" and ".join(shown_path(script, start) for script in scripts))
    report.python, read = python_versions(()), set(scripts)
    with R(timeout) as r:
        try:
            say(f"Running {scripts[0].name}")
            theirs = RSide(r, Scratch(folders[0], scripts[0], scratch / "r"), timeout)
            report.r, read = theirs.versions, read | theirs.inputs
            say(f"Running {scripts[1].name}")
            wanted = [_python_name(name) for name in theirs.names]
            expressions = [b for a, b in pairs if os.path.normpath(a) not in theirs.written]
            copy = Scratch(folders[1], scripts[1], scratch / "python")
            ours = PythonSide(copy, wanted, expressions, timeout)
            report.python, read = ours.versions, read | ours.inputs
        except ScriptError as error:
            report.problems.append(Note(shown_path(error.script, start), str(error)))
        else:
            say("Comparing")
            _Comparer(ours, theirs, rules, ignore, report).everything(pairs)
    files = (Fingerprint.of(path, start) for path in read)
    report.files = sorted(files, key=lambda file: (file.role != "script", file.path))
    return report


def _checked(script: Path, suffix: str, root: Path | None) -> Path:
    if script.suffix.lower() != suffix:
        raise ControlError(f"give an .R script and then a .py script, not {str(script)!r}")
    if not script.is_file():
        raise DataError(f"there is no file {str(script)!r}")
    full = script.parent.resolve() / script.name
    if root and not full.is_relative_to(root.resolve()):
        raise ControlError(f"--root must hold both scripts, and {str(script)!r} is outside it")
    return full


def _python_name(name: Any) -> str:
    return str(name).replace(".", "_")


def _namesakes(theirs: Collection[Any], ours: Collection[Any]) -> dict[Any, Any]:
    """Pair R's names with Python's. Where R has both a.b and a_b, the same spelling wins."""
    pairs = {name: name for name in theirs if name in ours}
    for name in theirs:
        spelled = _python_name(name)
        if name not in pairs and spelled in ours and spelled not in pairs.values():
            pairs[name] = spelled
    return {name: pairs[name] for name in theirs if name in pairs}


def _title(theirs: str, ours: str) -> str:
    return theirs if theirs == ours else f"{theirs} = {ours}"


class _Comparer:
    """Fills in a report."""

    def __init__(
        self, ours: PythonSide, theirs: RSide, rules: Rules, ignore: Collection[str], report: Report
    ) -> None:
        self._ours, self._theirs, self._report = ours, theirs, report
        self._rules, self._ignore = rules, set(ignore)
        self._tallies: list[Tally] = []

    def everything(self, pairs: Sequence[tuple[str, str]]) -> None:
        tidied = [(os.path.normpath(a), os.path.normpath(b)) for a, b in pairs]
        files = {a: b for a, b in tidied if a in self._theirs.written}
        self._variables([pair for pair in pairs if os.path.normpath(pair[0]) not in files])
        self._outputs(files)
        if not self._report.comparisons:
            advice = "Give results the same names, or pair them with --pair."
            self._report.problems.append(Note("nothing in common", advice))
        elif fault := self._rules.unused(self._tallies):
            self._report.problems.append(Note("options", fault))
        self._inputs()

    def _variables(self, pairs: list[tuple[str, str]]) -> None:
        for a, b in pairs:
            fetch = self._theirs.variable if a in self._theirs.names else self._theirs.expression
            if reason := self._values(a, b, self._ours.value(b), fetch(a)):
                self._report.problems.append(Note(_title(a, b), reason))
        their_names = [name for name in self._theirs.names if name not in dict(pairs)]
        our_names = [name for name in self._ours.names if name not in {b for _, b in pairs}]
        self._by_name(their_names, our_names, self._theirs.variable, self._ours.value)

    def _by_name(
        self,
        their_names: Collection[Any],
        our_names: Collection[Any],
        their_value: Callable[[Any], Any],
        our_value: Callable[[Any], Any],
        inside: tuple[str, str] | None = None,
    ) -> None:
        """Compare variables, or the fields of the two values named by `inside`."""
        their_start, our_start = (f"{name}$" for name in inside) if inside else ("", "")
        shared = _namesakes(their_names, our_names)
        for a, b in shared.items():
            names = f"{their_start}{a}", f"{our_start}{b}"
            if self._ignore.intersection(names):
                reason: str | None = _IGNORED
            else:
                ours = our_value(b)
                theirs = None if isinstance(ours, Opaque) else their_value(a)
                reason = self._values(*names, ours, theirs)
            if reason:
                self._leave(_title(*names), reason)
        for name in their_names:
            if name not in shared:
                self._leave(f"{their_start}{name}", "only in R")
        for name in our_names:
            if name not in shared.values():
                self._leave(f"{our_start}{name}", "only in Python")

    def _values(self, a: str, b: str, ours: Any, theirs: Any) -> str | None:
        """Compare R's `a` with Python's `b`, or say why that cannot be done."""
        for value in (theirs, ours):
            if isinstance(value, Opaque):
                return value.reason
        if isinstance(theirs, RRecord):
            if not isinstance(ours, Mapping):
                return f"R's is of class {theirs.r_class[0]}; name its parts with --pair"
            self._by_name(theirs, ours, theirs.__getitem__, ours.__getitem__, (a, b))
            return None
        try:
            self._report.comparisons.append(self._check(a, b, ours, theirs))
        except DataError as error:
            return str(error)
        return None

    def _check(self, a: str, b: str, ours: Any, theirs: Any) -> Check:
        self._tallies.append(Tally())
        names = (part for name in (a, b) for part in (*name.split("$"), name))
        rules = replace(self._rules, tally=self._tallies[-1]).inside(*names)
        outcome = examine(ours, theirs, rules, lambda option, value: f"{_OPTION[option]} {value}")
        return Check.of(_title(a, b), outcome)

    def _file(self, a: str, b: str, ours: Path, theirs: Path) -> Check:
        our_value, their_value, why = file_values(ours, theirs)
        check = self._check(a, b, our_value, their_value)
        why = why.replace(str(ours), f"Python's {b}").replace(str(theirs), f"R's {a}")
        return check if check.same or not why else replace(check, message=f"{check.message}\n{why}")

    def _outputs(self, pairs: dict[str, str]) -> None:
        ours, theirs = self._ours.written, self._theirs.written
        for a in theirs:
            b = pairs.get(a, a)
            if self._ignore & {a, b}:
                self._leave(_title(a, b), _IGNORED)
            elif b in ours:
                try:
                    self._report.comparisons.append(self._file(a, b, ours[b], theirs[a]))
                except DataError as error:
                    self._leave(_title(a, b), str(error).replace(str(theirs[a]), a))
            elif a not in pairs and Path(a).suffix.lower() in PICTURES | R_FILES:
                self._leave(a, "only R wrote it")
            else:
                message = f"R wrote {a}, and Python did not write {'it' if a == b else b}."
                self._report.comparisons.append(Check(_title(a, b), False, message=message))
        for b in ours:
            if b not in theirs and b not in pairs.values():
                self._leave(b, "only Python wrote it")

    def _inputs(self) -> None:
        """Where each script has its own copy of an input, the copies must agree."""
        sides = []
        for side, other in ((self._ours, self._theirs), (self._theirs, self._ours)):
            own = side.inputs - other.inputs
            outputs = {path.name for path in side.written.values()}
            counts = Counter(path.name for path in own)
            sides.append({p.name: p for p in own if counts[p.name] == 1 and p.name not in outputs})
        for name in sorted(sides[0].keys() & sides[1].keys()):
            ours, theirs = sides[0][name], sides[1][name]
            if ours.read_bytes() == theirs.read_bytes():
                continue
            try:
                if name in self._ignore:
                    raise DataError(_IGNORED)
                check = self._file(name, name, ours, theirs)
            except DataError as error:
                self._leave(f"input {name}", f"the two scripts' copies differ; {error}")
                continue
            if not check.same:
                message = f"The two scripts read different versions of it.\n{check.message}"
                self._report.comparisons.insert(
                    0, replace(check, name=f"input {name}", message=message)
                )

    def _leave(self, name: str, reason: str) -> None:
        self._report.not_compared.append(Note(name, reason))
