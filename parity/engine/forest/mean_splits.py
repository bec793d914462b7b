"""The gaps of one column at a regression node, with the sums on either side."""

from typing import Any, NamedTuple

import numpy as np

from parity.engine.forest.records import MAX_LEVELS, Columns, Floats, Rows, merged
from parity.engine.forest.sorting import (
    LOWER_HALF,
    SHORT,
    Sorter,
    list_marked,
    mark,
    marking_pays,
    rank_among,
    sort_as_r,
    sort_short,
)


class MeanSearch(NamedTuple):
    """The response, and scratch space."""

    #: The centred response by row, and by place in the line.
    response: Floats
    z: Floats
    #: By rank: the response, and how many entries have it. `copies` is clear between uses.
    ranked: Floats
    copies: Rows
    #: Per level: its mean at this node, its count, and how many levels have a smaller mean.
    means: Floats
    counts: Rows
    level_ranks: Rows
    #: Per run of equal keys: its rank, and the entries and sums either side of the gap after it.
    ranks: Rows
    lefts: Floats
    left_sums: Floats
    right_sums: Floats
    scores: Floats


def new_mean_search(response: Floats) -> MeanSearch:
    n = len(response)
    return MeanSearch(
        response,
        np.empty(n),
        np.empty(n),
        np.zeros(n, np.uint32),
        np.empty(MAX_LEVELS),
        np.empty(MAX_LEVELS, np.uint32),
        np.empty(MAX_LEVELS, np.uint32),
        np.empty(n, np.uint32),
        np.empty(n),
        np.empty(n),
        np.empty(n),
        np.empty(n),
    )


@merged
def level_means(rows: Rows, z: Floats, rank: Rows, levels: int, search: MeanSearch) -> None:
    for level in range(levels):
        search.means[level], search.counts[level] = 0.0, 0
    for i in range(len(rows)):
        search.means[rank[rows[i]]] += z[i]
        search.counts[rank[rows[i]]] += 1
    for level in range(levels):
        search.means[level] /= max(search.counts[level], 1)


@merged
def list_keys(
    rows: Rows, z: Floats, column: int, columns: Columns, search: MeanSearch, sorter: Sorter
) -> bool:
    """Make an item of each entry's key and place. Return whether any two keys differ."""
    rank, levels, items = columns.rank[column], columns.levels[column], sorter.items
    if levels > 1:
        level_means(rows, z, rank, levels, search)
        for level in range(levels):
            if search.counts[level]:
                search.level_ranks[level] = rank_among(search.means[:levels], search.means[level])
    in_any, in_all = 0, -1
    for i in range(len(rows)):
        key = np.int64(search.level_ranks[rank[rows[i]]] if levels > 1 else rank[rows[i]])
        items[i] = key << 32 | i
        in_any, in_all = in_any | key, in_all & key  # type: ignore[assignment]
    return in_any != in_all


@merged
def _runs_by_marks(
    rows: Rows, z: Floats, rank: Rows, total: float, search: Any, sorter: Any
) -> int:
    """Add up a column whose equal values have equal responses, so that no order is needed."""
    for i in range(len(rows)):
        key = rank[rows[i]]
        search.ranked[key] = z[i]
        search.copies[key] += 1
        mark(key, sorter)
    runs, count, left = list_marked(sorter), 0, 0.0
    for run in range(runs):
        key = sorter.high[run]
        value, copies = search.ranked[key], np.int64(search.copies[key])
        search.copies[key] = 0
        # A row is mostly drawn up to three times. Adding 0 is quicker than guessing how often.
        second, third = value * (copies > 1), value * (copies > 2)
        left, total = left + value + second + third, total - value - second - third
        for _ in range(3, copies):
            left, total = left + value, total - value
        count += copies  # type: ignore[assignment]
        search.ranks[run], search.lefts[run] = key, count
        search.left_sums[run], search.right_sums[run] = left, total
    return runs


@merged
def _runs_of_items(z: Floats, total: float, search: MeanSearch, sorter: Sorter) -> Any:
    items, run, left = sorter.items, np.uint64(0), 0.0
    items[len(z)] = -1
    for i in range(len(z)):
        value = z[np.uint64(items[i] & LOWER_HALF)]
        left, total = left + value, total - value
        search.ranks[run], search.lefts[run] = items[i] >> 32, i + 1
        search.left_sums[run], search.right_sums[run] = left, total
        run += np.uint64(items[i] >> 32 != items[i + 1] >> 32)
    return np.int64(run)


@merged
def score_gaps(
    rows: Rows,
    z: Floats,
    total: float,
    column: int,
    columns: Columns,
    search: MeanSearch,
    sorter: Sorter,
) -> int:
    """Fill `search.scores` and return how many gaps there are."""
    count, any_order = len(rows), not columns.order_matters[column]
    if any_order and marking_pays(count, sorter):
        runs = _runs_by_marks(rows, z, columns.rank[column], total, search, sorter)
    elif list_keys(rows, z, column, columns, search, sorter):
        if any_order and count <= SHORT:
            sort_short(sorter.items[:count], sorter.keys, sorter.stack)
        else:
            sort_as_r(count, sorter)
        runs = _runs_of_items(z, total, search, sorter)
    else:
        return 0
    unsplit = total * total / count
    for gap in range(runs - 1):
        left, right, lefts = search.left_sums[gap], search.right_sums[gap], search.lefts[gap]
        search.scores[gap] = left * left / lefts + right * right / (count - lefts) - unsplit
    return runs - 1


@merged
def _key_of(rank: Any, column: int, columns: Columns, search: MeanSearch) -> float:
    if columns.levels[column] == 1:
        return columns.values[columns.first_value[column] + rank]
    level = 0
    while not (search.counts[level] and search.level_ranks[level] == rank):
        level += 1
    return search.means[level]


@merged
def cut_at(gap: int, column: int, columns: Columns, search: MeanSearch) -> float:
    below = _key_of(search.ranks[gap], column, columns, search)
    return (below + _key_of(search.ranks[gap + 1], column, columns, search)) / 2
