"""Send rows down a tree, and count the trees' votes."""

from typing import NamedTuple

import numpy as np

from parity.engine.forest.draws import contest
from parity.engine.forest.records import LEAF, Floats, Longs, Nodes, Rows, merged
from parity.engine.jit import kernel
from parity.engine.twister import State


class Descent(NamedTuple):
    """The rows that go down, and scratch space. All lists are equally long."""

    #: A row per column, with a categorical one's codes from 1, and its number of levels or 1.
    x: Floats
    levels: Longs
    rows: Rows
    #: For each of `rows`, the row whose value it takes in a permuted column.
    donors: Rows
    #: The result: each row's leaf.
    leaves: Rows
    moving: Rows


def new_descent(x: Floats, levels: Longs, count: int) -> Descent:
    rows, donors, leaves, moving = (np.zeros(count + 1, np.uint32) for _ in range(4))
    return Descent(x, levels, rows, donors, leaves, moving)


@kernel
def descend(tree: Nodes, count: int, permuted: int, descent: Descent) -> None:
    """Find the leaves of the first `count` rows. `permuted` is a column, or `LEAF` for none.

    All rows take one step before any takes the next, so that no step waits for another.
    """
    x, leaves, moving = descent.x, descent.leaves, descent.moving
    for i in range(count):
        leaves[i], moving[i] = 0, i
    if tree.column[0] == LEAF:
        return
    while count:
        kept = np.uint64(0)
        for i in moving[:count]:
            node = leaves[i]
            column, cut = np.uint32(tree.column[node]), tree.cut[node]
            own, donor = descent.rows[i], descent.donors[i]
            value = x[column, donor if column == permuted else own]
            categorical = descent.levels[column] > 1
            bits, code = np.int64(cut * categorical), np.int64(value * categorical)
            by_level = (bits >> ((code - 1) & 63) & 1) != 0
            goes_left = by_level | ((value <= cut) & (not categorical))
            child = np.uint32(tree.left[node] + np.uint32(not goes_left))
            leaves[i], moving[kept] = child, i
            kept += np.uint64(tree.column[child] != LEAF)
        count = np.int64(kept)  # type: ignore[assignment]


@merged
def fill_scores(votes: Rows, cutoff: Floats, scores: Floats) -> None:
    total = 0
    for count in votes:
        total += count
    for k in range(len(votes)):
        scores[k] = votes[k] / total / cutoff[k]


@kernel
def add_votes(value: Floats, leaves: Rows, votes: Rows) -> None:
    for i in range(len(votes)):
        votes[i, np.int64(value[leaves[i]]) - 1] += 1


@kernel
def elect(votes: Rows, cutoff: Floats, scores: Floats, winners: Longs, state: State) -> None:
    """Write each row's class from 0: the one whose share of the votes is largest for its cutoff."""
    for row in range(len(votes)):
        fill_scores(votes[row], cutoff, scores)
        winners[row] = contest(scores, 0.0, False, state)[1]
