"""Arithmetic, comparisons and logic."""

import numpy as np
import pandas as pd

from parity.porting.translate.code import Code, Traits
from parity.porting.translate.forms import (
    array,
    as_list,
    by_position,
    condition,
    need,
    numbers,
    paired,
    series,
    single,
    text,
)
from parity.porting.translate.rule_registry import RULES, Dots, Rule, Vector, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid
from parity.rlang.syntax.expression import Node

_NUMERIC = ("logical", "integer", "double")


def _traits(*operands: Code) -> Traits:
    return Traits(matrix=any(operand.traits.matrix for operand in operands))


def arithmetic(symbol: str) -> Rule:
    def translate(t: Translator, e1: Code, e2: Code | None = None) -> Code:
        need(all(e.kind in _NUMERIC for e in (e1, e2) if e), "arithmetic on what is not a number")
        if e2 is None:
            return t.code(f"{symbol}{numbers(t, e1)}", e1.traits)
        a, b = paired(t, e1, e2)
        if a.kind == b.kind == "logical" or (a.kind == "logical" and a.has_missing):
            a = numbers(t, a)
        if b.kind == "logical" and b.has_missing:
            b = numbers(t, b)
        if symbol == "**" and a.kind == b.kind == "integer" and np.min(b.value) < 0:
            a = t.code(repr(float(a.value)) if a.is_literal else f"{a} * 1.0")
        return t.code(f"{a} {symbol} {b}", _traits(e1, e2))

    return translate


def _nullable(t: Translator, x: Code) -> Code:
    """With these types pandas, like R, answers NA to a comparison with a missing value."""
    if x.is_scalar or not (x.has_missing or t.draft.style == "careful") or is_grid(x.value):
        return x
    if x.kind == "logical" or (x.kind == "factor" and x.value.cat.ordered):
        return x
    return t.code(f"{series(t, x)}.astype({'Float64' if x.kind in _NUMERIC else 'string'!r})")


def _comparable(t: Translator, a: Code, b: Code, ordering: bool) -> tuple[Code, Code]:
    """R compares anything with text or a factor as text."""
    kinds = {a.kind, b.kind}
    if kinds <= set(_NUMERIC) or (is_grid(a.value) and b.is_scalar):
        return a, b
    need(not ordering or "factor" in kinds, "ordering text")
    if kinds == {"factor"} and a.value.cat.categories.equals(b.value.cat.categories):
        return a, b

    def as_text(x: Code, other: Code) -> Code:
        if x.kind == "factor" and other.is_scalar:
            return x
        return t.code(repr(text(t, x).value)) if x.is_literal and x.is_scalar else text(t, x)

    return as_text(a, b), as_text(b, a)


def _comparison(symbol: str) -> Rule:
    def translate(t: Translator, e1: Code, e2: Code) -> Code:
        need(not any(e.is_scalar and e.has_missing for e in (e1, e2)), "a comparison with NA")
        a, b = _comparable(t, e1, e2, symbol not in ("==", "!="))
        plain = f"{{}} {symbol} {{}}".format(*paired(t, a, b))
        faithful = f"{{}} {symbol} {{}}".format(*paired(t, _nullable(t, a), _nullable(t, b)))
        known_true = plain if symbol != "!=" and plain != faithful else None
        return t.code(faithful, Traits(matrix=is_grid(a.value)), known_true)

    return translate


def _truths(t: Translator, x: Code) -> Code:
    if x.kind == "logical":
        return x
    need(x.kind in _NUMERIC and not x.has_missing, "this value as TRUE or FALSE")
    return t.code(f"{array(t, x)} != 0")


def _logic(symbol: str, word: str) -> Rule:
    def translate(t: Translator, e1: Code, e2: Code) -> Code:
        a, b = _truths(t, e1), _truths(t, e2)
        if a.is_scalar and b.is_scalar:
            return t.code(f"{a} {word} {b}")
        form = f"{{}} {symbol} {{}}"
        simple = a.known_true or b.known_true
        known_true = form.format(*paired(t, condition(t, a), condition(t, b))) if simple else None
        return t.code(form.format(*paired(t, a, b)), _traits(a, b), known_true)

    return translate


for _r, _python in {"-": "-", "*": "*", "/": "/", "^": "**", "%%": "%", "%/%": "//"}.items():
    RULES[_r] = arithmetic(_python)
for _r in ("==", "!=", "<", ">", "<=", ">="):
    RULES[_r] = _comparison(_r)
RULES["&"], RULES["|"] = _logic("&", "and"), _logic("|", "or")


@rule("&&")
def both(t: Translator, x: Code, y: Code) -> str:
    return f"{single(t, x)} and {y}"


@rule("||")
def either(t: Translator, x: Code, y: Code) -> str:
    return f"{single(t, x)} or {y}"


@rule("!")
def negation(t: Translator, x: Code) -> Code:
    if x.is_scalar:
        return t.code(f"not {x}")
    if x.text.endswith(".isna()") and x.text.count(".isna()") == 1 and x.is_series:
        return t.prefer(x.text.removesuffix(".isna()") + ".notna()", f"~{x}")
    return t.code(f"~{array(t, _truths(t, x))}", x.traits)


@rule("(", "{", "I", "suppressWarnings", "suppressMessages", "return")
def unchanged(t: Translator, x: Code) -> Code:
    return x


@rule("if")
def choice(t: Translator, test: Code, yes: Code, no: Code) -> str:
    return f"{yes} if {single(t, test)} else {no}"


@rule("%in%")
def among(t: Translator, x: Vector, table: Vector) -> str:
    if {x.kind, table.kind} & {"text", "factor"}:
        x, table = (side if side.kind == "factor" else text(t, side) for side in (x, table))
    if x.is_scalar:
        return f"{x} in {as_list(t, table)}"
    choices = as_list(t, table) if table.is_scalar else table
    return f"{x}.isin({choices})" if x.is_series else f"np.isin({x}, {choices})"


@rule("is.na")
def is_na(t: Translator, x: Code) -> Code:
    labelled = isinstance(x.value, pd.Series | pd.DataFrame)
    return t.code(f"{x}.isna()" if labelled else f"pd.isna({x})", Traits(matrix=is_grid(x.value)))


@rule("is.null")
def is_null(t: Translator, x: Code) -> str:
    need(not isinstance(x.value, list), "is.null() of a list")
    return f"{x} is None"


@rule("ifelse")
def ifelse(t: Translator, test: Code, yes: Code, no: Code) -> Code:
    test = _truths(t, test)
    if test.is_scalar:
        return t.code(f"{single(t, yes)} if {test} else {single(t, no)}")
    need(not is_grid(test.value), "ifelse() of a table")
    faithful = f"rlike.ifelse({test}, {yes}, {no})"
    return (
        t.code(faithful)
        if test.has_missing
        else t.prefer(f"np.where({test}, {yes}, {no})", faithful)
    )


@rule("if_else")
def if_else(t: Translator, condition: Code, true: Code, false: Code) -> Code | str:
    need("factor" not in (true.kind, false.kind), "if_else() of factors")
    return ifelse(t, condition, true, false)


@rule("case_when")
def case_when(t: Translator, dots: Dots) -> str:
    cases, default = [], "np.nan"
    for name, node in dots:
        sides: list[Node] = getattr(node, "operands", [])
        if name == ".default":
            default = t.expression(node).text
            continue
        need(name is None and getattr(node, "name", "") == "~", "this case")
        test, value = map(t.expression, sides)
        if test.text == "True":
            default = value.text
        else:
            mask = by_position(t, condition(t, test), t.current_table.value.index)
            cases.append(f"({mask}, {value})")
    start = f"pd.Series({default}, {t.current_table}.index, dtype=object)"
    return f"{start}.case_when([{', '.join(cases)}]).infer_objects()"


@rule("between")
def between(t: Translator, x: Vector, left: Code, right: Code) -> str:
    return f"{series(t, _nullable(t, x))}.between({left}, {right})"
