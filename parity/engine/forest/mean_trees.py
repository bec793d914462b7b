"""Grow one regression tree."""

import numpy as np

from parity.engine.forest.draws import contest, deal, wins_tie
from parity.engine.forest.growth import Growth, add_children, refill
from parity.engine.forest.mean_splits import MeanSearch, cut_at, level_means, list_keys, score_gaps
from parity.engine.forest.records import LEAF, Columns, Floats, Limits, Nodes, Rows, merged
from parity.engine.forest.sorting import LOWER_HALF, Sorter, sort_as_r
from parity.engine.jit import inner, kernel
from parity.engine.twister import State


@inner
def _running_means(first: Floats, second: Floats) -> tuple[float, float]:
    """Return two means, built entry by entry. Each division waits for the last, so two overlap."""
    one = two = 0.0
    for i in range(max(len(first), len(second))):
        if i < len(first):
            one = (i * one + first[i]) / (i + 1)
        if i < len(second):
            two = (i * two + second[i]) / (i + 1)
    return one, two


@merged
def _divide(
    rows: Rows, column: int, cut: float, columns: Columns, means: Floats, spare: Rows
) -> int:
    """Move the entries with a key up to `cut` to the front, keeping the order. Return how many."""
    x, rank, categorical = columns.x[column], columns.rank[column], columns.levels[column] > 1
    lefts = rights = np.uint64(0)
    for row in rows:
        goes_left = (means[rank[row]] if categorical else x[row]) <= cut
        rows[lefts] = spare[rights] = row
        lefts += np.uint64(goes_left)
        rights += np.uint64(not goes_left)
    for i in range(np.int64(rights)):
        rows[lefts + np.uint64(i)] = spare[i]
    return np.int64(lefts)  # type: ignore[return-value]


@kernel
def grow_mean_tree(
    drawn: Rows,
    limits: Limits,
    columns: Columns,
    search: MeanSearch,
    sorter: Sorter,
    growth: Growth,
    tree: Nodes,
    state: State,
) -> int:
    """Grow a tree and return its size."""
    for i in range(len(drawn)):
        growth.line[i], search.z[i] = drawn[i], search.response[drawn[i]]
    growth.start[0], growth.stop[0] = 0, len(drawn)
    tree.value[0] = _running_means(search.z[: len(drawn)], search.z[:0])[0]
    node, size = -1, 1
    while node + 1 < size:
        node += 1
        tree.column[node], tree.left[node], tree.cut[node] = LEAF, 0, 0.0
        start, stop = np.int64(growth.start[node]), np.int64(growth.stop[node])
        rows, z = growth.line[start:stop], search.z[start:stop]
        if size >= limits.nodes or (node > 0 and len(rows) <= limits.nodesize):
            continue

        total = len(rows) * tree.value[node]
        record, ties, best, best_cut, cut, column = 0.0, 1, LEAF, 0.0, 0.0, 0
        refill(growth.pool)
        for turn in range(limits.mtry):
            column = np.int64(deal(growth.pool, len(growth.pool) - turn, state))
            gaps = score_gaps(rows, z, total, column, columns, search, sorter)
            if gaps == 0:
                continue
            score, holder = contest(search.scores[:gaps], 0.0, False, state)
            if holder >= 0:  # Otherwise the column inherits an earlier one's cut, as in R.
                cut = cut_at(holder, column, columns, search)
            if score > record:
                record, ties, best, best_cut = score, 2, column, cut
                state[0] += 1
            elif score == record:
                ties += 1
                if wins_tie(ties, False, state):
                    best, best_cut = column, cut
        if best == LEAF:
            continue

        growth.gains[best] += record
        levels, stored = columns.levels[best], best_cut
        if levels > 1:
            level_means(rows, z, columns.rank[best], levels, search)
            code = 0
            for level in range(levels):
                code |= np.int64(search.means[level] < best_cut) << level  # type: ignore[assignment]
            stored = float(code)
        lefts = _divide(rows, best, best_cut, columns, search.means, sorter.low)
        if lefts == len(rows):
            lefts -= 1
        elif lefts == 0:
            # An inherited cut lies below every entry. R then takes an entry from elsewhere.
            list_keys(rows, z, column, columns, search, sorter)
            sort_as_r(len(rows), sorter)
            for i in range(len(rows) - 1, 0, -1):
                rows[i] = rows[i - 1]
            rows[0], lefts = drawn[start + (sorter.items[0] & LOWER_HALF)], 1
        for i in range(len(rows)):
            z[i] = search.response[rows[i]]
        tree.value[size], tree.value[size + 1] = _running_means(z[:lefts], z[lefts:])
        size = add_children(node, size, best, stored, lefts, growth, tree)
    return size
