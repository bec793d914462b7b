"""The text of an R call held in an `RObject`, laid out as R lays it out."""

import math
import re

import numpy as np

from parity.rlang.decimals import read_double
from parity.rlang.names import quote_name, quoted
from parity.rlang.nesting import Nested, unnest
from parity.rlang.numbers import format_number
from parity.rlang.robject import RObject

# From the loosest binding to the tightest.
_LEVELS = [
    ["=", "<-", "<<-"], ["~"], ["|", "||"], ["&", "&&"], ["!"], ["==", "!=", "<", ">", "<=", ">="],
    ["+", "-"], ["*", "/"], ["%"], [":"], ["sign"], ["^"], ["$", "@"], ["::", ":::"],
]  # fmt: skip
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names}
_UNSPACED = {"/", "^", ":", "$", "@", "::", ":::", "%%", "%/%"}
#: ``do.call`` puts whole columns into a call. They are not shown, or saved with its text.
_LONGEST_VECTOR = 100


def deparse(value: RObject, cutoff: float = math.inf, exact: bool = False) -> str:
    """Return a call's text, starting a new line where one has passed `cutoff` bytes.

    Numbers have R's 15 digits or, with `exact`, as many as R needs to read them back.

    Examples
    --------
    >>> from parity.rlang.robject import call, doubles, symbol
    >>> deparse(call("log", call("+", symbol("a b"), doubles([1])), base=doubles([2])))
    'log(`a b` + 1, base = 2)'
    """
    page = _Page(cutoff, exact)
    unnest(page.value(value), max_depth=400_000)
    return "".join(page.parts)


def _operator(value: RObject) -> tuple[str, int] | None:
    """Return the operator of a call that is written with one, and how tightly it binds."""
    if value.type != "language" or value.data[0][1].type != "symbol":
        return None
    name, operands = value.data[0][1].data, len(value.data) - 1
    if operands == 1 and name in ("+", "-", "!", "~"):
        return name, _PRECEDENCE["sign" if name in "+-" else name]
    if operands == 2 and re.fullmatch("%[^%]*%", name):
        return name, _PRECEDENCE["%"]
    if operands == 2 and name in _PRECEDENCE and name not in ("!", "%", "sign"):
        return name, _PRECEDENCE[name]
    return None


def binds_loosely(value: RObject) -> bool:
    """Say whether the value is an operation that needs parentheses to be a term of a sum."""
    operator = _operator(value)
    return operator is not None and operator[1] < _PRECEDENCE["+"]


def _number(x: float, exact: bool) -> str:
    text = format_number(x, 15)
    return f"{x:.17g}" if exact and math.isfinite(x) and read_double(text) != x else text


def _elements(vector: RObject, exact: bool) -> list[str]:
    if vector.type == "character":
        return ["NA" if s is None else quoted(s) for s in vector.data]
    if vector.type == "double":
        return [_number(x, exact) for x in vector.data]
    show = str if vector.type == "integer" else lambda x: "TRUE" if x else "FALSE"
    return ["NA" if na else show(x) for x, na in zip(vector.data, vector.is_na(), strict=True)]


class _Page:
    def __init__(self, cutoff: float, exact: bool) -> None:
        self.cutoff, self.exact = cutoff, exact
        self.parts: list[str] = []
        self.column = self.depth = 0

    def write(self, text: str) -> None:
        self.parts.append(text)
        self.column += len(text.encode(errors="replace"))

    def wrap(self, indented: bool) -> bool:
        """End a line that is too long. A construct's first break indents the rest of it."""
        if self.column <= self.cutoff:
            return indented
        self.depth += not indented
        self.parts.append("\n")
        self.column = 0
        self.write(" " * (4 * min(self.depth, 4) + 2 * max(min(self.depth, 100) - 4, 0)))
        return True

    def value(self, value: RObject) -> Nested[None]:
        if value.type == "language":
            yield from self.call(value)
        elif value.type == "symbol":
            self.write(value.data and quote_name(value.data))
        elif value.type == "NULL":
            self.write("NULL")
        elif value.type == "list" and not value.classes:
            self.write("list(")
            yield from self.arguments(value.items())
            self.write(")")
        elif (
            value.type in ("logical", "integer", "double", "character")
            and len(value.data) <= _LONGEST_VECTOR
            and not value.classes
        ):
            self.vector(value)
        else:
            self.write(quote_name(f"<{(value.classes or [value.type])[-1]}>"))

    def vector(self, vector: RObject) -> None:
        texts = _elements(vector, self.exact)
        if len(texts) <= 1:
            empty = "numeric" if vector.type == "double" else vector.type
            self.write(texts[0] if texts else f"{empty}(0)")
        elif vector.type == "integer" and "NA" not in texts and (np.diff(vector.data) == 1).all():
            self.write(f"{texts[0]}:{texts[-1]}")
        else:
            self.write(f"c({', '.join(texts)})")

    def arguments(self, arguments: list[tuple[str | None, RObject]]) -> Nested[None]:
        indented = False
        for position, (name, value) in enumerate(arguments):
            if position:
                self.write(", ")
                indented = self.wrap(indented)
            if name:
                self.write(f"{quote_name(name)} = ")
            yield self.value(value)
        self.depth -= indented

    def operand(self, value: RObject, least: int) -> Nested[None]:
        operator = _operator(value)
        level = operator[1] if operator else math.inf
        if value.type in ("integer", "double") and len(value.data):
            # A value put into a call may be written with an operator: -1, or 1:3.
            if len(value.data) > 1 and value.type == "integer":
                level = _PRECEDENCE[":"]
            elif len(value.data) == 1 and value.data[0] < 0:
                level = _PRECEDENCE["sign"]
        bracket = level < least
        self.write("(" * bracket)
        yield self.value(value)
        self.write(")" * bracket)

    def call(self, call: RObject) -> Nested[None]:
        (_, head), *arguments = call.data
        name = head.data if head.type == "symbol" else None
        if operator := _operator(call):
            yield from self.operation(*operator, [value for _, value in arguments])
        elif name == "(" and len(arguments) == 1:
            self.write("(")
            yield self.value(arguments[0][1])
            self.write(")")
        elif name in ("[", "[[") and arguments:
            yield from self.operand(arguments[0][1], _PRECEDENCE["$"])
            self.write(name)
            yield from self.arguments(arguments[1:])
            self.write("]" * len(name))
        else:
            yield from self.operand(head, _PRECEDENCE["$"])
            self.write("(")
            yield from self.arguments(arguments)
            self.write(")")

    def operation(self, name: str, level: int, operands: list[RObject]) -> Nested[None]:
        if len(operands) == 1:
            self.write(name)
            yield from self.operand(operands[0], level)
            return
        left, right = operands
        yield from self.operand(left, level + (name == "^"))
        self.write(name if name in _UNSPACED else f" {name} ")
        indented = name not in _UNSPACED and level > 0 and self.wrap(False)
        prefixed = right.type == "language" and len(right.data) == 2
        yield from self.operand(right, 0 if prefixed else level + (name != "^"))
        self.depth -= indented
