"""Compute an expression on a table by walking its tree. No text is run as Python."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from parity.base.errors import DataError, did_you_mean
from parity.rlang.formula import limits
from parity.rlang.formula.calls import called, operated
from parity.rlang.formula.term_functions import FUNCTIONS, is_operation, package_of
from parity.rlang.syntax.expression import (
    EMPTY,
    Call,
    Constant,
    Name,
    Node,
    chain,
    operands_of,
    walk,
)
from parity.rlang.syntax.parser import COMPARISONS, INFIX
from parity.rlang.text.names import ColumnNames, quote_name
from parity.rlang.values.columns import as_vector, coded
from parity.rlang.values.frames import column_at
from parity.rlang.values.lifting import from_column
from parity.rlang.values.vector import Kind, Vector
from parity.rlang.values.vectors import MOMENTS, NA, NAN, Vec, doubles, logicals, strings

#: Names that R knows, unless the table has a column so named.
BUILT_IN = {"T": logicals([1]), "F": logicals([0]), "pi": doubles([math.pi])}
_AS_THEY_ARE = ("(", "I")
_ON_DATES = (
    *_AS_THEY_ARE, *COMPARISONS, "as.Date", "as.double", "as.integer", "as.numeric", "is.na",
    "months", "weekdays", *(name for name in FUNCTIONS if package_of(name) == "lubridate"),
)  # fmt: skip
_ONLY_COEFS = "list() can only give the coefs of poly()"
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
    if value.type == "list":
        raise DataError(node.span.pointed(_ONLY_COEFS))
    if (size := len(value.grid())) != len(data):
        fault = f"a term needs one value for each of the {len(data):,} rows, not {size:,}"
        raise DataError(node.span.pointed(fault))
    if value.is_text:
        kind: Kind = (
            "ordered" if value.ordered else "factor" if value.type == "factor" else "character"
        )
        return coded(kind, *value.labelled())
    numbers = value.but(data=np.where(value.missing, np.nan, value.data))
    if value.dim:
        is_surv = operands_of(unwrapped(node), "Surv")
        return Vector("surv" if is_surv else "matrix", np.ascontiguousarray(numbers.grid()))
    return Vector("logical" if value.type == "logical" else "numeric", numbers.data)


def value_of(node: Node, data: pd.DataFrame) -> Vec:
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


def reads_columns(node: Node, data: pd.DataFrame) -> bool:
    """Say whether an expression has a name that is not R's own T, F or pi."""
    names = (name.name for name in names_in(node))
    return any(name not in BUILT_IN or column_names(data).find(name) for name in names)


def unwrapped(node: Node) -> Node:
    """Return an expression without the parentheses and the ``I()`` around it."""
    while inside := operands_of(node, *_AS_THEY_ARE):
        node = inside[0]
    return node


def _column(node: Name, data: pd.DataFrame) -> pd.Series:
    return column_at(data, position(node, column_names(data)))


def _value(node: Node, data: pd.DataFrame) -> Vec:
    if isinstance(node, Constant):
        return _constant(node)
    if isinstance(node, Name) and not reads_columns(node, data):
        return BUILT_IN[node.name]
    if name := column_name(node):
        return from_column(_column(name, data))
    assert isinstance(node, Call)
    first, operations = chain(node, *INFIX)
    if not operations:
        return _call(node, data)
    result = _value(first, data)
    for operation in operations:
        operands = [result, _value(operation.operands[1], data)]
        with _pointing_at(operation, operands):
            result = operated(operation.name, *operands)
    return result


def _call(node: Call, data: pd.DataFrame) -> Vec:
    operands, held = list[Vec](), 0
    for operand in (part for part in node.operands if part != EMPTY):
        operands.append(_value(operand, data))
        if (held := held + len(operands[-1])) > limits.most_held(len(data)):
            raise DataError(node.span.pointed("these arguments have too many values in all"))
    with _pointing_at(node, operands):
        if is_operation(node):
            return operated(node.name, *operands)
        return called(node, operands, [reads_columns(operand, data) for operand in node.operands])


def _constant(node: Constant) -> Vec:
    if node.type == "character":
        return strings([node.value])
    value = NA if node.value is None else NAN if math.isnan(node.value) else node.value
    return Vec(node.type, np.array([value], float))  # type: ignore[arg-type]


@contextmanager
def _pointing_at(node: Call, operands: list[Vec]) -> Iterator[None]:
    """Check that a call can take such operands, and say where it stands if it fails."""
    try:
        for operand in operands:
            if operand.dim and node.name not in (*_AS_THEY_ARE, "["):
                raise DataError("cbind(), poly() and Surv() must stand alone, as a whole term")
            if operand.type == "list" and node.name != "poly":
                raise DataError(_ONLY_COEFS)
            if operand.type in MOMENTS and node.name not in _ON_DATES:
                raise DataError(
                    "this needs numbers and was given dates; put as.numeric() around them"
                )
        yield
    except DataError as error:
        raise DataError(node.span.pointed(str(error))) from None
    except (ArithmeticError, LookupError, ValueError) as error:
        fault = f"{node.name}() cannot take these values ({error!s:.100})"
        raise DataError(node.span.pointed(fault)) from None
