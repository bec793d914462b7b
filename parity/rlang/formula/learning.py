"""Write into an expression what it takes from its rows, so that each new row stands alone.

R does this for ``scale`` and ``poly``, when they are the whole term, and calls the result
``predvars``. Here it also holds inside other calls, and for breaks, factor codes and date formats.
The result is still R.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from parity.rlang.formula.evaluate import BUILT_IN, column_name, column_names, names_in, value_of
from parity.rlang.formula.term_functions import arguments_of
from parity.rlang.runtime import as_date, factors, scaling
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
from parity.rlang.values.coercion import Value, flag, texts

_FACTORS = ("factor", "ordered", "as.factor", "as.ordered")
#: What sees a factor's codes or the order of its levels, and not just its labels.
_ON_CODES = ("as.numeric", "as.integer", "ifelse", "cbind", "<", ">", "<=", ">=")
#: The functions of one row's `x`, whose other arguments hold for all rows.
_WITH_SETTINGS = ("cut", "factor", "ordered", "scale", "poly", "as.Date")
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
    if node.name in _WITH_SETTINGS:
        return _with_settings(node, data)
    if node.name in _ON_CODES:
        node = replace(node, arguments=tuple((k, _pinned(v, data)) for k, v in node.arguments))
    # Which branches the rows take decides the type of an ifelse.
    if node.name == "ifelse" and (kind := value_of(node, data).kind) != "logical":
        given = arguments_of(node)
        for branch in ("yes", "no"):
            value = value_of(given[branch], data)
            if value.kind != kind and not value.missing.all():
                if kind == "character":
                    return call("as.character", node)
                if value.kind == "logical":
                    return call("as.numeric", node)
    return node


def _operation(operation: Call, left: Node, data: pd.DataFrame) -> Node:
    right = _learned(operation.operands[1], data)
    if operation.name == "%in%":
        right = _setting(right, data)
    elif operation.name in _ON_CODES:
        left, right = _pinned(left, data), _pinned(right, data)
    elif operation.name in ("==", "!=") and all(
        value_of(side, data).is_factor for side in (left, right)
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
        # The outer intervals are open, since new rows may pass the old extremes.
        edges = factors.even_edges(rows.values, values["breaks"].values[0])
        settings["breaks"] = _numbers([-math.inf, *edges[1:-1], math.inf])
        settings.setdefault("labels", _texts(value_of(node, data).levels))
        settings["include.lowest"] = _TRUE
    elif node.name == "scale":
        for name, constant in zip(
            ("center", "scale"), scaling.scaling_of(rows, **values), strict=True
        ):
            settings[name] = _FALSE if constant is None else _numbers([constant])
    elif node.name == "poly" and "coefs" not in given and not flag(values.get("raw"), "raw", False):
        _, found = scaling.orthogonal(rows.values, scaling.degree_of(values.get("degree")))
        settings["coefs"] = _call("list", alpha=_numbers(found.values), norm2=_numbers(found.norm2))
    elif node.name == "as.Date" and rows.coded:
        settings.setdefault("format", _texts([as_date.format_of(rows)]))
    elif node.name in _FACTORS and "labels" in given and "levels" not in given:
        if node.name == "ordered" or rows.kind == "ordered":
            settings.setdefault("ordered", _TRUE)
        return _call("factor", x, **_levels(factors.factor(rows)), **settings)
    return _call(node.name, x, **settings)


def _pinned(node: Node, data: pd.DataFrame) -> Node:
    """Return a factor with its levels written out, and anything else as it is."""
    if isinstance(node, Constant) or _has_levels(node):
        return node
    value = value_of(node, data)
    if not value.is_factor:
        return node
    while isinstance(node, Call) and node.name in _FACTORS and "labels" not in arguments_of(node):
        node = arguments_of(node)["x"]
        if _has_levels(node):
            break
    ordered = _TRUE if value.kind == "ordered" else _FALSE
    return _call("factor", node, **_levels(value), ordered=ordered)


def _has_levels(node: Node) -> bool:
    return isinstance(node, Call) and (
        node.name == "cut" or (node.name in _FACTORS and "levels" in arguments_of(node))
    )


def _levels(factor: Value) -> dict[str, Node]:
    levels = _texts(factor.levels or [None])
    return {"levels": levels, "nmax": _numbers([len(factor.levels)])}


def _setting(node: Node, data: pd.DataFrame) -> Node:
    """Return an argument that holds for all rows, as constants if it reads a column."""
    if not any(column_names(data).find(name.name) for name in names_in(node)):
        return node
    value = value_of(node, data)
    if value.coded:
        return _texts(dict.fromkeys(texts(value)))
    return _numbers(dict.fromkeys(value.values.tolist()))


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
    if node.name == "%in%":
        return _reads_columns(node.operands[1])
    if node.name in _ON_CODES:
        return any(map(_makes_levels, node.operands))
    if node.name not in _WITH_SETTINGS:
        return False
    given = arguments_of(node)
    if any(_reads_columns(part) for name, part in given.items() if name != "x"):
        return True
    values = {k: value_of(part, pd.DataFrame()) for k, part in given.items() if k != "x"}
    if node.name == "cut":
        return len(values["breaks"]) == 1
    if node.name == "scale":
        steps = [values.get("center"), values.get("scale")]
        return any(step is None or (step.kind == "logical" and step.values.any()) for step in steps)
    if node.name == "poly":
        return "coefs" not in given and not ("raw" in values and values["raw"].values.any())
    return "labels" in given and "levels" not in given


def _makes_levels(node: Node) -> bool:
    while inside := operands_of(node, "I", "("):
        node = inside[0]
    return isinstance(node, Call) and node.name in _FACTORS and not _has_levels(node)


def _reads_columns(node: Node) -> bool:
    return any(name.name not in BUILT_IN for name in names_in(node))
