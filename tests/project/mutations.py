"""Plant one change at a time in the project's port: ``python -m tests.project.mutations``.

What a change does is found apart from `validate`, by running the script statement by statement.
"""

import argparse
import ast
import contextlib
import io
import itertools
import random
import re
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from parity.check.validate.validation import validate
from parity.models.common.model import Model
from parity.porting.port import port
from parity.porting.values.invocation import Invocation, invoked

PROJECT, ARGUMENTS = Path(__file__).with_name("loans"), ["config.yml", "results"]
_OPERATORS = {
    " + ": [" - ", " * "], " - ": [" + "], " * ": [" / ", " + "], " / ": [" * ", " // "],
    " < ": [" <= ", " > "], " >= ": [" > ", " == "], ".gt(": [".lt(", ".ge("], ".pmin(": [".pmax("],
    ".median(": [".mean("], ".floor(": [".ceiling("], ".add(": [".subtract("], ".log2(": [".log("],
}  # fmt: skip
_SETTINGS = {
    "nodesize=5": ["nodesize=1", "nodesize=5, mtry=1", "nodesize=5, replace=False"],
    "tune_length=4": ["tune_length=3", "tune_length=4, metric='Kappa'"],
    'resampling="cv"': ['resampling="boot"', 'resampling="repeatedcv", repeats=2'],
    "number=5": ["number=10", "number=5, parms={'split': 'information'}"],
    'family="binomial"': ['family="binomial", weights=past["months"]', 'family="quasibinomial"'],
    'type="response"': ['type="link"'],
    " + purpose": ["", " + purpose + months"],
    " + age": ["", " + log(age)"],
}
_ORDERS = ("{}.iloc[::-1]", "{}.sort_values('age')", "{0}.iloc[[1, 0, *range(2, len({0}))]]")
_TYPES = ("astype('float32')", "astype(int)", "astype(str)", "round(6)", "astype(bool)")


@dataclass(frozen=True)
class Change:
    kind: str
    line: int
    source: str

    def __str__(self):
        return f"{self.kind}, line {self.line}: {self.source.splitlines()[self.line - 1].strip()}"


def ported(folder):
    """Copy the project there, port it, and return the report. Call it in that folder."""
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    return port("score.R", "out", arguments=ARGUMENTS, quick=True)


def validated(script="out/score.py", **options):
    return validate(Path("score.R"), Path(script), arguments=ARGUMENTS, **options)


def _replacements(node, text):
    """Yield the kind of each change to this node, and its new text."""
    match node:
        case ast.Constant(float(number)):
            yield from (("constant", repr(number * by)) for by in (1.000001, 1.01, 0.9))
        case ast.Constant(int(number)) if not isinstance(number, bool):
            yield from (("constant", repr(number + by)) for by in (1, -1))
        case ast.Call(ast.Attribute(_, "set_seed"), [seed]):
            own = f"parity.set_seed(int({ast.unparse(seed)})"
            for new in (f"{own} + 1)", f"{own} * 10)", f"{own}, sample_kind='Rounding')"):
                yield "seed", new
            yield "seed", f"{text}; parity.sample(10, 1)"
        case ast.Assign([ast.Name(name)]) if name in ("loans", "past", "held_out", "scores"):
            yield from (("row order", f"{text}; {name} = {x.format(name)}") for x in _ORDERS)
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(_, _, [ast.keyword(str(column))])):
            part = f"{name}[{column!r}]"
        case ast.Assign([ast.Subscript() as target]):
            part = ast.unparse(target)
        case _:
            return
    yield from (("type", f"{text}; {part} = {part}.{method}") for method in _TYPES)


def candidates(source):
    starts = [0, *itertools.accumulate(map(len, source.splitlines(True)))]
    for statement in ast.parse(source).body:
        is_check = "expect_plain" in ast.unparse(statement)
        if is_check or isinstance(statement, ast.If | ast.Import | ast.ImportFrom):
            continue
        edits = []
        for node in (x for x in ast.walk(statement) if isinstance(x, ast.expr | ast.stmt)):
            start = starts[node.lineno - 1] + node.col_offset
            stop = starts[node.end_lineno - 1] + node.end_col_offset
            edits += [(kind, start, stop, x) for kind, x in _replacements(node, source[start:stop])]
        for kind, table in (("operator", _OPERATORS), ("model setting", _SETTINGS)):
            for old, news in table.items():
                lines = starts[statement.lineno - 1], starts[statement.end_lineno]
                for found in re.compile(re.escape(old)).finditer(source, *lines):
                    is_formula = "~" in source[source.rfind("\n", 0, found.start()) : found.start()]
                    if kind != "operator" or not is_formula:
                        edits += [(kind, *found.span(), new) for new in news]
        for kind, start, stop, new in edits:
            line = source.count("\n", 0, stop) + 1
            yield Change(kind, line, source[:start] + new + source[stop:])


def _content(value):
    """Return all that a value holds. A whole number is the same in any type, as it is in R."""
    if isinstance(value, Model):
        value.save("model.json")
        return Path("model.json").read_bytes()
    if isinstance(value, pd.DataFrame):
        return [(name, _content(column.array)) for name, column in value.items()]
    if isinstance(value, pd.Series | np.ndarray | pd.api.extensions.ExtensionArray):
        return [*map(_content, value.tolist())]
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    return repr(float(value)) if is_number else repr(value)


def history(source):
    """Return the variables and the written table after each line's statements."""
    space, found = {"__name__": "__main__"}, {}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
        with (
            contextlib.chdir(folder),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            invoked(Invocation("score.py", ARGUMENTS)),
        ):
            for statement in ast.parse(source).body:
                exec(compile(ast.Module([statement], []), "score.py", "exec"), space)
                data = {n: x for n, x in space.items() if not callable(x) and n[:2] != "__"}
                now = {name: _content(value) for name, value in data.items()}
                now |= {path.name: path.read_bytes() for path in Path().glob("results/*")}
                found[statement.end_lineno] = now
    return found


def planted(source, seed=0):
    """Yield changes of each kind in turn, with the last line of the first statement whose results
    are then others: None if the script ends as before. Those that stop it are left out."""
    before, changes = history(source), [*candidates(source)]
    random.Random(seed).shuffle(changes)

    def tried(kind):
        for change in (x for x in changes if x.kind == kind):
            try:
                after = history(change.source)
            except Exception:
                continue
            others = [line for line in before if before[line] != after[line]]
            yield change, others[0] if max(before) in others else None

    rounds = itertools.zip_longest(*map(tried, sorted({x.kind for x in changes})))
    yield from filter(None, itertools.chain.from_iterable(rounds))


def outcome(change, first):
    """Validate a changed script against the recording in ``r_side``, and say how well that went."""
    Path("out/changed.py").write_text(change.source, "utf-8")
    report = validated("out/changed.py", replay=Path("r_side"))
    if first is None:
        return "harmless" if report.verdict == "same" else "false alarm"
    if report.verdict != "different":
        return "missed"
    named = report.comparisons[0]
    lines = range(named.python_line or 0, (named.python_last_line or 0) + 1)
    return "named first" if change.line in lines or first in lines else "found"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given, counts = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        source = ported(folder).files[0].read_text("utf-8")
        validated(record=Path("r_side"))
        for change, first in itertools.islice(planted(source, given.seed), given.cases):
            counts[found := outcome(change, first)] += 1
            print(f"{found:<12} {change}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in counts.most_common()))
    is_complete = counts.total() == given.cases and not counts["missed"] + counts["false alarm"]
    return 0 if is_complete and counts["named first"] >= 9 * counts["found"] else 1


if __name__ == "__main__":
    sys.exit(main())
