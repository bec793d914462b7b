"""Compute an expression on a table by walking its tree. Nothing is run as Python."""

import math

import numpy as np
import pandas as pd

from parity.base.errors import DataError, did_you_mean
from parity.rlang.formula.term_functions import FUNCTIONS, is_operation, parameters_of
from parity.rlang.runtime import arithmetic, logic
from parity.rlang.runtime.scaling import Polynomials
from parity.rlang.syntax.expression import Call, Constant, Name, Node, chain, operands_of, walk
from parity.rlang.syntax.parser import INFIX
from parity.rlang.text.names import ColumnNames, quote_name
from parity.rlang.values.coercion import (
    Refusal,
    Value,
    from_column,
    labelled,
    logical,
    numeric,
    single,
)
from parity.rlang.values.columns import as_vector
from parity.rlang.values.robject import NA_REAL
from parity.rlang.values.vector import Vector

#: Names that R knows, unless the table has a column so named.
BUILT_IN = {"T": logical([1]), "F": logical([0]), "pi": numeric([math.pi])}

_ON_MATRICES = ("(", "I")
_ON_DATES = (*_ON_MATRICES, "as.Date", "as.numeric", "as.integer", "is.na", *logic.COMPARISONS)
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
    if name := column_name(node):
        return as_vector(_column(name, data))
    value = value_of(node, data)
    if len(value) != len(data):
        fault = f"a term needs one value for each of the {len(data):,} rows, not {len(value):,}"
        raise DataError(node.span.pointed(fault))
    if value.coded:
        return Vector(value.kind, value.values, value.levels)
    return Vector(value.kind, np.where(np.isnan(value.values), np.nan, value.values))


def value_of(node: Node, data: pd.DataFrame) -> Value:
    """Return the value of any part of a term, whatever its length."""
    with np.errstate(all="ignore"):
        return _value(node, data)


def column_name(node: Node) -> Name | None:
    """Return the name if the node is only that: ``y``, or ``d$y``."""
    last = (operands_of(node, "$") or [node])[-1]
    return last if isinstance(last, Name) else None


def names_in(node: Node) -> list[Name]:
    """Return the names that an expression reads. In ``d$y`` that is y."""
    parts = list(walk(node))
    tables = {id(table) for part in parts for table in operands_of(part, "$")[:1]}
    return [
        part for part in parts if isinstance(part, Name) and part.name and id(part) not in tables
    ]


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
    if name := column_name(node):
        return from_column(_column(name, data))
    first, operations = chain(node, *INFIX)
    try:
        if node.name == "[":
            return _matrix_column(_value(node.operands[0], data), _value(node.operands[2], data))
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


def _matrix_column(matrix: Value, number: Value) -> Value:
    columns = matrix.values.reshape(len(matrix), 1) if matrix.values.ndim == 1 else matrix.values
    at = single(number, "a column's number")
    if matrix.coded or at not in range(1, columns.shape[1] + 1):
        raise Refusal(f"there is no column {at:g} here")
    return numeric(columns[:, int(at) - 1])


def _check(operation: str, *operands: Value) -> None:
    for operand in operands:
        if operand.values.ndim > 1 and operation not in _ON_MATRICES:
            raise Refusal("cbind(), poly() and Surv() must stand alone, as a whole term")
        if isinstance(operand, Polynomials) and operation != "poly":
            raise Refusal("list() can only give the coefs of poly()")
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
        # The only named argument that is not one more operand.
        names = [name for name, _ in node.arguments]
        if node.name in ("pmin", "pmax") and "na.rm" in names:
            na_rm = operands.pop(names.index("na.rm"))
            return FUNCTIONS[node.name](*operands, na_rm=na_rm)
        return FUNCTIONS[node.name](*operands)
    return FUNCTIONS[node.name](**{name: operands[at] for name, at in positions.items()})
