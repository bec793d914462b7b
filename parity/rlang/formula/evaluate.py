"""Compute an expression on a table by walking its tree. Nothing is run as Python."""

import math

import numpy as np
import pandas as pd

from parity.base.errors import DataError, did_you_mean
from parity.rlang.formula.term_functions import FUNCTIONS, is_operation, parameters_of
from parity.rlang.runtime import arithmetic, logic
from parity.rlang.runtime.coercion import Refusal, Value, from_column, labelled, logical, numeric
from parity.rlang.syntax.expression import Call, Constant, Name, Node, chain
from parity.rlang.syntax.parser import INFIX
from parity.rlang.text.names import ColumnNames, quote_name
from parity.rlang.values.columns import as_vector
from parity.rlang.values.robject import NA_REAL
from parity.rlang.values.vector import Vector

#: Names that R knows, unless the table has a column so named.
BUILT_IN = {"T": logical([1]), "F": logical([0]), "pi": numeric([math.pi])}

_ON_MATRICES = ("(", "I")
_ON_DATES = (*_ON_MATRICES, "as.numeric", "as.integer", "is.na", *logic.COMPARISONS)
_SHOWN_COLUMNS = 12

# The terms of a formula are evaluated one after another on one table, and an Index never changes.
_latest: tuple[pd.Index | None, ColumnNames] = (None, ColumnNames([]))


def column_names(data: pd.DataFrame) -> ColumnNames:
    global _latest
    columns, names = _latest
    if columns is not data.columns:
        names = ColumnNames(data.columns.tolist())
        _latest = data.columns, names
    return names


def position(node: Name, names: ColumnNames) -> int:
    """Return the position of the one column that answers to a name."""
    found = names.find(node.name)
    if len(found) == 1:
        return found[0]
    if found:
        raise node.span.error(f"{len(found)} columns are named {node.name!r}; rename all but one")
    source, start = node.span.source, node.span.start
    typed = [
        own for own in names.own if len(own) > len(node.name) and source.startswith(own, start)
    ]
    if typed:
        advice = f" Write {quote_name(typed[0])}, with the backticks."
    elif not (advice := did_you_mean(node.name[:100], names.own)):
        shown = ", ".join(repr(own[:60]) for own in names.own[:_SHOWN_COLUMNS]) or "none"
        advice = f" The columns are {shown}" + (", ..." if names.own[_SHOWN_COLUMNS:] else ".")
    raise node.span.error(f"no column named {node.name[:100]!r}.{advice}")


def evaluate(node: Node, data: pd.DataFrame) -> Vector:
    """Return one value per row of the table."""
    if isinstance(node, Name):
        return as_vector(_column(node, data))
    with np.errstate(all="ignore"):
        value = _value(node, data)
    if len(value) != len(data):
        fault = f"a term needs one value for each of the {len(data):,} rows, not {len(value):,}"
        raise DataError(node.span.pointed(fault))
    if value.coded:
        return Vector(value.kind, value.values, value.levels)
    return Vector(value.kind, np.where(np.isnan(value.values), np.nan, value.values))


def _column(node: Name, data: pd.DataFrame) -> pd.Series:
    names = column_names(data)
    at = position(node, names)
    label = names.labels[at]
    # By label is the quicker way, where the label is one of a kind.
    return data[label] if type(label) is str and data.columns.is_unique else data.iloc[:, at]


def _value(node: Node, data: pd.DataFrame) -> Value:
    if isinstance(node, Constant):
        return _constant(node)
    if isinstance(node, Name):
        if node.name in BUILT_IN and not column_names(data).find(node.name):
            return BUILT_IN[node.name]
        return from_column(_column(node, data))
    assert isinstance(node, Call)
    first, operations = chain(node, *INFIX)
    try:
        if not operations:
            return _call(node, [_value(operand, data) for operand in node.operands])
        result = _value(first, data)
        for node in operations:
            result = _infix(node.name, result, _value(node.operands[1], data))
        return result
    except Refusal as refusal:
        raise DataError(node.span.pointed(str(refusal))) from None


def _constant(node: Constant) -> Value:
    if node.type == "character":
        return labelled("character", np.array([-(node.value is None)]), [str(node.value)])
    values = np.array([NA_REAL if node.value is None else float(node.value)])
    if node.type == "logical":
        return Value("logical", values)
    return numeric(values, node.type == "integer")


def _check(operation: str, *operands: Value) -> None:
    for operand in operands:
        if operand.values.ndim > 1 and operation not in _ON_MATRICES:
            raise Refusal("cbind() and Surv() must stand alone, as the response")
        if operand.moment is not None and operation not in _ON_DATES:
            raise Refusal("this needs numbers and was given dates; put as.numeric() around them")


def _infix(operator: str, left: Value, right: Value) -> Value:
    _check(operator, left, right)
    if operator in logic.COMPARISONS:
        return logic.compare(operator, left, right)
    if operator in ("&", "|"):
        return logic.connect(operator, left, right)
    if operator == "%in%":
        return logic.among(left, right)
    if operator == ":":
        return arithmetic.sequence(left, right)
    return arithmetic.arithmetic(operator, left, right)


def _call(node: Call, operands: list[Value]) -> Value:
    _check(node.name, *operands)
    if is_operation(node):
        if node.name == "!":
            return logic.negate(operands[0])
        return operands[0] if node.name == "(" else arithmetic.signed(node.name, operands[0])
    if (positions := parameters_of(node)) is None:
        return FUNCTIONS[node.name](*operands)
    return FUNCTIONS[node.name](**{name: operands[at] for name, at in positions.items()})
