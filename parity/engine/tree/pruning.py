"""The costs of a deviance tree's nodes, and the steps of pruning its weakest links."""

import math
from typing import Any, NamedTuple

from parity.engine.jit import kernel
from parity.engine.records import Floats, Rows


@kernel
def add_costs(
    parents: Rows, where: Rows, y: Any, weights: Floats, fitted: Floats, costs: Floats
) -> None:
    """Add each row's cost to `costs[0]` of the nodes that it passes, and `costs[1]` of its own.

    For numbers `fitted` has a column of means. For classes it has the cost of each class.
    """
    for row in range(len(where)):
        at = where[row]
        while at >= 0:
            if y.dtype.kind == "f":
                gap = y[row] - fitted[at, 0]
                cost = weights[row] * gap * gap
            else:
                cost = weights[row] * fitted[at, y[row]]
            costs[0, at] += cost
            if at == where[row]:
                costs[1, at] += cost
            at = parents[at]


class Links(NamedTuple):
    """A tree that is being pruned. Each array has an entry per node, in preorder."""

    #: The right child's position, and that of the first node after the subtree.
    right: Rows
    after: Rows
    #: As from `add_costs`: those that decide, and those that are reported.
    costs: Floats
    reported: Floats
    #: The step at which a node became a leaf: 0 if it was grown so, and -1 while it is none.
    steps: Rows
    #: The nodes that remain, and each one's leaves, their cost and the rate at which they save.
    remaining: Rows
    leaves: Rows
    branches: Floats
    rates: Floats


@kernel
def prune_step(links: Links, step: int, alpha: float) -> tuple[int, float, float]:
    """Cut the links whose rate is near `alpha`. Return the leaves, the total and the least rate."""
    at = count = 0
    total, least = 0.0, math.inf
    while at < len(links.right):
        if step and links.steps[at] < 0 and abs(links.rates[at] - alpha) < 1e-4 * (1 + abs(alpha)):
            links.steps[at] = step
        inner = links.steps[at] < 0
        total += links.reported[int(inner), at]
        links.remaining[count] = at
        at, count = at + 1 if inner else links.after[at], count + 1
    for place in range(count - 1, -1, -1):
        at = links.remaining[place]
        links.leaves[at], links.branches[at] = 1, links.costs[0, at]
        if links.steps[at] < 0:
            left, right = at + 1, links.right[at]
            links.leaves[at] = links.leaves[left] + links.leaves[right]
            links.branches[at] = links.costs[1, at] + links.branches[left] + links.branches[right]
            links.rates[at] = (links.costs[0, at] - links.branches[at]) / (links.leaves[at] - 1)
            least = min(least, links.rates[at])
    return links.leaves[0], total, least
