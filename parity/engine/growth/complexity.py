"""What is derived from a finished tree: capped complexities, the cp table, each row's node."""

import numpy as np
from numpy.typing import NDArray

from parity.engine.jit import kernel
from parity.engine.records import Floats, Records, Rows
from parity.engine.threads import ThreadPool

# Table rows summed at a time: few enough to stay in the processor's cache.
_ROWS_PER_CALL = 4096


@kernel
def cap_complexities(nodes: Records) -> None:
    """Lower each node's complexity to its parent's, from the top down."""
    for at in range(len(nodes)):
        node = nodes[at]
        if node.right > 0:
            left, right = nodes[at + 1], nodes[node.right]
            left.complexity = min(left.complexity, node.complexity)
            right.complexity = min(right.complexity, node.complexity)


@kernel
def locate_rows(
    nodes: Records, rows: Rows, starts: NDArray[np.int32], out: NDArray[np.int32]
) -> None:
    """Write each row's 1-based node, given list 0 after growth."""
    starts[0] = 0
    for at in range(len(nodes)):
        node, first = nodes[at], starts[at]
        if node.right > 0:
            starts[at + 1], starts[node.right] = first, first + nodes[at + 1].n
            first += nodes[at + 1].n + nodes[node.right].n
        for i in range(first, starts[at] + node.n):
            out[rows[i]] = at + 1


def cp_table(nodes: Records, alpha: float, pool: ThreadPool) -> Floats:
    """Return the rows of (threshold, splits, risk), not yet divided by the root's risk."""
    complexity = nodes["complexity"]
    if len(nodes) == 1:
        return np.array([[complexity[0], 0.0, nodes["risk"][0]]])
    ascending = np.maximum(complexity, alpha)
    ascending.sort()
    leaf_from, split_from, n_splits = np.zeros((3, len(nodes) + 1), np.int64)
    count = _rank(nodes, ascending, leaf_from, split_from, n_splits)
    risks = np.zeros(count)

    def add(start: int) -> None:
        _add_risks(nodes, leaf_from, split_from, start, risks[start : start + _ROWS_PER_CALL])

    pool.each(add, range(0, count, _ROWS_PER_CALL))
    return np.array((ascending[:count][::-1], n_splits[:count], risks)).T.copy()


@kernel
def _rank(
    nodes: Records,
    ascending: Floats,
    leaf_from: NDArray[np.int64],
    split_from: NDArray[np.int64],
    n_splits: NDArray[np.int64],
) -> int:
    """Move the distinct thresholds to the front, and return how many rows the table has for them.

    A node is split from the row after its own threshold's. It is a leaf from its parent's on.
    """
    count = 1
    for threshold in ascending:
        if threshold > ascending[count - 1]:
            ascending[count] = threshold
            count += 1
    for at in range(len(nodes)):
        node, low, high = nodes[at], 0, count - 1
        while node.right > 0 and low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ascending[middle] < node.complexity else (low, middle)
        split_from[at] = count - low
        if node.right > 0:
            leaf_from[at + 1] = leaf_from[node.right] = count - low
            n_splits[count - low] += 1
    for row in range(1, count):
        n_splits[row] += n_splits[row - 1]
    return count


@kernel
def _add_risks(
    nodes: Records,
    leaf_from: NDArray[np.int64],
    split_from: NDArray[np.int64],
    start: int,
    out: Floats,
) -> None:
    # Preorder meets the leaves of every pruned tree from left to right, which is R's order.
    for at in range(len(nodes)):
        risk = nodes[at].risk
        leaf_in = out[max(leaf_from[at] - start, 0) : max(split_from[at] - start, 0)]
        for j in range(len(leaf_in)):
            leaf_in[j] += risk
