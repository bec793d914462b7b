"""R's syntax tree as data, with its pipes written as the calls that they stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parity.rlang.deparse import deparse
from parity.rlang.robject import RObject, symbol


@dataclass(frozen=True)
class Name:
    id: str


@dataclass(frozen=True)
class Constant:
    #: A bool, a number or a text; None for NULL, and NaN for any NA.
    value: Any
    source: RObject = field(compare=False)


@dataclass(frozen=True)
class Call:
    function: Node
    arguments: tuple[Argument, ...]

    @property
    def name(self) -> str:
        """The function's name without its package; empty if the function is computed."""
        head = self.function
        if isinstance(head, Call) and head.name in ("::", ":::"):
            head = head.operands[1]
        return head.id if isinstance(head, Name) else ""

    @property
    def operands(self) -> list[Node]:
        return [node for _, node in self.arguments]


@dataclass(frozen=True)
class Function:
    parameters: tuple[tuple[str, Node], ...]
    body: Node
    source: RObject = field(compare=False)


Node = Name | Constant | Call | Function
Argument = tuple[str | None, Node]

#: An argument that is left out, as in ``d[i, ]``.
EMPTY = Name("")
_DOT = Name(".")


def call(function: str, *operands: Node) -> Call:
    return Call(Name(function), tuple((None, node) for node in operands))


def operands_of(node: Node | None, *functions: str) -> list[Node]:
    """Return the arguments if the node calls one of these functions, and else nothing."""
    return node.operands if isinstance(node, Call) and node.name in functions else []


def bare(node: Node) -> Node:
    """Return the node without the parentheses around it."""
    while inside := operands_of(node, "("):
        node = inside[0]
    return node


def word(node: Node | None) -> str | None:
    """Return the text of a name or of a string, which R takes alike in many places."""
    if isinstance(node, Name):
        return node.id
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def read_syntax(code: RObject) -> Node:
    """Return the tree of what R's parser gave."""
    if code.type == "symbol":
        return Name(code.data)
    if code.type == "NULL":
        return Constant(None, code)
    if code.type != "language":
        value = code.data[0] if code.type == "character" else code.data[0].item()
        value = bool(value) if code.type == "logical" else value
        return Constant(float("nan") if code.is_na()[0] else value, code)
    (_, head), *rest = code.data
    if head.type == "symbol" and head.data == "function":
        parameters = tuple((name or "", read_syntax(given)) for name, given in rest[0][1].items())
        return Function(parameters, read_syntax(rest[1][1]), code)
    node = Call(read_syntax(head), tuple((name or None, read_syntax(part)) for name, part in rest))
    if node.name == "%>%":
        return _piped(*node.operands)
    if node.name == "%<>%":
        return call("<-", node.operands[0], _piped(*node.operands))
    return Call(Name("<-"), node.arguments) if node.name == "=" else node


def _piped(value: Node, step: Node) -> Node:
    if not isinstance(step, Call) or step.name == "::":
        return Call(step, ((None, value),))
    if step.name in ("{", "("):
        return call("%>%", value, step)
    if _DOT not in step.operands:
        return Call(step.function, ((None, value), *step.arguments))
    return Call(step.function, tuple((k, value if v == _DOT else v) for k, v in step.arguments))


def r_text(node: Node) -> str:
    """Return the code as R's ``deparse`` writes it, on one line."""
    return deparse(_r_object(node))


def _r_object(node: Node) -> RObject:
    if isinstance(node, Name):
        return symbol(node.id)
    if isinstance(node, Call):
        parts = [(None, node.function), *node.arguments]
        return RObject("language", [(name, _r_object(part)) for name, part in parts])
    return node.source


def walk(node: Node, into_functions: bool = True) -> Iterator[Node]:
    """Yield the node and all within it."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Call):
            pending += reversed([node.function, *node.operands])
        elif isinstance(node, Function) and into_functions:
            pending += [node.body, *(default for _, default in node.parameters)]


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(part.id for part in walk(node) if isinstance(part, Name)))


def called_in(node: Node) -> set[str]:
    return {part.name for part in walk(node) if isinstance(part, Call)}


def root_name(target: Node) -> str | None:
    """Return the variable that an assignment to ``levels(d$x)[1]`` or the like changes."""
    while isinstance(target, Call) and target.operands:
        target = target.operands[0]
    return word(target)


def assigned_in(node: Node) -> list[str]:
    """Return the variables that the code assigns to, outside the functions that it defines."""
    names = []
    for part in walk(node, into_functions=False):
        targets = operands_of(part, "<-", "<<-", "for")[:1] or operands_of(part, "data")
        names += [name for target in targets if (name := root_name(target))]
    return list(dict.fromkeys(names))
