"""What rows cost at the nodes that they pass: their deviance, or the loss of a wrong class."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError
from parity.engine.tree.pruning import add_costs
from parity.models.common.arguments import choose, finite_number, numbers
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.common.rows import checked_weights, per_row
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Nodes
from parity.rlang.formula.evaluate import column_names
from parity.rlang.formula.terms import parse_term

#: R adds this to a probability, so that its logarithm is finite.
_TINY = 1e-200


def node_costs(
    nodes: Nodes, where: Ints, y: Floats, weights: Floats, loss: Floats | None, eps: float = 0
) -> Floats:
    """Return two rows: the cost of all that pass through each node, and of those that stop there.

    Without `loss` it is the deviance, in which a probability of 0 counts as `eps`.
    """
    if not 0 <= finite_number("eps", eps) <= 1:
        raise ControlError(f"eps must be a probability, not {eps!r}")
    fitted, scale, response = nodes.yval[:, None], 1.0, y
    if nodes.yprob is not None:
        response = (y - 1).astype(np.uint8)
        if loss is None:
            logs = [math.log((p or eps) + _TINY) for p in nodes.yprob.ravel().tolist()]
            fitted, scale = np.reshape(logs, nodes.yprob.shape), -2.0
        else:
            fitted = loss.T[nodes.yval.astype(np.intp) - 1]
    costs = np.zeros((2, len(nodes)))
    add_costs(nodes.parent, where, response, weights, np.ascontiguousarray(fitted), costs)
    return costs * scale


def sums_below(nodes: Nodes, where: Ints) -> Floats:
    """Return how many rows pass through each node."""
    counts = np.cumsum(np.bincount(where + 1, minlength=len(nodes) + 1), dtype=np.float64)
    return counts[nodes.after] - counts[:-1]


def loss_matrix(tree: DevianceTree, method: str, loss: Any) -> Floats | None:
    """Read the arguments `method` and `loss`. None stands for the deviance."""
    if choose("method", method, ("deviance", "misclass")) == "deviance":
        if loss is not None:
            raise ControlError("loss counts only with method='misclass'")
        return None
    if not (size := len(tree.levels)):
        raise ControlError("misclassification needs classes, but this is a regression tree")
    matrix = 1 - np.eye(size) if loss is None else numbers("loss", loss)
    if matrix.shape != (size, size) or not (np.abs(matrix) < 1e100).all():
        raise ControlError(
            f"loss must be {size} by {size} finite numbers, with a row for each true class: "
            f"{', '.join(tree.levels)}"
        )
    return matrix


def row_weights(nwts: Any, table: pd.DataFrame) -> Floats:
    if nwts is None:
        return np.ones(len(table))
    return checked_weights(per_row("nwts", nwts, table), table.index)


def new_response(tree: DevianceTree, table: pd.DataFrame) -> Floats | None:
    """Return numbers, or classes from 1, with NaN where missing; None if the table has none."""
    term = parse_term(tree.response)
    if not all(column_names(table).find(name) for name in term.columns):
        return None
    vector = term.evaluate(table)
    if not tree.levels:
        variable = Variable(term.name, "logical" if vector.kind == "logical" else "numeric")
        return np.array(tree.inputs.encode([term], [variable], table)[0], np.float64)
    (codes,) = tree.inputs.encode([term], [Variable(term.name, "factor", tree.levels)], table)
    return np.where(codes > 0, codes, np.nan)
