"""Operators. Python's own serve only where they give R's result on all data of the known types."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import FLAG, UNKNOWN, Cells, Code, Type, literal, need, python
from parity.porting.translate.functions import delayed, function
from parity.porting.translate.lab_syntax import PIPED
from parity.porting.translate.readers import elementwise
from parity.porting.translate.rule_table import Rule, invoke, rows, special
from parity.porting.translate.statements import condition
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import EMPTY, Call, Function, operands_of

_ARITHMETIC = {
    "+": (rlike.add, ast.Add),
    "-": (rlike.subtract, ast.Sub),
    "*": (rlike.multiply, ast.Mult),
    "/": (rlike.divide, ast.Div),
    "^": (rlike.power, ast.Pow),
    "%%": (rlike.modulo, None),
    "%/%": (rlike.floor_divide, None),
}
_LOGIC = {"&": (rlike.both, ast.BitAnd), "|": (rlike.either, ast.BitOr)}
_COMPARISONS = {
    "==": rlike.eq, "!=": rlike.ne, "<": rlike.lt, "<=": rlike.le, ">": rlike.gt, ">=": rlike.ge,
}  # fmt: skip


def _lined_up(x: Type, y: Type) -> bool:
    """Tell whether pandas pairs the elements as R does: by position, with nothing to recycle."""
    return "scalar" in (x.shape, y.shape) or (x.rows is not None and x.rows == y.rows)


def _result(x: Type, y: Type, cells: Cells) -> Type:
    if x.shape == y.shape == "scalar":
        return Type("scalar", cells) if cells == "number" else UNKNOWN
    longer = y if x.shape == "scalar" else x
    is_column = _lined_up(x, y) and longer.shape == "vector"
    return Type("vector", cells, longer.rows) if is_column else Type(None, cells)


def _as_double(number: Code, other: Code, operator: str) -> Code:
    """R's literals are doubles, and make doubles of integers, which NumPy's would stay."""
    matters = other.type.shape == "vector" or other.type.count or operator == "*"
    if type(number.constant) is not int or number.type.count or other.type.native or not matters:
        return number
    return python(repr(float(number.constant)), number.type)


def _as_integer(x: Code) -> Code:
    return python("np.int64(X)", X=x) if x.type.count and x.type.native else x


def _keeps_type(x: Code, y: Code, operator: str) -> bool:
    """Tell whether Python's operator gives a double where R's does, and R's cannot overflow."""
    if operator == "/":
        return True
    if x.type.native and y.type.native:
        return not (operator == "*" and x.type.count and y.type.count)
    if operator == "^":
        return not x.type.count
    if any(side.constant is not ... and not side.type.count for side in (x, y)):
        return True
    is_mixed = operator == "*" and x.type.native != y.type.native
    return not (is_mixed or any(side.type.count and not side.type.native for side in (x, y)))


@special(*_ARITHMETIC)
def arithmetic(t: Translator, call: Call) -> Code:
    if len(call.operands) == 1:
        return _signed(t.expression(call.operands[0]), call.name)
    x, y = map(t.expression, call.operands)
    function, operator = _ARITHMETIC[call.name]
    type = _result(x.type, y.type, "number")
    is_plain = x.type.cells == y.type.cells == "number" and _lined_up(x.type, y.type)
    native, are_counts = x.type.native and y.type.native, x.type.count and y.type.count
    if call.name == "/":
        is_plain &= not native or y.constant not in (0, ...)
    if call.name == "^":  # NumPy's other powers round otherwise than the C library's.
        is_plain &= y.constant == 2
    if operator is None or not is_plain or not _keeps_type(x, y, call.name):
        return invoke(function, *(map(_as_integer, (x, y)) if are_counts else (x, y)), gives=type)
    if call.name not in "/^":
        x, y = _as_double(x, y, call.name), _as_double(y, x, call.name)
    return Code(ast.BinOp(x.tree, operator(), y.tree), type.but(native=native))


def _signed(x: Code, sign: str) -> Code:
    if sign == "+":
        return x if x.type.cells == "number" else invoke(rlike.multiply, x, literal(1))
    if x.type.cells == "number":
        return python("-X", x.type, X=x)
    if isinstance(x.constant, list) and all(type(n) in (int, float) for n in x.constant):
        return Code(ast.List([literal(-number).tree for number in x.constant]))
    return invoke(rlike.negative, x, gives=elementwise("number")([x.type]))


@special(*_COMPARISONS)
def comparison(t: Translator, call: Call) -> Code:
    x, y = map(t.expression, call.operands)
    return invoke(_COMPARISONS[call.name], x, y, gives=_result(x.type, y.type, "logical"))


@special(*_LOGIC)
def logic(t: Translator, call: Call) -> Code:
    x, y = map(t.expression, call.operands)
    (function, operator), type = _LOGIC[call.name], _result(x.type, y.type, "logical")
    if x.type == y.type and x.type.cells == "logical" and x.type.rows is not None:
        return Code(ast.BinOp(x.tree, operator(), y.tree), type)
    return invoke(function, x, y, gives=type)


@special("!")
def negation(t: Translator, call: Call) -> Code:
    x = t.expression(call.operands[0])
    if x.type == FLAG:
        return python("not X", FLAG, X=x)
    if (x.type.shape, x.type.cells) == ("vector", "logical"):
        return python("~X", x.type, X=x)
    return invoke(rlike.negate, x, gives=elementwise("logical")([x.type]))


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


def _membership(types: list[Type]) -> Type:
    return Type("vector", "logical", types[0].rows) if types[0].rows else Type(None, "logical")


rows(Rule("%in% is.element", rlike.is_in, _membership), Rule("xor", rlike.xor))


special(PIPED)(lambda t, call: t.expression(call.operands[0]))


@special("%>%")
def piped_block(t: Translator, call: Call) -> Code:
    """The other steps of a pipe are plain calls by now."""
    value, step = call.operands
    need(not operands_of(step, "("), "a pipe into a computed function")
    return python("F(X)", X=t.expression(value), F=function(t, Function(((".", EMPTY),), step)))
