"""The text of an expression, laid out as R lays it out."""

import math
import re
from collections.abc import Sequence

import numpy as np

from parity.rlang.syntax.expression import EMPTY, Argument, Call, Constant, Embedded, Name, Node
from parity.rlang.syntax.language import from_language
from parity.rlang.text.decimals import read_double
from parity.rlang.text.names import quote_name, quoted
from parity.rlang.text.number_format import format_number
from parity.rlang.values.nesting import Nested, unnest
from parity.rlang.values.robject import RObject

# From the loosest binding to the tightest.
_LEVELS = [
    ["=", "<-", "<<-"], ["~"], ["|", "||"], ["&", "&&"], ["!"], ["==", "!=", "<", ">", "<=", ">="],
    ["+", "-"], ["*", "/"], ["%"], [":"], ["sign"], ["^"], ["$", "@"], ["::", ":::"],
]  # fmt: skip
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names}
_UNSPACED = {"/", "^", ":", "$", "@", "::", ":::", "%%", "%/%"}
#: ``do.call`` puts whole columns into a call. They are not shown, or saved with its text.
_LONGEST_VECTOR = 100


def deparse(node: Node, cutoff: float = math.inf, exact: bool = False) -> str:
    """Return the text, starting a new line where one has passed `cutoff` bytes.

    Numbers have R's 15 digits. With `exact` the text loses no digit and no type.

    Examples
    --------
    >>> from parity.rlang.syntax.parser import parse_expression
    >>> deparse(parse_expression("log(`a b`+1L,base=2)"))
    'log(`a b` + 1, base = 2)'
    """
    if isinstance(node, Name):
        return node.name and quote_name(node.name)
    page = _Page(cutoff, exact)
    unnest(page.node(node), max_depth=400_000)
    return "".join(page.parts)


def _operator(node: Node) -> tuple[str, int] | None:
    """Return the operator of a call that is written with one, and how tightly it binds."""
    if not isinstance(node, Call) or not isinstance(node.function, Name):
        return None
    name, operands = node.name, len(node.arguments)
    if operands == 1 and name in ("+", "-", "!", "~"):
        return name, _PRECEDENCE["sign" if name in "+-" else name]
    if operands == 2 and re.fullmatch("%[^%]*%", name):
        return name, _PRECEDENCE["%"]
    if operands == 2 and name in _PRECEDENCE and name not in ("!", "%", "sign"):
        return name, _PRECEDENCE[name]
    return None


def binds_loosely(node: Node) -> bool:
    """Say whether this is an operation that needs parentheses to be a term of a sum."""
    operator = _operator(node)
    return operator is not None and operator[1] < _PRECEDENCE["+"]


def _constant(node: Constant, exact: bool) -> str:
    type, value = node.type, node.value
    if value is None:
        typed = f"NA_{'real' if type == 'double' else type}_"
        return "NULL" if type == "NULL" else typed if exact and type != "logical" else "NA"
    if type == "character":
        return quoted(value)
    if type != "double":
        return str(value).upper() + ("L" if exact and type == "integer" else "")
    text = format_number(value, 15)
    if exact and math.isfinite(value) and read_double(text) != value:
        # R does not always read the nearest double, but it reads a hexadecimal exactly.
        spellings = (node.span.text or repr(float(value)), f"{value:.17g}", float(value).hex())
        return next(spelling for spelling in spellings if read_double(spelling) == value)
    return text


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

    def node(self, node: Node) -> Nested[None]:
        if isinstance(node, Call):
            yield from self.call(node)
        elif isinstance(node, Name):
            self.write(deparse(node))
        elif isinstance(node, Constant):
            self.write(_constant(node, self.exact))
        elif isinstance(node, Embedded):
            yield from self.value(node.value)
        else:
            given = [(None, Name(k)) if v == EMPTY else (k, v) for k, v in node.parameters]
            yield from self.arguments("function(", given, ") ")
            yield self.node(node.body)

    def value(self, value: RObject) -> Nested[None]:
        atomic = value.type in ("logical", "integer", "double", "character")
        if value.type == "list" and not value.classes:
            items = [(name, from_language(item)) for name, item in value.items()]
            yield from self.arguments("list(", items, ")")
        elif value.classes or not atomic or len(value.data) > _LONGEST_VECTOR:
            self.write(quote_name(f"<{(value.classes or [value.type])[-1]}>"))
        elif not len(value.data):
            self.write(f"{'numeric' if value.type == 'double' else value.type}(0)")
        elif value.type == "integer" and set(np.diff(value.data).tolist()) in ({1}, {-1}):
            self.write(f"{value.data[0]}:{value.data[-1]}")
        else:
            cells = (RObject(value.type, value.data[at : at + 1]) for at in range(len(value.data)))
            self.write("c(")
            for at, cell in enumerate(cells, 1):
                self.write(deparse(from_language(cell), exact=self.exact))
                self.write(", " * (at < len(value.data)))
                self.wrap(True)
            self.write(")")

    def arguments(self, opening: str, arguments: Sequence[Argument], closing: str) -> Nested[None]:
        self.write(opening)
        indented = False
        for position, (name, node) in enumerate(arguments):
            if position:
                self.write(", ")
                indented = self.wrap(indented)
            if name:
                self.write(f"{quote_name(name)} = ")
            yield self.node(node)
        self.depth -= indented
        self.write(closing)

    def operand(self, node: Node, least: int) -> Nested[None]:
        operator = _operator(node)
        level = operator[1] if operator else math.inf
        # A value put into a call may be written with an operator: 1:3, or -1.
        if isinstance(node, Embedded) and node.value.type == "integer":
            level = _PRECEDENCE[":"]
        elif isinstance(node, Constant) and node.type != "character" and (node.value or 0) < 0:
            level = _PRECEDENCE["sign"]
        yield self.arguments("(", [(None, node)], ")") if level < least else self.node(node)

    def call(self, call: Call) -> Nested[None]:
        name = call.name if isinstance(call.function, Name) else None
        if operator := _operator(call):
            yield from self.operation(*operator, call.operands)
        elif name == "(" and len(call.arguments) == 1:
            yield from self.arguments("(", call.arguments, ")")
        elif name in ("[", "[[") and call.arguments:
            yield from self.operand(call.operands[0], _PRECEDENCE["$"])
            yield from self.arguments(name, call.arguments[1:], "]" * len(name))
        else:
            yield from self.operand(call.function, _PRECEDENCE["$"])
            yield from self.arguments("(", call.arguments, ")")

    def operation(self, name: str, level: int, operands: list[Node]) -> Nested[None]:
        *left, right = operands
        indented = False
        if left:
            yield from self.operand(left[0], level + (name == "^"))
            self.write(name if name in _UNSPACED else f" {name} ")
            indented = name not in _UNSPACED and level > 0 and self.wrap(False)
            level += name != "^"
        else:
            self.write(name)
        prefixed = isinstance(right, Call) and len(right.arguments) == 1
        yield from self.operand(right, 0 if prefixed else level)
        self.depth -= indented
