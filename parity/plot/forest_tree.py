"""Draw one tree of a forest, by dressing it as a Tree."""

from __future__ import annotations

from typing import Any

import numpy as np

from parity.base.errors import ControlError
from parity.engine.forest.records import LEAF
from parity.models.common.arguments import count
from parity.models.forest.model import Forest
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import CSPLIT_LEFT, CSPLIT_RIGHT, Control, Nodes, Splits
from parity.plot.canvas import Picture
from parity.plot.forest import check_forest
from parity.plot.tree import rpart_plot

_GOES_ON = "…"


class _ForestTree(Tree):
    @property
    def from_sklearn(self) -> bool:
        """As in scikit-learn, a value equal to the cut goes left, and the labels must say so."""
        return True


def plot_forest_tree(
    forest: Forest, k: int = 1, maxdepth: int | None = 4, **options: Any
) -> Picture:
    """Draw the top of one tree. A row for which a split's condition holds goes left.

    Parameters
    ----------
    forest : Forest
    k : int
        The tree's number, from 1.
    maxdepth : int or None
        How many levels of splits to show; None for all. Where the tree goes on, the box has the
        node's mean or, for classes, "…".
    **options
        As for `rpart_plot`, but for `type` and `extra`: a forest keeps no counts of rows.

    Examples
    --------
    >>> import parity
    >>> forest = parity.random_forest("medv ~ rm", parity.load_dataset("boston"), seed=1)
    >>> parity.plot_forest_tree(forest, 1, maxdepth=1).axes[0].texts[0].get_text()[:5]
    'rm <='
    """
    if {"type", "extra"} & set(options):
        raise ControlError("a forest keeps no counts of rows, so type and extra cannot be chosen")
    depth = count("maxdepth", maxdepth, 2**31, 1)
    plain: dict[str, Any] = {"fallen_leaves": False, "legend": False}
    return rpart_plot(_dressed(check_forest(forest), k, depth), 0, 0, **plain | options)


def _dressed(forest: Forest, k: int, maxdepth: int) -> Tree:
    """Return a Tree with the splits and values. Its counts and risks are only placeholders."""
    tree = forest.tree_nodes(k)
    order, inner, waiting = [], [], [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        order.append(node)
        if tree.column[node] != LEAF and depth < maxdepth:
            inner.append(node)
            waiting += [(int(tree.left[node]) + side, depth + 1) for side in (1, 0)]
    size, position = len(order), np.zeros(len(tree.column), np.int32)
    position[order] = np.arange(size)
    children = np.full((2, size), -1, np.int32)
    children[:, position[inner]] = position[tree.left[inner]], position[tree.left[inner] + 1]

    values, yval2, classes = tree.value[order], None, (*forest.levels, _GOES_ON)
    if forest.levels:
        codes = np.where(values > 0, values, len(classes)).astype(int)
        # A box that goes on is as unsure as can be, which makes it pale.
        shares = np.eye(len(classes))[codes - 1] * (values > 0)[:, None]
        values = codes.astype(np.float64)
        yval2 = np.column_stack([values, shares, shares, np.ones(size)])
    ones, none = np.ones(size), np.zeros(size, np.int32)
    return _ForestTree(
        method="class" if forest.levels else "anova",
        formula="",
        call=forest.call,
        variables=forest.variables,
        ylevels=classes if forest.levels else (),
        nodes=Nodes(
            children[0], children[1], none + 1, ones, ones, values, ones, none, none, yval2
        ),
        split_rows=_splits(forest, tree.column[inner], tree.cut[inner]),
        control=Control(),
    )


def _splits(forest: Forest, columns: Any, cuts: Any) -> Splits:
    widest = max(len(variable.levels) for variable in forest.variables)
    ncat, index = np.full(len(columns), -1, np.int32), cuts.copy()
    sides = []
    for at, (column, cut) in enumerate(zip(columns, cuts, strict=True)):
        variable = forest.variables[column]
        if variable.coded:
            by_set = variable.kind == "factor" and len(variable.levels) > 1
            left = [int(cut) >> code & 1 if by_set else code + 1 <= cut for code in range(widest)]
            sides.append(np.where(left, CSPLIT_LEFT, CSPLIT_RIGHT))
            ncat[at], index[at] = len(variable.levels), len(sides)
    zeros = np.zeros(len(columns))
    csplit = np.array(sides, np.int32).reshape(len(sides), widest)
    return Splits(columns, zeros.astype(np.int32), ncat, zeros, index, zeros, csplit)
