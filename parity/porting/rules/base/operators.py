"""Operators, each as a function of the runtime."""

import ast
from collections.abc import Callable
from typing import Any

from parity.porting import rlike
from parity.porting.translate.code import FLAG, Cells, Code, Type, literal, need, python
from parity.porting.translate.functions import delayed, function
from parity.porting.translate.lab_syntax import PIPED
from parity.porting.translate.readers import elementwise
from parity.porting.translate.rule_table import Rule, invoke, rows, special
from parity.porting.translate.statements import condition
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import EMPTY, Call, Function, operands_of

_OPERATORS: dict[str, tuple[Callable[..., Any], Cells]] = {
    "+": (rlike.add, "number"), "-": (rlike.subtract, "number"), "*": (rlike.multiply, "number"),
    "/": (rlike.divide, "number"), "^": (rlike.power, "number"), "%%": (rlike.modulo, "number"),
    "%/%": (rlike.floor_divide, "number"), "&": (rlike.both, "logical"),
    "|": (rlike.either, "logical"), "==": (rlike.eq, "logical"), "!=": (rlike.ne, "logical"),
    "<": (rlike.lt, "logical"), "<=": (rlike.le, "logical"), ">": (rlike.gt, "logical"),
    ">=": (rlike.ge, "logical"),
}  # fmt: skip


@special(*_OPERATORS)
def operator(t: Translator, call: Call) -> Code:
    if len(call.operands) == 1:
        return _signed(t.expression(call.operands[0]), call.name)
    (function, cells), (x, y) = _OPERATORS[call.name], map(t.expression, call.operands)
    types = [y.type, x.type] if x.type.shape == "scalar" else [x.type, y.type]
    return invoke(function, x, y, gives=elementwise(cells)(types))


def _signed(x: Code, sign: str) -> Code:
    if sign == "+":
        return x if x.type.cells == "number" else invoke(rlike.multiply, x, literal(1))
    if isinstance(x.tree, ast.Constant) and x.type.cells == "number":
        return python("-X", x.type, X=x)
    if isinstance(x.constant, list) and all(type(n) in (int, float) for n in x.constant):
        return Code(ast.List([literal(-number).tree for number in x.constant]))
    return invoke(rlike.negative, x, gives=elementwise("number")([x.type]))


@special("!")
def negation(t: Translator, call: Call) -> Code:
    x = t.expression(call.operands[0])
    return invoke(
        rlike.negate, x, gives=FLAG if x.type == FLAG else elementwise("logical")([x.type])
    )


@special("&&", "||")
def scalar_logic(t: Translator, call: Call) -> Code:
    function = rlike.scalar_and if call.name == "&&" else rlike.scalar_or
    return invoke(function, t.expression(call.operands[0]), delayed(t, call.operands[1]))


@special("(", "{", "suppressWarnings", "suppressMessages", "invisible")
def transparent(t: Translator, call: Call) -> Code:
    need(len(call.operands) == 1, f"{call.name} with several parts inside an expression")
    code = t.expression(call.operands[0])
    return Code(code.tree, code.type, call.name != "invisible")


@special("if")
def choice(t: Translator, call: Call) -> Code:
    test = condition(t, call.operands[0])
    with t.collecting(None):
        yes, no = [*map(t.expression, call.operands[1:]), literal(None)][:2]
    return python("A if T else B", yes.type | no.type, A=yes, T=test, B=no)


rows(Rule("%in% is.element", rlike.is_in, Type(None, "logical")), Rule("xor", rlike.xor))


special(PIPED)(lambda t, call: t.expression(call.operands[0]))


@special("%>%")
def piped_block(t: Translator, call: Call) -> Code:
    """The other steps of a pipe are plain calls by now."""
    value, step = call.operands
    need(not operands_of(step, "("), "a pipe into a computed function")
    return python("F(X)", X=t.expression(value), F=function(t, Function(((".", EMPTY),), step)))
