"""``sapply`` and its kin, as comprehensions."""

from typing import Any

import numpy as np
import pandas as pd

from parity.porting.translate.code import Action, Code, Untranslatable
from parity.porting.translate.forms import count, need
from parity.porting.translate.functions import definition
from parity.porting.translate.lab_syntax import assigned_in, word
from parity.porting.translate.rule_registry import Dots, rule
from parity.porting.translate.statements import iterated
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_scalar
from parity.rlang.syntax.expression import Call, Function, Name, Node, operands_of, walk


def _applied(t: Translator, function: Node, dots: Dots, item: Any) -> tuple[str, Code]:
    """Return a variable's name, and the code of the function applied to it."""
    if not isinstance(function, Function):
        need(word(function), "a function that is computed")
        name = t.names.spare("x", "item")
        with t.binding(name, item):
            arguments = ((None, Name(t.names.r_name(name))), *dots)
            return name, t.expression(Call(Name(word(function) or ""), arguments))
    need(len(function.parameters) == 1 and not dots, "a function of several arguments here")
    parameter = function.parameters[0][0]
    with t.binding(name := t.names[parameter], item) as variable:
        if len(operands_of(function.body, "{")) <= 1 and not assigned_in(function.body):
            return name, t.expression(function.body)
        return name, t.code(f"{_defined(t, function, {parameter: variable})}({name})")


def _defined(t: Translator, function: Function, given: dict[str, Code]) -> str:
    """Define a function of several statements before the statement that applies it."""
    need(set(t.within) <= {"loop", "block", "branch"}, "a function inside a function")
    name = t.names.spare(f"step{len(t.draft.prelude) or ''}")
    python = definition(t, name, function, given)
    t.draft.prelude.append(python)
    t.run([python])
    return name


def _by_column(t: Translator, X: Code, FUN: Node, dots: Dots) -> tuple[str, list[Code]]:
    """One translation must serve all columns, so it may take no shortcut that some forbid."""
    style = t.draft.style
    try:
        for t.draft.style in (style, "careful"):
            found = [_applied(t, FUN, dots, column) for _, column in X.value.items()]
            if len({code.text for _, code in found}) == 1:
                return found[0][0], [code for _, code in found]
    finally:
        t.draft.style = style
    raise Untranslatable("no one rule for all these columns")


@rule("lapply")
def lapply(t: Translator, X: Node, FUN: Node, dots: Dots) -> str:
    table = t.expression(X)
    if table.is_frame and not table.traits.matrix:
        name, codes = _by_column(t, table, FUN, dots)
        key = t.names.spare("name", "key")
        return f"{{{key}: {codes[0]} for {key}, {name} in {table}.items()}}"
    items, first = iterated(t, X)
    name, code = _applied(t, FUN, dots, first)
    if isinstance(table.value, dict):
        key = t.names.spare("name", "key")
        return f"{{{key}: {code} for {key}, {name} in {table}.items()}}"
    return f"[{code} for {name} in {items}]"


@rule("sapply")
def sapply(t: Translator, X: Node, FUN: Node, dots: Dots) -> Action | str:
    if word(FUN) in ("class", "typeof", "mode") and t.expression(X).is_frame:
        t.draft.outputs.add("overview")
        return Action([f"print({t.expression(X)}.dtypes)"])
    results, over = t.code(lapply(t, X, FUN, dots)), t.expression(X)
    values = results.value.values() if isinstance(results.value, dict) else results.value
    need(all(map(is_scalar, values)), "sapply() that gives a matrix or a list")
    if isinstance(results.value, dict):
        return f"pd.Series({results})"
    return f"pd.Series({results}, {over})" if over.kind == "text" else f"np.array({results})"


@rule("apply")
def apply(t: Translator, X: Code, MARGIN: Node, FUN: Node, dots: Dots) -> str:
    # R first turns a table of mixed types into text, which only is.na() does not notice.
    body = list(walk(FUN.body)) if isinstance(FUN, Function) else []
    uses = sum(node == Name(FUN.parameters[0][0]) for node in body if isinstance(FUN, Function))
    only_gaps = 0 < uses == sum(bool(operands_of(node, "is.na")) for node in body)
    need(only_gaps or X.kind in ("logical", "integer", "double"), "apply() on mixed types")
    need(t.constant(MARGIN) in (1, 2), "this apply()")
    axis = 2 - int(t.constant(MARGIN))
    table = X if X.is_frame else t.code(f"pd.DataFrame({X})")
    name, code = _applied(t, FUN, dots, table.value.iloc[0] if axis else table.value.iloc[:, 0])
    need(code.is_scalar, "apply() that gives a matrix")
    return f"{table}.apply(lambda {name}: {code}, axis={axis})"


@rule("replicate")
def replicate(t: Translator, n: Code, expr: Node) -> str:
    if operands_of(expr, "{")[1:]:
        value = t.code(f"{_defined(t, Function((), expr), {})}()")
    else:
        value = t.expression(expr)
    need(np.ndim(value.value) == 0, "replicate() that gives a matrix or a list")
    return f"np.array([{value} for {t.names.spare('_')} in range({count(t, n)})])"


@rule("do.call")
def do_call(t: Translator, what: Node, args: Code) -> str:
    frames = isinstance(args.value, list) and all(isinstance(a, pd.DataFrame) for a in args.value)
    need(word(what) == "rbind" and frames, "this do.call()")
    return f"rlike.rbind(*{args})"
