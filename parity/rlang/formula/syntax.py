"""The tree of a parsed expression, its text as R writes it, and errors that point into it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from parity.base.errors import FormulaError
from parity.rlang.decimals import read_double
from parity.rlang.names import quote_name, quoted
from parity.rlang.numbers import format_number

_UNSPACED = ("/", "^", ":", "%%", "%/%")
_CONTEXT = 40


@dataclass(frozen=True, eq=False, slots=True)
class Span:
    """A stretch of a formula's text."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def pointed(self, message: str) -> str:
        """Return the message above the formula, with carets under this stretch."""
        end = min(self.end, self.start + _CONTEXT)
        left, right = max(self.start - _CONTEXT, 0), end + _CONTEXT
        lead = "... " * (left > 0)
        line = lead + self.source[left:right] + " ..." * (right < len(self.source))
        line = "".join(character if character.isprintable() else " " for character in line)
        carets = " " * (len(lead) + self.start - left) + "^" * max(end - self.start, 1)
        return f"{message}\n  {line}\n  {carets}"

    def error(self, message: str) -> FormulaError:
        return FormulaError(self.pointed(message))


@dataclass(frozen=True, eq=False, slots=True)
class Name:
    span: Span
    name: str


@dataclass(frozen=True, eq=False, slots=True)
class Constant:
    """A number, text, TRUE or FALSE. `value` is None for NA."""

    span: Span
    type: Literal["logical", "integer", "double", "character"]
    value: float | str | None


@dataclass(frozen=True, eq=False, slots=True)
class Call:
    """A function's call. Parentheses are a call of ``(``."""

    span: Span
    function: str
    names: tuple[str | None, ...]
    operands: tuple["Node", ...]


@dataclass(frozen=True, eq=False, slots=True)
class Prefix:
    span: Span
    operator: str
    operands: tuple["Node"]


@dataclass(frozen=True, eq=False, slots=True)
class Chain:
    """Operators of one precedence, applied from the left. A sum of 10,000 terms stays flat."""

    span: Span
    operators: tuple[str, ...]
    operands: tuple["Node", ...]


Node = Name | Constant | Call | Prefix | Chain


def walk(node: Node) -> Iterator[tuple[Node, int]]:
    """Yield every node, in the order of the text, with its depth."""
    pending = [(node, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if not isinstance(node, Name | Constant):
            pending.extend((operand, depth + 1) for operand in reversed(node.operands))


def deparse(node: Node, exact: bool = False) -> str:
    """Return the text of R's term label, or with `exact` a text that loses no digit and no type."""
    if isinstance(node, Name):
        return quote_name(node.name)
    if isinstance(node, Constant):
        return _exact_constant(node) if exact else _constant(node)
    parts = [deparse(operand, exact) for operand in node.operands]
    if isinstance(node, Prefix):
        return node.operator + parts[0]
    if isinstance(node, Chain):
        joints = [joint if joint in _UNSPACED else f" {joint} " for joint in node.operators]
        return "".join(joint + part for joint, part in zip(["", *joints], parts, strict=True))
    arguments = ", ".join(
        f"{quote_name(name)} = {part}" if name else part
        for name, part in zip(node.names, parts, strict=True)
    )
    return f"{node.function.removesuffix('(')}({arguments})"


def _constant(node: Constant) -> str:
    if node.value is None:
        return "NA"
    if isinstance(node.value, str):
        return quoted(node.value)
    if node.type == "logical":
        return "TRUE" if node.value else "FALSE"
    return str(int(node.value)) if node.type == "integer" else format_number(node.value, 15)


def _exact_constant(node: Constant) -> str:
    label = _constant(node)
    if node.value is None or node.type == "integer":
        return node.span.text
    if node.type == "double" and math.isfinite(float(node.value)):
        return label if read_double(label) == node.value else node.span.text
    return label
