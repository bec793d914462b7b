"""Predictions: new rows are encoded as the tree's variables and sent down it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError
from parity.engine import records
from parity.engine.records import Shape
from parity.engine.routing import route
from parity.engine.sorted_table import Table
from parity.models.common.arguments import choose, thread_count
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Ints
from parity.models.common.rows import Positions
from parity.models.rpart.parts import CSPLIT_LEFT, CSPLIT_RIGHT, class_columns
from parity.rlang.formula.terms import parse_formula

if TYPE_CHECKING:
    from parity.models.rpart.model import Tree

_TYPES = ("vector", "prob", "class", "matrix", "node")
#: No count of days, or of a larger unit of time, reaches this.
_SURELY_SECONDS = 1e8
_SIDES = np.full(4, records.STAY, np.uint8)
_SIDES[[CSPLIT_LEFT, CSPLIT_RIGHT]] = records.LEFT, records.RIGHT


def predict(tree: "Tree", newdata: Any, type: str | None, unseen: str, n_jobs: int | None) -> Any:
    default = "prob" if tree.method == "class" else "vector"
    kind = default if type is None else choose("type", type, _TYPES)
    if newdata is None:
        return node_predictions(tree, kind, tree.rows.where - 1, tree.rows.index)
    table = tree.inputs.table(newdata)
    return node_predictions(tree, kind, locate(tree, table, unseen, n_jobs), table.index)


def node_predictions(tree: "Tree", kind: str, at: Any, index: pd.Index | None) -> Any:
    """Return the predictions of one type for the nodes at these positions."""
    if kind in ("prob", "class") and tree.method != "class":
        raise ControlError(
            f"type {kind!r} needs a tree of method class, but this one's is {tree.method}; "
            'fit with method="class"'
        )
    if kind == "node":
        return pd.Series(pd.Index(tree.numbers).to_numpy()[at], index, name="node")
    nodes, name = tree.nodes, parse_formula(tree.formula).terms().response.name
    if kind == "class":
        codes = (nodes.yval.astype(np.int32) - 1)[at]
        return tree.class_series(codes, index, name)
    if kind == "vector" or nodes.yval2 is None:
        return pd.Series(nodes.yval[at], index, name=name, copy=False)
    tree.needs(f"type {kind!r}", "frame$yval2")
    if kind == "matrix":
        return pd.DataFrame(nodes.yval2[at], index, copy=False)
    # Classes after the last one seen have no column in yval2, on which R fails.
    _, seen = class_columns(nodes.yval2)
    probabilities = np.zeros((len(nodes), len(tree.ylevels)))
    probabilities[:, : seen.shape[1]] = seen
    return pd.DataFrame(probabilities.take(at, axis=0), index, list(tree.ylevels), copy=False)


def locate(tree: "Tree", table: pd.DataFrame, unseen: str, n_jobs: int | None) -> Ints:
    """Return the position of each row's node. `table` comes from the tree's inputs."""
    columns = routed_columns(tree, table, unseen)
    coded = [max(len(v.levels), 1) * v.coded for v in tree.variables]
    return route(Table(columns, coded), shape_of(tree), thread_count(n_jobs))


def routed_columns(tree: "Tree", table: pd.DataFrame, unseen: str) -> tuple[NDArray[Any], ...]:
    """Return the values that the splits see, a column per variable."""
    terms = parse_formula(tree.formula).terms().predictors
    columns = tree.inputs.encode(terms, tree.variables, table, unseen)
    if not tree.float32:
        return columns
    with np.errstate(over="ignore"):
        return tuple(c.astype(np.float32) if c.dtype.kind == "f" else c for c in columns)


def encode(
    tree: "Tree", data: pd.DataFrame, rows: Positions | None = None
) -> tuple[NDArray[Any], ...]:
    """Return a column per variable: float64, or for any factor int32 codes into its levels."""
    terms, table = parse_formula(tree.formula).terms().predictors, tree.inputs.table(data)
    return tree.inputs.encode(terms, tree.variables, table if rows is None else table.iloc[rows])


def assumed_inputs(tree: "Tree", classes: Mapping[str, str]) -> Inputs:
    """Return the inputs of a tree that did not record them. `classes` is R's dataClasses."""
    terms = parse_formula(tree.formula).terms().predictors
    inputs = Inputs.assumed(terms, tree.variables, classes)
    large = np.unique(tree.split_rows.var[np.abs(tree.split_rows.index) > _SURELY_SECONDS])
    in_doubt = {column.name for column in inputs.columns if column.type in ("unknown", "moment")}
    names = {tree.variables[at].name for at in large.tolist()} & in_doubt
    return inputs.with_units(dict.fromkeys(names, "secs"))


def shape_of(tree: "Tree") -> Shape:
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
