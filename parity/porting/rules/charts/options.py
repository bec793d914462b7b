"""A chart's options. One that only changes its looks may be dropped, and a comment names it."""

from collections.abc import Container, Iterable

from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Argument, Call, Constant, Node, operands_of


def worded(node: Node) -> Node:
    """Return a title in R's notation for mathematics as plain text."""
    inner = operands_of(node, "expression")
    return Constant("character", deparse(inner[0])) if len(inner) == 1 else node


def without(t: Translator, call: Call, names: Container[str]) -> Call:
    """Return the call without these options."""
    return Call(call.function, tuple(kept(t, call.arguments, names)))


def kept(t: Translator, arguments: Iterable[Argument], dropped: Container[str]) -> list[Argument]:
    result = []
    for name, node in arguments:
        if name and name in dropped:
            t.leave_out(f"{name}=")
        else:
            result.append((name, node))
    return result
