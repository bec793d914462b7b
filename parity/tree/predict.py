"""Predictions: new rows are encoded as the tree's variables and sent down it."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError, DataError, did_you_mean
from parity.engine import records
from parity.engine.records import Shape
from parity.engine.routing import route
from parity.engine.sorted_table import Table
from parity.rlang.formula.terms import parse_formula
from parity.rlang.values.vector import Vector
from parity.tree.fitting.control import choose, thread_count
from parity.tree.fitting.design import Positions, check_table, retain
from parity.tree.parts import CSPLIT_LEFT, CSPLIT_RIGHT, Ints, Variable, class_columns

if TYPE_CHECKING:
    from parity.tree.model import Tree

_TYPES = ("vector", "prob", "class", "matrix")
_SIDES = np.full(4, records.STAY, np.uint8)
_SIDES[[CSPLIT_LEFT, CSPLIT_RIGHT]] = records.LEFT, records.RIGHT


def predict(
    tree: "Tree", newdata: pd.DataFrame | None, type: str | None, n_jobs: int | None
) -> Any:
    is_class = tree.method == "class"
    kind = ("prob" if is_class else "vector") if type is None else choose("type", type, _TYPES)
    if kind in ("prob", "class") and not is_class:
        raise ControlError(
            f"type {kind!r} needs a tree of method class, but this one's is {tree.method}; "
            'fit with method="class"'
        )
    if newdata is None:
        training = tree.require(tree.training, "training rows, so it needs data to predict")
        at, index = training.where - 1, training.index
    else:
        at, index = locate(tree, newdata, n_jobs), newdata.index

    nodes, name = tree.nodes, parse_formula(tree.formula).terms().response.name
    if kind == "class":
        codes = (nodes.yval.astype(np.int32) - 1)[at]
        return pd.Series(pd.Categorical.from_codes(codes, tree.ylevels), index, name=name)
    if kind == "vector" or nodes.yval2 is None:
        return pd.Series(nodes.yval[at], index, name=name, copy=False)
    if kind == "matrix":
        return pd.DataFrame(nodes.yval2[at], index, copy=False)
    # Classes after the last one seen have no column in yval2, on which R fails.
    _, seen = class_columns(nodes.yval2)
    probabilities = np.zeros((len(nodes), len(tree.ylevels)))
    probabilities[:, : seen.shape[1]] = seen
    return pd.DataFrame(probabilities.take(at, axis=0), index, list(tree.ylevels), copy=False)


def locate(tree: "Tree", newdata: pd.DataFrame, n_jobs: int | None) -> Ints:
    columns = encode(tree, newdata)
    if tree.from_sklearn:
        with np.errstate(over="ignore"):
            columns = tuple(c.astype(np.float32) if c.dtype.kind == "f" else c for c in columns)
    coded = [max(len(v.levels), 1) * v.coded for v in tree.variables]
    return route(Table(columns, coded), _shape(tree), thread_count(n_jobs))


def encode(
    tree: "Tree", data: pd.DataFrame, rows: Positions | None = None
) -> tuple[NDArray[Any], ...]:
    """Return a column per variable: float64, or for any factor int32 codes into its levels."""
    check_table(data)
    terms = parse_formula(tree.formula).terms()
    return tuple(
        _as_fitted(variable, retain(term.evaluate(data), rows))
        for variable, term in zip(tree.variables, terms.predictors, strict=True)
    )


def _as_fitted(variable: Variable, vector: Vector) -> NDArray[Any]:
    values, coded = vector.values, variable.coded
    if coded and vector.coded:
        return values if vector.levels == variable.levels else _recoded(variable, vector)
    if vector.kind == variable.kind:
        return values
    # A column that is wholly missing has no type of its own.
    if not values.any() if vector.coded else np.isnan(values).all():
        return np.zeros(len(values), np.int32) if coded else np.full(len(values), np.nan)
    then, now = (
        "text or categories" if c else kind
        for c, kind in ((coded, variable.kind), (vector.coded, vector.kind))
    )
    raise DataError(f"{variable.name!r} was {then} when the tree was fitted, but is now {now}")


def _recoded(variable: Variable, vector: Vector) -> Ints:
    """Match levels by label."""
    code_of = {level: code for code, level in enumerate(variable.levels, 1)}
    codes = np.array([0, *(code_of.get(level, -1) for level in vector.levels)], np.int32)
    values = codes[vector.values]
    if (values < 0).any():
        level = vector.levels[vector.values[np.argmax(values < 0)] - 1]
        raise DataError(
            f"{variable.name!r} has the level {level!r}, which it did not have when the tree was "
            f"fitted.{did_you_mean(level, variable.levels)}"
        )
    return values


def _shape(tree: "Tree") -> Shape:
    """Return the tree as the routing kernel walks it."""
    nodes, splits, usesurrogate = tree.nodes, tree.split_rows, tree.control.usesurrogate
    packed = np.zeros(len(nodes), records.NODE)
    packed["right"] = np.maximum(nodes.right, 0)
    packed["split"] = tree.first_split[:-1]
    packed["primaries"] = 1 + nodes.ncompete
    packed["surrogates"] = nodes.nsurrogate if usesurrogate > 0 else 0
    rules = np.zeros(len(splits.var), records.SPLIT)
    rules["column"], rules["cut"] = splits.var, splits.index
    rules["lower"] = np.where(splits.ncat < 0, records.LEFT, records.RIGHT)
    coded = np.array([v.coded for v in tree.variables])[splits.var]
    rules["first_side"][coded] = (splits.index[coded] - 1) * splits.csplit.shape[1]

    if tree.missing_left is not None:
        packed["fallback"] = np.where(tree.missing_left, records.LEFT, records.RIGHT)
        rules["cut"] = np.nextafter(splits.index, np.inf)  # A value equal to the cut is lower.
    elif usesurrogate == 2:
        left, right = nodes.n[nodes.left], nodes.n[nodes.right]
        packed["fallback"] = records.LEFT * (left > right) + records.RIGHT * (left < right)
    return Shape(packed, np.empty((0, 0)), rules, _SIDES[splits.csplit].ravel())
