"""ggplot2's ``aes``, and the variables of facets: code that sees the chart's table."""

import ast
import re

from parity.porting.rlike.charts.grammar import AESTHETICS
from parity.porting.translate.code import TABLE, Code, Type, literal, need, python
from parity.porting.translate.readers import over_columns
from parity.porting.translate.rule_table import invoke, matched, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of, walk
from parity.rlang.syntax.parser import parse_expression

_SPELLINGS = {
    "colour": "color", "col": "color", "pch": "shape", "lty": "linetype", "lwd": "linewidth",
    "cex": "size", "colours": "colors", "outlier.colour": "outlier.color", "transform": "trans",
    "fun.y": "fun", "fun.ymin": "fun.min", "fun.ymax": "fun.max",
}  # fmt: skip
_STAGED = re.compile(r"\.\.([a-zA-Z._]+)\.\.")
_COMPUTED = ("count", "density", "prop", "ncount", "ndensity", "scaled", "x", "y", "PANEL")


def spelled(name: str) -> str:
    return _SPELLINGS.get(name, name)


def gg(name: str) -> Code:
    return Code(ast.Attribute(ast.Name("gg"), name))


def _unstaged(node: Node) -> Node:
    """Write ``..count..`` and ``after_stat(count)`` as ``count``."""
    if isinstance(node, Name) and (found := _STAGED.fullmatch(node.name)):
        return Name("color" if found[1] == "colour" else found[1])
    if inner := operands_of(node, "after_stat", "stat"):
        return _unstaged(inner[0])
    if isinstance(node, Call):
        return Call(node.function, tuple((name, _unstaged(x)) for name, x in node.arguments))
    return node


def _is_staged(node: Node) -> bool:
    return any(
        _STAGED.fullmatch(part.name)
        if isinstance(part, Name)
        else operands_of(part, "after_stat", "stat")
        for part in walk(node)
    )


def _column(function: Code) -> Code | None:
    """Return the name of the column, if that is all that a function of a table takes."""
    assert isinstance(function.tree, ast.Lambda)
    body, table = function.tree.body, function.tree.args.args[0].arg
    is_column = isinstance(body, ast.Subscript) and getattr(body.value, "id", "") == table
    return Code(body.slice) if is_column else None  # type: ignore[attr-defined]


def _is_of_tables(t: Translator, node: Node) -> bool:
    """Tell whether code names no column but by ``table$column``."""
    if parts := operands_of(node, "$"):
        return t.type_of(parts[0]).shape == "table"
    if isinstance(node, Call):
        return all(_is_of_tables(t, part) for part in node.operands)
    return isinstance(node, Constant)


def aesthetic(t: Translator, node: Node) -> Code:
    while inner := operands_of(node, "("):
        node = inner[0]
    if isinstance(node, Constant):
        return literal(None) if node.type == "NULL" else invoke(gg("constant"), t.expression(node))
    if (parts := operands_of(node, "[[")) and parts[0] == Name(".data"):
        return t.expression(parts[1])
    if _is_staged(node):
        node = _unstaged(node)
        if isinstance(node, Name):
            return invoke(gg("after_stat"), literal(node.name))
        table = Type("table", columns=dict.fromkeys(_COMPUTED))
        return invoke(gg("after_stat"), literal(deparse(node)), over_columns(t, node, table))
    if _is_of_tables(t, node):
        function = over_columns(t, node, TABLE.but(closed=True))
        return invoke(gg("computed"), literal(deparse(node)), function)
    if isinstance(node, Call) and node.name in ("factor", "as.factor") and len(node.arguments) == 1:
        name = _column(over_columns(t, node.operands[0], TABLE))
        if name is not None:
            return invoke(gg("factor"), name)
    function = over_columns(t, node, TABLE)
    return _column(function) or invoke(gg("computed"), literal(deparse(node)), function)


def mapping(t: Translator, given: dict[str, Node]) -> Code:
    pairs = []
    for name, node in given.items():
        if spelled(name) in AESTHETICS:
            pairs.append((spelled(name), aesthetic(t, node)))
        else:
            t.leave_out(f"the aesthetic {name}")
    return invoke(gg("aes"), dots=pairs, gives=Type(kind="ggplot part"))


@special("aes", "aes_string")
def aes(t: Translator, call: Call) -> Code:
    given, dots = matched(call, "x", "y", "...")
    need(all(name for name, _ in dots), "aes() with a third unnamed argument")
    given = dict(sorted(given.items())) | {name: node for name, node in dots if name}
    if call.name == "aes_string":
        given = {
            name: parse_expression(node.value)
            if isinstance(node, Constant) and node.type == "character"
            else Call(Name("[["), ((None, Name(".data")), (None, node)))
            for name, node in given.items()
        }
    return mapping(t, given)


def facet_variables(t: Translator, node: Node) -> Code:
    """Return the list for a side of a formula, for ``vars()``, or for names as text."""

    def terms(part: Node) -> list[Node]:
        inner = operands_of(part, "+", "*", "~", "vars", "c")
        return [term for each in inner for term in terms(each)] if inner else [part]

    named = [Name(x.value) if isinstance(x, Constant) and x.value else x for x in terms(node)]
    codes = [aesthetic(t, x) for x in named if x != Name(".") and not isinstance(x, Constant)]
    return python("X", X=ast.List([code.tree for code in codes]))
