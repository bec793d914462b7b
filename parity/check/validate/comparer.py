"""Compare what two scripts left behind, and fill in the report."""

import math
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from parity.base.errors import DataError, ModelFileError
from parity.check.report.facts import Check, Note, Report
from parity.check.same import examine
from parity.check.same.rules import Rules, Tally
from parity.check.same.same_values import compare_values
from parity.check.validate import printed
from parity.check.validate.file_values import PICTURES, file_values
from parity.check.validate.forms import (
    counterparts,
    holds_records,
    is_record,
    our_fields,
    python_form,
    their_fields,
)
from parity.check.validate.leaving_out import Ignored
from parity.check.validate.origins import parting
from parity.check.validate.pairing import namesakes, same_files, tidy
from parity.check.validate.python_child import R_FILES
from parity.check.validate.r_side import RSide
from parity.check.validate.results import MODEL, Change, Result, Side
from parity.check.validate.row_labels import with_identifiers
from parity.models.common.model import Model
from parity.rlang.serial.r_bytes import from_bytes
from parity.rlang.values.robject import NULL, RObject

_OPTION = {"labels": "--labels", "keys": "--key"}
_FROM_R = "Python took it, or something that it was computed from, from R; that is no evidence"
_MOST_NAMED = 10


@dataclass(frozen=True)
class _Pair:
    """R's result `a` and Python's `b`, or parts of them."""

    a: str
    b: str
    theirs: Result
    ours: Result
    is_variable: bool = False
    #: R's name and Python's of each field on the way to a part.
    path: tuple[tuple[Any, Any], ...] = ()

    @property
    def title(self) -> str:
        return self.a if self.a == self.b else f"{self.a} = {self.b}"

    def inside(self, a: Any, b: Any) -> "_Pair":
        return replace(self, a=f"{self.a}${a}", b=f"{self.b}${b}", path=(*self.path, (a, b)))


@dataclass(frozen=True)
class _Made:
    """A comparison, with where it belongs in the order of the Python script."""

    check: Check
    order: float
    pair: _Pair | None = None
    tally: Tally = field(default_factory=Tally)


def _our_value(file: Path) -> Any:
    try:
        return pickle.loads(file.read_bytes())
    except (AttributeError, ImportError):
        raise DataError("Python's holds objects of the script's own classes") from None


def _their_value(file: Path) -> RObject:
    return from_bytes(file.read_bytes())


class Comparer:
    def __init__(
        self, ours: Side, theirs: RSide, rules: Rules, ignored: Ignored, report: Report
    ) -> None:
        self._ours, self._theirs, self._report = ours, theirs, report
        self._rules, self._ignored = rules, ignored
        self._made: list[_Made] = []
        self._tallies: list[Tally] = []

    def everything(self, pairs: Sequence[tuple[str, str]]) -> None:
        ours, theirs, report = self._ours, self._theirs, self._report
        self._ignored.meet([*ours.variables, *theirs.variables, *ours.files, *theirs.files])
        files = {tidy(a): tidy(b) for a, b in pairs if tidy(a) in theirs.files}
        self._variables([pair for pair in pairs if tidy(pair[0]) not in files])
        self._outputs(files)
        if not self._made and not report.unverified:
            advice = "Give results the same names, or pair them with --pair."
            report.problems.append(Note("nothing in common", advice))
        elif fault := self._rules.unused(self._tallies):
            report.problems.append(Note("options", fault))
        if idle := [name for name, side in (("R", theirs), ("Python", ours)) if side.idle_main]:
            if reason := self._ignored.reason("main"):
                self._leave("main", reason)
            else:
                self._unverified("main", f"it was never called in {' or in '.join(idle)}")
        self._inputs()
        self._printed()
        for name in self._ignored.unused():
            fault = f"--ignore {name} fits no variable, file or column"
            report.problems.append(Note("options", fault))
        made = sorted(self._made, key=lambda each: (each.check.same, each.order))
        source = "replayed" if theirs.recorded else "live"
        report.comparisons = [
            replace(self._with_close_inputs(each), r=source, order=_rank(each, made))
            for each in made
        ]

    # Pairing.

    def _variables(self, pairs: list[tuple[str, str]]) -> None:
        ours, theirs = self._ours, self._theirs
        for a, b in pairs:
            absent = Result(reason="the recording lacks it; record again with this --pair")
            their_result = theirs.variables.get(a) or theirs.expressions.get(a, absent)
            pair = _Pair(a, b, their_result, ours.variables.get(b) or ours.expressions[b], True)
            self._compare(pair, self._read_variables)
        their_names = [name for name in theirs.variables if name not in dict(pairs)]
        our_names = [name for name in ours.variables if name not in {b for _, b in pairs}]
        shared = namesakes(their_names, our_names)
        for a, b in shared.items():
            pair = _Pair(a, b, theirs.variables[a], ours.variables[b], True)
            self._compare(pair, self._read_variables)
        their_names = [name for name in their_names if name not in shared]
        our_names = [name for name in our_names if name not in shared.values()]
        for name in their_names:
            self._alone(name, "R", "Python" if namesakes([name], ours.functions) else "")
        for name in our_names:
            self._alone(name, "Python", "R" if namesakes(theirs.functions, [name]) else "")

    def _alone(self, name: str, side: str, has_function: str = "") -> None:
        if not (reason := self._ignored.reason(name)) and has_function:
            self._unverified(name, f"in {has_function} it is a function")
        elif name in self._ours.variables and name in self._theirs.variables:
            self._leave(name, reason or f"only {side}'s is left; --pair took the other")
        else:
            self._leave(name, reason or f"only in {side}")

    def _outputs(self, given: dict[str, str]) -> None:
        ours, theirs = self._ours.files, self._theirs.files
        free = [name for name in ours if name not in given.values()]
        pairs = same_files([name for name in theirs if name not in given], free) | given
        for a, result in theirs.items():
            b = pairs.get(a, a)
            pair = _Pair(a, b, result, ours.get(b, Result()))
            if b in ours:
                self._compare(pair, self._read_files)
            elif reason := self._ignored.reason(a, b):
                self._leave(pair.title, reason)
            elif a not in given and Path(a).suffix.lower() in PICTURES | R_FILES:
                self._leave(a, "only R wrote it")
            else:
                message = f"R wrote {a}, and Python did not write {'it' if a == b else b}."
                self._add(Check(pair.title, False, message=message), pair, Tally(), _last(pair))
        for b in ours:
            if b not in theirs and b not in pairs.values():
                self._leave(b, self._ignored.reason(b) or "only Python wrote it")
        for path in sorted(self._ours.outside & self._theirs.outside):
            if reason := self._ignored.reason(str(path), path.name):
                self._leave(str(path), reason)
            else:
                self._unverified(
                    str(path), "both wrote it outside their copies, one over the other"
                )

    def _inputs(self) -> None:
        """Where each script has its own copy of an input, the copies must agree."""
        sides = []
        for side, other in ((self._ours, self._theirs), (self._theirs, self._ours)):
            own = side.inputs - other.inputs
            counts = Counter(path.name for path in own)
            sides.append({path.name: path for path in own if counts[path.name] == 1})
        for name in sorted(sides[0].keys() & sides[1].keys()):
            ours, theirs = sides[0][name], sides[1][name]
            if ours.read_bytes() == theirs.read_bytes() and not self._ignored.has(name):
                continue
            start = len(self._made)
            pair = _Pair(name, name, Result(theirs), Result(ours))
            self._compare(pair, self._read_files)
            opening = "The two scripts read different versions of it.\n"
            self._made[start:] = [
                _Made(replace(c, name=f"input {c.name}", message=opening + c.message), -1)
                for c in (each.check for each in self._made[start:])
                if not c.same
            ]

    def _printed(self) -> None:
        ours, theirs = (printed.lines_of(side.printed) for side in (self._ours, self._theirs))
        reason = self._ignored.reason(printed.NAME, "stdout")
        if not ours and not theirs:
            return
        size = f"{len(theirs):,} line{'' if len(theirs) == 1 else 's'}"
        message = printed.contradictions(ours, theirs)
        if not reason and (message or (ours == theirs and not self._ours.from_r)):
            check = Check(printed.NAME, not message, size, len(theirs), message=message)
            self._made.append(_Made(replace(check, identical=not message), math.inf))
        else:
            why = "some may come from R" if ours == theirs else "they are not the same text"
            self._leave(printed.NAME, reason or f"R printed {size} and Python {len(ours):,}; {why}")

    # Comparing.

    def _read_variables(self, pair: _Pair, ours: Path, theirs: Path) -> tuple[Any, Any, str]:
        return _our_value(ours), _their_value(theirs), ""

    def _read_files(self, pair: _Pair, ours: Path, theirs: Path) -> tuple[Any, Any, str]:
        return file_values(ours, theirs, (pair.b, pair.a), self._theirs.rows)

    def _compare(self, pair: _Pair, read: Callable[..., tuple[Any, Any, str]]) -> None:
        if reason := self._ignored.reason(pair.a, pair.b):
            self._leave(pair.title, reason)
        elif pair.theirs.value is None or pair.ours.value is None:
            self._unverified(pair.title, pair.theirs.reason or pair.ours.reason)
        else:
            try:
                ours, theirs, remark = read(pair, pair.ours.value, pair.theirs.value)
            except (DataError, ModelFileError) as error:
                self._unverified(pair.title, _FROM_R if pair.ours.from_r else str(error))
            else:
                self._values(pair, ours, theirs, remark)

    def _values(self, pair: _Pair, ours: Any, theirs: Any, remark: str = "") -> None:
        fields = our_fields(ours)
        if is_record(theirs) and not isinstance(ours, Model):
            if fields is None or not namesakes(their_fields(theirs), fields):
                advice = f"R's is of class {theirs.classes[0]}; name its parts with --pair"
                self._unverified(pair.title, advice)
            else:
                self._by_field(pair, fields, their_fields(theirs))
        elif fields is not None and holds_records(theirs, fields):
            self._by_field(pair, fields, their_fields(theirs))
        else:
            try:
                self._check(pair, *counterparts(ours, theirs, self._theirs.mirror), remark)
            except (DataError, ModelFileError) as error:
                self._unverified(pair.title, str(error))

    def _by_field(self, pair: _Pair, ours: Mapping[Any, Any], theirs: dict[Any, RObject]) -> None:
        shared = namesakes(theirs, ours)
        for a, b in shared.items():
            inner = pair.inside(a, b)
            if reason := self._ignored.part_reason((pair.a, pair.b), a):
                self._leave(inner.title, reason)
            else:
                self._values(inner, ours[b], theirs[a])
        for name in theirs:
            if name not in shared:
                self._alone(f"{pair.a}${name}", "R")
        for name in ours:
            if name not in shared.values():
                self._alone(f"{pair.b}${name}", "Python")

    def _check(self, pair: _Pair, ours: Any, theirs: Any, remark: str) -> None:
        left: dict[str, str] = {}
        ours, theirs = (self._ignored.without(x, (pair.a, pair.b), left) for x in (ours, theirs))
        for name, reason in left.items():
            self._leave(f"{pair.a}${name}", reason)
        if left and not any(len(x.keys()) for x in (ours, theirs) if hasattr(x, "keys")):
            return
        if isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
            ours, theirs = with_identifiers(ours, theirs, self._theirs.rows)
        self._tallies.append(tally := Tally())
        names = (part for name in (pair.a, pair.b) for part in (*name.split("$"), name))
        rules = replace(self._rules, tally=tally).inside(*names)
        outcome = examine(ours, theirs, rules, lambda option, value: f"{_OPTION[option]} {value}")
        check, changes = Check.of(pair.title, outcome), _last(pair)
        if check.same and pair.ours.from_r:
            self._unverified(pair.title, _FROM_R)
            return
        if not check.same:
            check = replace(check, message=f"{check.message}\n{remark}".rstrip())
            if pair.is_variable:
                changes = self._parting(pair, rules, isinstance(theirs, pd.DataFrame))
        self._add(check, pair, tally, changes)

    # Leading to the cause.

    def _parting(self, pair: _Pair, rules: Rules, is_table: bool) -> list[Change | None]:
        def same(ours: Any, theirs: Any) -> bool:
            try:
                return not compare_values(ours, theirs, "", replace(rules, tally=Tally()))
            except (DataError, ModelFileError):
                return False

        def our_part(file: Path) -> Any:
            value = _our_value(file)
            for _, name in pair.path:
                value = (our_fields(value) or {}).get(name)
            return self._ignored.without(value, (pair.a, pair.b), {})

        def their_part(file: Path) -> Any:
            value = _their_value(file)
            for name, _ in pair.path:
                value = their_fields(value).get(name, NULL)
            return self._ignored.without(python_form(value), (pair.a, pair.b), {})

        columns = rules.tally.columns if is_table else {}
        return parting((pair.ours, pair.theirs), (our_part, their_part), columns, same)

    def _add(self, check: Check, pair: _Pair, tally: Tally, changes: list[Change | None]) -> None:
        ours, theirs = changes
        places: dict[str, Any] = {}
        for side, change in (("python", ours), ("r", theirs)):
            for part in ("file", "line", "last_line") if change else ():
                places[f"{side}_{part}"] = getattr(change, part)
        self._made.append(
            _Made(replace(check, **places), ours.order if ours else math.inf, pair, tally)
        )

    def _with_close_inputs(self, made: _Made) -> Check:
        """A model can turn the last bit of an input into another split."""
        if made.check.same or made.pair is None or MODEL not in made.pair.ours.sources:
            return made.check
        sources = made.pair.ours.sources
        inputs = (each for each in self._made if each.pair and each.pair.b in sources)
        close = {
            f"{each.pair.b}{path}": gap
            for each in sorted(inputs, key=lambda each: each.order)
            for path, gap in each.tally.close.items()
            if each.pair
        }
        if not close:
            return made.check
        named = [f"{name} by {gap:.2g}" for name, gap in close.items()]
        more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
        words = f"Its inputs that are close but not equal: {', '.join(named[:_MOST_NAMED])}{more}."
        return replace(made.check, close_inputs=close, message=f"{made.check.message}\n{words}")

    def _leave(self, name: str, reason: str) -> None:
        self._report.not_compared.append(Note(name, reason))

    def _unverified(self, name: str, reason: str) -> None:
        self._leave(name, reason)
        self._report.unverified.append(name)


def _last(pair: _Pair) -> list[Change | None]:
    return [result.changes[-1] if result.changes else None for result in (pair.ours, pair.theirs)]


def _rank(made: _Made, everything: Iterable[_Made]) -> int:
    return 1 + sum(each.order < made.order for each in everything)
