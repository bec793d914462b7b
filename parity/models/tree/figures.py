"""How well a deviance tree fits its training rows, and what each variable adds to that."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.engine import extended
from parity.models.common.arguments import choose
from parity.models.tree.costs import loss_matrix, node_costs
from parity.models.tree.model import DevianceTree


def misclass(tree: DevianceTree, detail: bool) -> Any:
    loss, nodes = loss_matrix(tree, "misclass", None), tree.nodes
    where, y, weights = tree.observed("misclass")
    if detail:
        costs = node_costs(nodes, where, y, weights, loss)[0]
        return pd.Series(costs, pd.Index(nodes.numbers, name="node"), name="misclass")
    return extended.total(weights[y != nodes.yval[where]])


def residuals(tree: DevianceTree, type: str) -> pd.Series:
    kind, nodes = choose("type", type, ("usual", "pearson", "deviance")), tree.nodes
    where, y, _ = tree.observed("residuals")
    if nodes.yprob is None:
        values = y - nodes.yval[where]
    elif kind == "usual":
        values = (y != nodes.yval[where]).astype(np.float64)
    else:
        own = nodes.yprob[where, y.astype(np.intp) - 1].tolist()
        if kind == "pearson":
            values = np.array([(1 - p) / p if p else math.inf for p in own])
        else:
            values = np.array([-2 * math.log(p) if p else math.inf for p in own])
    return pd.Series(values, tree.rows.index, name="residuals")


def gains(tree: DevianceTree) -> pd.Series:
    """Return by how much each variable's splits lower the deviance of the rows that they direct."""
    nodes, parents = tree.nodes, tree.nodes.parent[1:]
    if nodes.yprob is None:
        per_row = (nodes.yval[1:] - nodes.yval[parents]) ** 2
    else:
        own = nodes.yprob[1:]
        ratios = np.divide(own, nodes.yprob[parents], np.ones_like(own), where=own > 0)
        per_row = 2 * (own * np.log(ratios)).sum(axis=1)
    totals = np.bincount(nodes.column[parents], nodes.n[1:] * per_row, len(tree.variables))
    return pd.Series(totals, tree.names, np.float64)
