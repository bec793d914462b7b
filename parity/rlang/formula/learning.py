"""Write into an expression what it takes from its rows, so that each new row stands alone.

R does this for ``scale`` and ``poly``, when they are the whole term, and calls the result
``predvars``. Here it also holds inside other calls, and for breaks, factor codes and date formats.
The result is still R.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from parity.rlang.formula.calls import WITH_SETTINGS
from parity.rlang.formula.evaluate import column_name, reads_columns, unwrapped, value_of
from parity.rlang.formula.term_functions import arguments_of
from parity.rlang.syntax.expression import (
    Call,
    Constant,
    Name,
    Node,
    call,
    chain,
    operands_of,
    walk,
)
from parity.rlang.syntax.parser import INFIX
from parity.rlang.values.vectors import Vec

_FACTORS = ("factor", "ordered", "as.factor", "as.ordered")
#: What sees a factor's codes or the order of its levels, and not just its labels.
_ON_CODES = (
    "as.numeric", "as.double", "as.integer", "between", "ifelse", "cbind", "<", ">", "<=", ">=",
)  # fmt: skip
_NO_TABLE = pd.DataFrame()
_TRUE, _FALSE = Constant("logical", True), Constant("logical", False)


def learned(node: Node, data: pd.DataFrame) -> Node:
    """Return an expression that gives these rows the same values, and any row its own."""
    if name := column_name(node):
        return name
    value_of(node, data)  # For its errors, which point into the formula.
    return _learned(node, data)


def _learned(node: Node, data: pd.DataFrame) -> Node:
    if name := column_name(node):
        return name
    if not isinstance(node, Call):
        return node
    first, operations = chain(node, *INFIX)
    if operations:
        result = _learned(first, data)
        for operation in operations:
            result = _operation(operation, result, data)
        return result
    node = replace(node, arguments=tuple((k, _learned(v, data)) for k, v in node.arguments))
    if node.name in WITH_SETTINGS:
        return _with_settings(node, data)
    if node.name == "relevel":
        return _pinned(node, data)
    if node.name in _ON_CODES:
        node = replace(node, arguments=tuple((k, _pinned(v, data)) for k, v in node.arguments))
    # Which branches the rows take decides the type of an ifelse.
    if node.name == "ifelse" and (kind := _kind(value_of(node, data))) != "logical":
        given = arguments_of(node)
        for branch in ("yes", "no"):
            value = value_of(given[branch], data)
            if _kind(value) != kind and not value.missing.all():
                if kind == "character":
                    return call("as.character", node)
                if value.type == "logical":
                    return call("as.numeric", node)
    return node


def _kind(value: Vec) -> str:
    return "double" if value.is_number else value.type


def _operation(operation: Call, left: Node, data: pd.DataFrame) -> Node:
    right = _learned(operation.operands[1], data)
    if operation.name == "%in%":
        right = _setting(right, data)
    elif operation.name in _ON_CODES:
        left, right = _pinned(left, data), _pinned(right, data)
    elif operation.name in ("==", "!=") and all(
        value_of(side, data).type == "factor" for side in (left, right)
    ):
        left, right = call("as.character", left), call("as.character", right)
    return replace(operation, arguments=((None, left), (None, right)))


def _with_settings(node: Call, data: pd.DataFrame) -> Node:
    given = arguments_of(node)
    x = given.pop("x")
    settings = {name: _setting(part, data) for name, part in given.items()}
    values = {name: value_of(part, data) for name, part in settings.items()}
    rows = value_of(x, data)
    if node.name == "cut" and len(values["breaks"]) == 1:
        from parity.rlang.runtime.base.cut import even_edges

        # The outer intervals are open, since new rows may pass the old extremes.
        edges = even_edges(rows.data, values["breaks"].to("double").data[0])
        settings["breaks"] = _numbers([-math.inf, *edges[1:-1], math.inf])
        settings.setdefault("labels", _texts(value_of(node, data).levels))
        settings["include.lowest"] = _TRUE
    elif node.name == "scale":
        from parity.rlang.runtime.base.scale import scaling_of

        for name, constant in zip(("center", "scale"), scaling_of(rows, **values), strict=True):
            settings[name] = _FALSE if constant is None else _numbers(constant)
    elif node.name == "poly" and _learns(_call("poly", x, **settings)):
        from parity.rlang.runtime.stats.poly import degree_of, orthogonal

        _, (alpha, norm2) = orthogonal(rows.data, degree_of(values.get("degree", 1)))
        settings["coefs"] = _call("list", alpha=_numbers(alpha), norm2=_numbers(norm2))
    elif node.name == "as.Date" and rows.is_text:
        from parity.rlang.runtime.base.dates import format_of

        settings.setdefault("format", _texts([format_of(rows)]))
    elif node.name in _FACTORS and "labels" in given and "levels" not in given:
        if node.name == "ordered" or rows.ordered:
            settings.setdefault("ordered", _TRUE)
        return _call("factor", x, **_levels(value_of(call("factor", x), data)), **settings)
    return _call(node.name, x, **settings)


def _pinned(node: Node, data: pd.DataFrame) -> Node:
    """Return a factor with its levels written out, and anything else as it is."""
    if isinstance(node, Constant) or _has_levels(node):
        return node
    value = value_of(node, data)
    if value.type != "factor":
        return node
    while isinstance(node, Call) and node.name in (*_FACTORS, "relevel"):
        if "labels" in arguments_of(node):
            break
        node = arguments_of(node)["x"]
        if _has_levels(node):
            break
    ordered = _TRUE if value.ordered else _FALSE
    return _call("factor", node, **_levels(value), ordered=ordered)


def _has_levels(node: Node) -> bool:
    return isinstance(node, Call) and (
        node.name == "cut" or (node.name in _FACTORS and "levels" in arguments_of(node))
    )


def _levels(factor: Vec) -> dict[str, Node]:
    levels = _texts(factor.levels or [None])
    return {"levels": levels, "nmax": _numbers([len(factor.levels)])}


def _setting(node: Node, data: pd.DataFrame) -> Node:
    """Return an argument that holds for all rows, as constants if it reads a column."""
    if not reads_columns(node, data):
        return node
    value = value_of(node, data)
    if value.is_text:
        return _texts(dict.fromkeys(value.texts()))
    return _numbers(dict.fromkeys(value.data.tolist()))


def _call(function: str, *operands: Node, **named: Node) -> Call:
    return Call(Name(function), (*((None, node) for node in operands), *named.items()))


def _vector(constants: list[Node]) -> Node:
    return constants[0] if len(constants) == 1 else call("c", *constants)


def _numbers(values: Iterable[float]) -> Node:
    return _vector([Constant("double", None if math.isnan(x) else float(x)) for x in values])


def _texts(values: Iterable[str | None]) -> Node:
    return _vector([Constant("character", text) for text in values])


def depends_on_rows(root: Node) -> bool:
    """Say whether the text shows that a row's value would change with the other rows."""
    return any(_learns(node) for node in walk(root) if isinstance(node, Call))


def _learns(node: Call) -> bool:
    if node.name == "relevel":
        return not _has_levels(arguments_of(node)["x"])
    if node.name == "%in%":
        return reads_columns(node.operands[1], _NO_TABLE)
    if node.name in _ON_CODES:
        return any(map(_makes_levels, node.operands))
    if node.name not in WITH_SETTINGS:
        return False
    given = arguments_of(node)
    if any(reads_columns(part, _NO_TABLE) for name, part in given.items() if name != "x"):
        return True
    values = {k: value_of(part, _NO_TABLE) for k, part in given.items() if k != "x"}
    if node.name == "cut":
        return len(values["breaks"]) == 1
    if node.name == "scale":
        steps = [values.get("center"), values.get("scale")]
        return any(step is None or (step.type == "logical" and step.data.any()) for step in steps)
    if node.name == "poly":
        return "coefs" not in given and not ("raw" in values and values["raw"].data.any())
    return "labels" in given and "levels" not in given


def _makes_levels(node: Node) -> bool:
    node = unwrapped(node)
    if parts := operands_of(node, "if_else", "coalesce", "na_if"):
        return any(map(_makes_levels, parts))
    return isinstance(node, Call) and node.name in _FACTORS and not _has_levels(node)
