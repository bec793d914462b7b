"""Predictions: new rows are encoded as the tree's variables and sent down it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ControlError
from parity.engine import records
from parity.engine.records import LEFT, RIGHT, Shape
from parity.engine.routing import route
from parity.engine.sorted_table import Table
from parity.engine.tree.records import MAX_LEVELS
from parity.models.common.arguments import choose, stream_for, thread_count
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.tree.costs import new_response, node_costs, row_weights, sums_below
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import LEVEL_MARKS, Nodes, Sample, Training
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.rng import Stream
from parity.rlang.values.robject import NA_REAL

_TYPES = ("vector", "prob", "class", "where", "tree")
#: R's prediction does not know the marks of later levels, so their rows stop at the split.
KNOWN_LEVELS = 26

Columns = Sequence[NDArray[Any]]


def predict(
    tree: DevianceTree,
    newdata: Any,
    type: str | None,
    unseen: str,
    split: bool,
    nwts: Any,
    eps: float,
    seed: int | Stream | None,
) -> Any:
    kind = "vector" if type is None else choose("type", type, _TYPES)
    if not tree.levels and (kind in ("prob", "class") or split):
        raise ControlError(
            f"{'split=True' if split else f'type {kind!r}'} needs classes, but this is a "
            "regression tree; fit it to a text or categorical response, or to factor(y)"
        )
    if split and kind in ("where", "tree"):
        raise ControlError(f"split=True shares a row among nodes, so it gives no type {kind!r}")
    if newdata is None:
        if kind == "tree":
            return tree
        where, index = tree.rows.where - 1, tree.rows.index
    else:
        table = tree.inputs.table(newdata)
        columns = encode(tree, table, unseen)
        where, index = locate(tree.nodes, tree.variables, columns), table.index
        if kind == "tree":
            return _on_new_rows(tree, table, where, nwts, eps)
    if kind == "where":
        return pd.Series(where.astype(np.int64) + 1, index, name="where")
    if tree.nodes.yprob is None:
        return pd.Series(tree.nodes.yval[where], index, name=tree.response_name)
    shares = tree.nodes.yprob[where]
    if split and newdata is not None:
        _share_out(tree, columns, where, shares)
    if kind != "class":
        return pd.DataFrame(shares, index, list(tree.levels))
    draws = None if seed is None and not tree.draws_ties else stream_for(seed)
    codes = _likeliest(shares, tree.nodes.yval[where].astype(np.intp) - 1, draws)
    return tree.class_series(codes, index, tree.response_name)


def encode(tree: DevianceTree, table: pd.DataFrame, unseen: str) -> Columns:
    """Return a column per variable: numbers, or codes from 1. `table` is from the tree's inputs."""
    return tree.inputs.encode(terms_of(tree), tree.variables, table, unseen)


def terms_of(tree: DevianceTree) -> list[Term]:
    pairs = zip(tree.terms, tree.variables, strict=True)
    return [replace(parse_term(text), name=variable.name) for text, variable in pairs]


def locate(nodes: Nodes, variables: tuple[Variable, ...], columns: Columns) -> Ints:
    """Return the position of the node where each row ends."""
    table = Table(columns, [len(variable.levels) for variable in variables])
    return route(table, shape_of(nodes), thread_count(None))


def locate_sample(nodes: Nodes, variables: tuple[Variable, ...], sample: Sample) -> Ints:
    pairs = zip(variables, sample.x, strict=True)
    return locate(nodes, variables, [np.nan_to_num(x + 1) if v.coded else x for v, x in pairs])


def shape_of(nodes: Nodes) -> Shape:
    """Return the tree as the routing kernel walks it. Each node has the split of its position."""
    packed, splits = np.zeros(len(nodes), records.NODE), np.zeros(len(nodes), records.SPLIT)
    packed["right"], packed["split"], packed["primaries"] = nodes.right, range(len(nodes)), 1
    splits["column"], splits["cut"], splits["lower"] = nodes.column, nodes.cuts, LEFT
    splits["first_side"] = np.arange(len(nodes)) * MAX_LEVELS
    sides = np.full((len(nodes), MAX_LEVELS), records.STAY, np.uint8)
    for at in np.flatnonzero(~nodes.is_leaf & np.isnan(nodes.cuts)).tolist():
        for side, marks in ((LEFT, nodes.cutleft[at]), (RIGHT, nodes.cutright[at])):
            sides[at, [k for k in range(KNOWN_LEVELS) if LEVEL_MARKS[k] in marks]] = side
    return Shape(packed, np.empty((0, 0)), splits, sides.ravel())


def _likeliest(shares: Floats, own: NDArray[np.intp], draws: Stream | None) -> NDArray[np.intp]:
    """Return each row's class. A tie is drawn for or, without a stream, goes to the node's own."""
    tied = shares == shares.max(axis=1, keepdims=True, initial=0)
    codes = np.where(tied[np.arange(len(own)), own], own, tied.argmax(axis=1))
    counts = tied.sum(axis=1)
    if draws is not None and len(rows := np.flatnonzero(counts > 1)):
        # Rows in a row with equally many tied classes take one call, which draws as many would.
        for run in np.split(rows, np.flatnonzero(np.diff(counts[rows])) + 1):
            drawn = draws.positions(int(counts[run[0]]), len(run), replace=True)
            codes[run] = (tied[run].cumsum(axis=1) > drawn[:, None]).argmax(axis=1)
    return codes


def _share_out(tree: DevianceTree, columns: Columns, where: Ints, shares: Floats) -> None:
    """Give each row that stopped at a split the mean of the leaves that it may reach."""
    nodes, shape = tree.nodes, shape_of(tree.nodes)
    assert nodes.yprob is not None
    stopped = np.flatnonzero(~nodes.is_leaf[where])
    shares[stopped], waiting = 0.0, [(0, stopped, np.ones(len(stopped)))]
    while waiting:
        at, rows, parts = waiting.pop()
        if nodes.is_leaf[at]:
            shares[rows] += parts[:, None] * nodes.yprob[at]
            continue
        split, right = shape.splits[at], nodes.right[at]
        values = columns[split["column"]][rows]
        if tree.variables[split["column"]].coded:
            by_level = shape.sides[split["first_side"] :][:MAX_LEVELS]
            sides = np.insert(by_level, 0, records.STAY)[values]
        else:
            sides = LEFT * (values < split["cut"]) + RIGHT * (values >= split["cut"])
        # R drops the sizes' fractions, and so gives NaN if both are below 1.
        sizes = nodes.n[[at + 1, right]]
        sizes = np.trunc(sizes) if sizes.max() >= 1 else sizes
        left = np.select([sides == LEFT, sides == RIGHT], [1.0, 0.0], sizes[0] / sizes.sum())
        for child, share in ((right, 1 - left), (at + 1, left)):
            if (going := share > 0).any():
                waiting.append((child, rows[going], parts[going] * share[going]))


def _on_new_rows(
    tree: DevianceTree, table: pd.DataFrame, where: Ints, nwts: Any, eps: float
) -> DevianceTree:
    nodes, weights = tree.nodes, row_weights(nwts, table)
    deviance = np.full(len(nodes), NA_REAL)
    if (y := new_response(tree, table)) is not None:
        known = ~np.isnan(y)
        costs = node_costs(nodes, where[known], y[known], weights[known], None, eps)[0]
        deviance = np.where(sums_below(nodes, where[~known]) > 0, NA_REAL, costs)
    return replace(
        tree,
        nodes=replace(nodes, n=sums_below(nodes, where), dev=deviance),
        training=Training(table.index, where + 1, None, None),
        sample=None,
    )
