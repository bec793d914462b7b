"""The tree of an R expression, whether our parser read it or R's did."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parity.base.errors import FormulaError
from parity.rlang.values.robject import RObject

_CONTEXT = 40


@dataclass(frozen=True, eq=False, slots=True)
class Span:
    """A stretch of the text that a node was read from. It is empty for a node from R."""

    source: str = ""
    start: int = 0
    end: int = 0

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def pointed(self, message: str) -> str:
        """Return the message above the formula, with carets under this stretch."""
        end = min(self.end, self.start + _CONTEXT)
        left, right = max(self.start - _CONTEXT, 0), end + _CONTEXT
        lead, tail = "... " if left else "", " ..." if right < len(self.source) else ""
        line = lead + self.source[left:right] + tail
        line = "".join(character if character.isprintable() else " " for character in line)
        carets = " " * (len(lead) + self.start - left) + "^" * max(end - self.start, 1)
        return f"{message}\n  {line}\n  {carets}"

    def error(self, message: str) -> FormulaError:
        return FormulaError(self.pointed(message))


@dataclass(frozen=True, slots=True)
class _Placed:
    span: Span = field(default=Span(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Name(_Placed):
    name: str


@dataclass(frozen=True, slots=True)
class Constant(_Placed):
    """One number, text or truth value, or NULL, with R's `typeof`. NA has the value None."""

    type: str
    value: Any


@dataclass(frozen=True, slots=True)
class Embedded(_Placed):
    """Any other value, which only ``do.call`` and its kin put into a call."""

    value: RObject


@dataclass(frozen=True, slots=True)
class Call(_Placed):
    """A call. As in R, so are operators, brackets and parentheses."""

    function: Node
    arguments: tuple[Argument, ...]

    @property
    def name(self) -> str:
        """The function's name without its package; empty if the function is computed."""
        head = (operands_of(self.function, "::", ":::") or [self.function])[-1]
        return head.name if isinstance(head, Name) else ""

    @property
    def operands(self) -> list[Node]:
        return [node for _, node in self.arguments]


@dataclass(frozen=True, slots=True)
class Function(_Placed):
    parameters: tuple[tuple[str, Node], ...]
    body: Node


Node = Name | Constant | Embedded | Call | Function
Argument = tuple[str | None, Node]

#: An argument that is left out, as in ``d[i, ]``.
EMPTY = Name("")


def call(function: str, *operands: Node) -> Call:
    """Return a call with unnamed arguments, which spans them all."""
    span = operands[0].span.to(operands[-1].span) if operands else Span()
    return Call(Name(function), tuple((None, node) for node in operands), span=span)


def operands_of(node: Node | None, *functions: str) -> list[Node]:
    """Return the arguments if the node calls one of these functions, and else nothing."""
    return node.operands if isinstance(node, Call) and node.name in functions else []


def chain(node: Node, *operators: str) -> tuple[Node, list[Call]]:
    """Return the first operand of ``a + b - c``, and its operations in the order of the text.

    A sum of 10,000 terms is nested as deep, which recursion could not follow.
    """
    operations = []
    while isinstance(node, Call) and len(operands := operands_of(node, *operators)) == 2:
        operations.append(node)
        node = operands[0]
    return node, operations[::-1]


def walk(node: Node, into_functions: bool = True) -> Iterator[Node]:
    """Yield the node and all within it, in the order of the text, but no name that is called."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Call):
            pending += reversed(node.operands if node.name else [node.function, *node.operands])
        elif isinstance(node, Function) and into_functions:
            pending += [node.body, *(default for _, default in node.parameters)]
