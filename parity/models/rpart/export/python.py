"""A tree as a Python module that needs only the standard library."""

import inspect
import math
import re
from collections.abc import Iterator
from typing import Any

from parity.models.common.export import python_readers as readers
from parity.models.common.export.expressions import ALWAYS, Expression, NoForm
from parity.models.rpart.export.decisions import Decisions, decisions
from parity.models.rpart.model import Tree
from parity.rlang.reading.expected import SECONDS, Column

_HEAD = '''"""A decision tree, exported by parity."""

import datetime
import math
import zoneinfo
'''
_PREDICT = '''def predict(row):
    """Predict from a mapping of column names to values. None and NaN are missing."""'''
_OPERATORS = ("+", "-", "*", "/", "<", "<=", ">", ">=", "and", "or")
_FORMS = {
    **{name: f"math.{name}({{0}})" for name in ("exp", "log", "log10", "log1p", "log2", "sqrt")},
    "abs": "abs({0})",
    "floor": "float(math.floor({0}))",
    "power": "math.pow({0}, {1})",
    "not": "(not {0})",
}


def to_python(tree: Tree, type: str | None, level: Any) -> str:
    writer = _Writer()
    body = list(_lines(decisions(tree, type, level, "Python", writer.condition), "    "))
    reads = [f"    {name} = {_reading(column)}" for column, name in writer.names.items()]
    used = {_reader(column) for column in writer.names}
    needed = [readers.is_missing, *(reader for reader in readers.READERS if reader in used)]
    functions = [inspect.getsource(function).rstrip() for function in needed] if used else []
    code = "\n\n\n".join([*functions, "\n".join([_PREDICT, *reads, *body])])
    head = [line for line in _HEAD.splitlines() if _is_needed(line, code)]
    return "\n".join(head).rstrip() + f"\n\n\n{code}\n"


def _is_needed(line: str, code: str) -> bool:
    return not line.startswith("import ") or f"{line.removeprefix('import ')}." in code


def _lines(way: Decisions, indent: str) -> Iterator[str]:
    for step in way.steps:
        yield f"{indent}side = (  # node {step.node}"
        for condition, side in step.tests:
            yield f"{indent}    {side!r} if {condition} else"
        yield f"{indent}    {step.fallback!r}"
        yield f"{indent})"
        if step.fallback is None:
            yield f"{indent}if side is None:"
            yield f"{indent}    return {_literal(step.own)}"
        yield f"{indent}if side == {step.branch!r}:"
        yield from _lines(step.then, indent + "    ")
    yield f"{indent}return {_literal(way.last)}"


def _literal(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "math.inf").replace("nan", "math.nan")
    return repr(value)


def _reader(column: Column) -> Any:
    if column.labelled:
        return readers.as_text
    return readers.as_count if column.unit and column.type != "unknown" else readers.as_number


def _reading(column: Column) -> str:
    reader = _reader(column)
    arguments = [f"row[{column.name!r}]"]
    if reader is readers.as_count:
        arguments += [repr(SECONDS[column.unit or "secs"]), repr(column.zone)]
    if column.na:
        arguments.append(f"marks={tuple(mark.strip() for mark in column.na)!r}")
    return f"{reader.__name__}({', '.join(arguments)})"


class _Writer:
    def __init__(self) -> None:
        #: The local variable that holds each column.
        self.names: dict[Column, str] = {}

    def condition(self, x: Expression) -> str:
        text = self.write(x)
        return text[1:-1] if x.operation in (*_OPERATORS, "in") and x.operands else text

    def write(self, x: Expression) -> str:
        operation = x.operation
        if operation == "constant":
            return _literal(x.value)
        if operation == "column":
            plain = re.sub(r"[^A-Za-z0-9]", "_", x.value.name)[:30]
            return self.names.setdefault(x.value, f"x{len(self.names) + 1}_{plain}")
        if operation == "rising":
            return self.write(x.operands[1])
        if operation in ("case", "lookup"):
            chain = "".join(f"{self.write(v)} if {self.write(c)} else " for c, v in x.pairs)
            return f"({chain}math.nan)"
        operands = [self.write(operand) for operand in x.operands]
        if operation in _OPERATORS:
            return f"({f' {operation} '.join(operands)})" if operands else repr(x == ALWAYS)
        if operation == "in":
            return f"({operands[0]} in {{{', '.join(map(_literal, x.value))}}})"
        if operation in ("missing", "present"):
            text = x.operands[0].operation == "column" and x.operands[0].value.labelled
            test = f"({operands[0]} is None)" if text else f"math.isnan({operands[0]})"
            return test if operation == "missing" else f"(not {test})"
        if operation not in _FORMS:
            raise NoForm(f"{operation} can only be the whole term")
        return _FORMS[operation].format(*operands)
