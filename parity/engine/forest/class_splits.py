"""The best split of a classification node on one column."""

from typing import Any, NamedTuple

import numpy as np

from parity.engine.forest.draws import contest, uniform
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
from parity.engine.jit import inner
from parity.engine.twister import State

#: Up to this many levels, every subset is tried.
_FEW_LEVELS = 10
_RANDOM_SETS = 512
_LEAST_SIDE, _LEAST_LEFT = 1e-5, 1e-8
_LEAST_SIDE_SINGLE = float(np.float32(_LEAST_SIDE))


class ClassSearch(NamedTuple):
    """The response, and scratch space."""

    #: Each row's class from 0, and its weight in this tree.
    label: Rows
    weight: Floats
    #: Whether every class weight is exactly 1, so that sums are exact in any order.
    whole: bool
    #: Per class: the node's weight, and that left and right of a cut.
    totals: Floats
    left: Floats
    right: Floats
    #: Weights per value or level and class. Clear between uses.
    counts: Floats
    #: Per level its weight, and its key; then per set of levels and class, the weight.
    level_weights: Floats
    level_keys: Floats
    set_weights: Floats
    #: What crosses the cut, in order: rows, or all of a class's rows of one value.
    labels: Rows
    weights: Floats
    ranks: Rows
    #: Per gap: its score, and the place of what crossed last.
    scores: Floats
    places: Rows


def new_class_search(label: Rows, classes: int, whole: bool) -> ClassSearch:
    n = len(label)
    return ClassSearch(
        label,
        np.empty(n),
        whole,
        np.empty(classes),
        np.empty(classes),
        np.empty(classes),
        np.zeros(max(4 * n, MAX_LEVELS * classes)),
        np.empty(MAX_LEVELS),
        np.empty(MAX_LEVELS),
        np.empty(_RANDOM_SETS * classes),
        np.empty(n + 1, np.uint32),
        np.empty(n + 1),
        np.empty(n + 1, np.uint32),
        np.empty(n),
        np.empty(n, np.uint32),
    )


@merged
def order_rows(rows: Rows, place: Rows, sorter: Sorter) -> None:
    """Put the rows in `sorter.high`, in a column's order."""
    if marking_pays(len(rows), sorter):
        for row in rows:
            sorter.low[place[row]] = row
            mark(place[row], sorter)
        for i in range(list_marked(sorter)):
            sorter.high[i] = sorter.low[sorter.high[i]]
        return
    for i in range(len(rows)):
        sorter.items[i] = np.int64(place[rows[i]]) << 32 | np.int64(rows[i])
    if len(rows) <= SHORT:
        sort_short(sorter.items[: len(rows)], sorter.keys, sorter.stack)
    else:
        sort_as_r(len(rows), sorter)
    for i in range(len(rows)):
        sorter.high[i] = sorter.items[i] & LOWER_HALF


@merged
def _count(rows: Rows, rank: Rows, search: ClassSearch) -> None:
    classes = np.uint64(len(search.totals))
    for row in rows:
        search.counts[rank[row] * classes + search.label[row]] += search.weight[row]


@merged
def _line_up_counts(values: int, search: ClassSearch) -> Any:
    count = cell = np.uint64(0)
    for value in range(values):
        for k in range(len(search.totals)):
            weight, search.counts[cell] = search.counts[cell], 0.0
            search.labels[count], search.weights[count], search.ranks[count] = k, weight, value
            count += np.uint64(weight > 0)
            cell += np.uint64(1)
    return np.int64(count)


@merged
def search_numeric(
    rows: Rows,
    column: int,
    total: float,
    squares: float,
    record: float,
    columns: Columns,
    search: ClassSearch,
    sorter: Sorter,
    state: State,
) -> tuple[float, int, float]:
    """Return the record and, if this column took it, the last rank to go left and the cut."""
    rank, first = columns.rank[column], columns.first_value[column]
    values, count = columns.first_value[column + 1] - first, len(rows)
    if search.whole and values * len(search.totals) <= 4 * count:
        _count(rows, rank, search)
        count = _line_up_counts(values, search)
    else:
        order_rows(rows, columns.place[column], sorter)
        for i in range(count):
            row = sorter.high[i]
            search.labels[i], search.weights[i] = search.label[row], search.weight[row]
            search.ranks[i] = rank[row]

    left, right = search.left, search.right
    for k in range(len(left)):
        left[k], right[k] = 0.0, search.totals[k]
    left_total, left_squares, gaps = 0.0, 0.0, np.uint64(0)
    for i in range(count - 1):
        k, weight = search.labels[i], search.weights[i]
        left_squares += weight * (2 * left[k] + weight)
        squares += weight * (-2 * right[k] + weight)
        left[k] += weight
        right[k] -= weight
        left_total += weight
        total -= weight
        search.scores[gaps], search.places[gaps] = left_squares / left_total + squares / total, i
        heavy = min(left_total, total) > _LEAST_SIDE_SINGLE
        gaps += np.uint64(heavy & (search.ranks[i] < search.ranks[i + 1]))
    record, holder = contest(search.scores[:gaps], record, True, state)
    if holder < 0:
        return record, -1, 0.0
    at = np.int64(search.places[holder])
    below, above = search.ranks[at], search.ranks[at + 1]
    cut = (columns.values[first + below] + columns.values[first + above]) / 2
    return record, np.int64(below), cut  # type: ignore[return-value]


@merged
def _set_score(left: Floats, totals: Floats, total: float) -> float:
    """Return the score of sending these class weights left, or NaN if a side is empty."""
    left_total = left_squares = right_squares = 0.0
    for k in range(len(totals)):
        left_total += left[k]
        left_squares += left[k] * left[k]
        right_squares += (totals[k] - left[k]) * (totals[k] - left[k])
    if left_total <= _LEAST_LEFT or total - left_total <= _LEAST_SIDE:
        return np.nan
    return left_squares / left_total + right_squares / (total - left_total)


@merged
def _every_set(levels: int, total: float, record: float, search: ClassSearch) -> tuple[float, int]:
    classes, sums, best = len(search.totals), search.set_weights, -1
    for k in range(classes):
        sums[k] = 0.0
    absent = 0
    for level in range(levels - 1):
        if search.level_weights[level] == 0:
            # A set with an absent level only equals the same set without it, which came earlier.
            absent |= 1 << level
            continue
        for rest in range(1 << level):
            if rest & absent:
                continue
            code = rest | 1 << level
            left = sums[code * classes : (code + 1) * classes]
            for k in range(classes):
                left[k] = sums[rest * classes + k] + search.counts[level * classes + k]
            score = _set_score(left, search.totals, total)
            if score > record:
                record, best = score, code
    return record, best


@inner
def _random_sets(
    levels: int,
    total: float,
    record: float,
    counts: Floats,
    totals: Floats,
    left: Floats,
    state: State,
) -> tuple[float, int]:
    classes, best = len(totals), -1
    for _ in range(_RANDOM_SETS):
        code = 0
        for level in range(levels):
            code |= np.int64(uniform(state) > 0.5) << level  # type: ignore[assignment]
        for k in range(classes):
            weight = 0.0
            for level in range(levels):
                weight += counts[np.uint64(level * classes + k)] * (code >> level & 1)
            left[k] = weight
        score = _set_score(left, totals, total)
        if score > record:
            record, best = score, code
    return record, best


@merged
def _ordered_sets(
    levels: int, total: float, record: float, search: ClassSearch, sorter: Sorter
) -> tuple[float, int]:
    """Two classes: cut the levels in the order of their share of the first."""
    counts, weights, keys = search.counts, search.level_weights, search.level_keys[:levels]
    for level in range(levels):
        keys[level] = counts[2 * level] / weights[level] if weights[level] else 0.0
    for level in range(levels):
        sorter.items[level] = rank_among(keys, keys[level]) << 32 | level
    sort_as_r(levels, sorter)
    left_0 = left_1 = left_total = 0.0
    right_0, right_1, cut = search.totals[0], search.totals[1], -1.0
    for i in range(levels - 1):
        level, following = sorter.items[i] & LOWER_HALF, sorter.items[i + 1] & LOWER_HALF
        left_0, right_0 = left_0 + counts[2 * level], right_0 - counts[2 * level]
        left_1, right_1 = left_1 + counts[2 * level + 1], right_1 - counts[2 * level + 1]
        left_total, total = left_total + weights[level], total - weights[level]
        if keys[level] < keys[following] and min(left_total, total) > _LEAST_SIDE:
            score = (left_0 * left_0 + left_1 * left_1) / left_total
            score += (right_0 * right_0 + right_1 * right_1) / total
            if score > record:
                record, cut = score, (keys[level] + keys[following]) / 2
    code = 0
    for level in range(levels):
        code |= np.int64(keys[level] < cut) << level  # type: ignore[assignment]
    return record, code if cut >= 0 else -1


@merged
def search_levels(
    rows: Rows,
    column: int,
    total: float,
    record: float,
    columns: Columns,
    search: ClassSearch,
    sorter: Sorter,
    state: State,
) -> tuple[float, int]:
    """Return the record, and the bits of the left levels if this column took it, else -1."""
    levels, classes, counts = columns.levels[column], len(search.totals), search.counts
    _count(rows, columns.rank[column], search)
    present, code = 0, -1
    for level in range(levels):
        weight = 0.0
        for k in range(classes):
            weight += counts[level * classes + k]
        search.level_weights[level] = weight
        present += weight > 0
    if present > 1:
        if levels <= _FEW_LEVELS:
            record, code = _every_set(levels, total, record, search)
        elif classes == 2:
            record, code = _ordered_sets(levels, total, record, search, sorter)
        else:
            record, code = _random_sets(
                levels, total, record, counts, search.totals, search.left, state
            )
    for cell in range(levels * classes):
        counts[cell] = 0.0
    return record, code
