"""A deviance tree dressed as a Tree, which is what the pictures' words and colours are made for."""

import numpy as np

from parity.models.rpart.model import Tree
from parity.models.rpart.parts import CSPLIT_LEFT, CSPLIT_RIGHT, Control, Nodes, Splits
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import LEVEL_MARKS

_NEITHER = 2


def dressed(tree: DevianceTree) -> Tree:
    """Return a Tree with the same splits, sizes and values. It is not for predicting."""
    own, yval2 = tree.nodes, None
    if own.yprob is not None:
        counts = np.round(own.yprob * own.n[:, None], 9)
        yval2 = np.column_stack([own.yval, counts, own.yprob, own.n / (own.n[0] or 1)])
    children = np.array([np.arange(len(own)) + 1, own.right], np.int32)
    left, right = np.where(own.is_leaf, -1, children)
    rows, none = np.minimum(own.n.round(), 2**31 - 1).astype(np.int32), np.zeros_like(left)
    return Tree(
        method="class" if tree.levels else "anova",
        formula="",
        call=tree.call,
        variables=tree.variables,
        ylevels=tree.levels,
        nodes=Nodes(left, right, rows, own.n, own.dev, own.yval, own.dev, none, none, yval2),
        split_rows=_splits(tree),
        control=Control(),
    )


def _splits(tree: DevianceTree) -> Splits:
    """Each split has a row of `csplit`, which a numeric one does not use."""
    nodes = tree.nodes
    inner = np.flatnonzero(~nodes.is_leaf)
    columns, zeros = nodes.column[inner], np.zeros(len(inner))
    levels = np.array([len(tree.variables[at].levels) for at in columns], np.int32)
    csplit = np.full((len(inner), len(LEVEL_MARKS)), _NEITHER, np.int32)
    for row in np.flatnonzero(levels):
        for side, marks in ((CSPLIT_LEFT, nodes.cutleft), (CSPLIT_RIGHT, nodes.cutright)):
            csplit[row, [LEVEL_MARKS.index(mark) for mark in marks[inner[row]][1:]]] = side
    ncat = np.where(levels, levels, -1)
    index = np.where(levels, np.arange(len(inner)) + 1, nodes.cuts[inner])
    return Splits(columns, zeros.astype(np.int32), ncat, zeros, index, zeros, csplit)
