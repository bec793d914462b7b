"""A model's formula as text, and a table that has all of its variables."""

from parity.porting import rlike
from parity.porting.translate.code import TABLE, Code, literal, need
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import invoke
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, call, operands_of, walk


def terms_of(side: Node) -> list[Node]:
    """Return the terms of a sum."""
    parts = operands_of(side, "+", "(")
    return [term for part in parts for term in terms_of(part)] if parts else [side]


def without_table(node: Node, data: Node | None) -> Node:
    """Write ``d$y`` as ``y``, if ``d`` is the data."""
    if (parts := operands_of(node, "$")) and parts[0] == data:
        return Name(word(parts[1]) or "")
    if isinstance(node, Call):
        return Call(node.function, tuple((k, without_table(v, data)) for k, v in node.arguments))
    return node


def _named(node: Node, taken: dict[str, Node]) -> Node:
    """Replace each subscripted value by a name, and keep in `taken` what it stands for."""
    if operands_of(node, "$", "[", "[["):
        taken[deparse(node)] = node
        return Name(deparse(node))
    if isinstance(node, Call):
        return Call(node.function, tuple((k, _named(v, taken)) for k, v in node.arguments))
    return node


def model_inputs(t: Translator, formula: Node, data: Node | None) -> tuple[Code, Code]:
    """Return the formula and the table for a function of parity, which looks only in the table."""
    table = literal(None) if data is None else t.expression(data)
    if len(sides := operands_of(formula, "~")) != 2:
        need(data is not None, "a computed formula without data")
        return t.expression(formula), table
    # R names a variable such as d$x by its text, and so does the table that is built here.
    taken: dict[str, Node] = {}
    response, right = _named(without_table(sides[0], data), taken), _named(sides[1], taken)
    used = [
        part.name for side in (response, right) for part in walk(side) if isinstance(part, Name)
    ]
    need("." not in used or not taken.keys() & {word(x) for x in walk(right)}, "$ beside a dot")
    outer = {
        name: t.expression(taken.get(name, Name(name)))
        for name in used
        if name not in table.type.columns and (name in taken or t.is_variable(name))
    }
    if outer:
        table = invoke(rlike.with_variables, table, dots=outer.items(), gives=TABLE)
    return literal(deparse(call("~", response, right))), table
