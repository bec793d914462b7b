"""The constants that each distribution fits: the score to start from, and the leaves' values."""

import math
from typing import Any, NamedTuple

import numpy as np

from parity.engine.gbm.losses import TINY, exponential, logistic
from parity.engine.gbm.records import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    LEAF,
    MULTINOMIAL,
    POISSON,
    Floats,
    Rows,
    Rules,
    Scores,
    Table,
    enough,
)
from parity.engine.gbm.sorting import Sorter, new_sorter, sort_rows
from parity.engine.weights import weight

#: The size of the last step towards the bernoulli's start, and the most steps.
_CLOSE, _PATIENCE = 0.0001, 1000
#: R keeps a poisson score within this, unless there is an offset.
_LIMIT = 19.0
_SEEKING, _HALVED, _FOUND = range(3)
#: For one leaf: two sums, two extremes of the scores, and how far its median is known.
_TALLY = np.dtype([*((name, "f8") for name in ("above", "below", "low", "high")), ("stage", "i8")])


class Ledger(NamedTuple):
    tallies: Any
    #: For medians: each row's residual, and the rows in their order.
    residuals: Floats
    ascending: Rows
    sorter: Sorter


def new_ledger(table: Table, rules: Rules) -> Ledger:
    rows = table.training if rules.distribution == LAPLACE else 0
    tallies = np.zeros(3 * rules.splits + 1, _TALLY)
    return Ledger(tallies, np.empty(rows), np.empty(rows, np.uint32), new_sorter(rows))


def first_score(table: Table, rules: Rules, scores: Scores, ledger: Ledger) -> float:
    """Return R's ``initF``. The scores and places are still 0, and `outside` has all rows."""
    kind, rows = rules.distribution, scores.outside[: table.training]
    if kind == MULTINOMIAL:
        return 0.0
    if kind == LAPLACE:
        _medians(rows, 1, table, scores, ledger)
        return ledger.tallies[0].low
    if kind == BERNOULLI and rules.has_offset:
        return _by_newton(table)
    above = below = 0.0
    for row in rows:
        y, offset, w = table.y[row], table.offset[row], weight(table.weights, row)
        if kind == ADABOOST:
            above += w * exponential(y, offset) if y == 1 else 0.0
            below += w * exponential(y, offset) if y == 0 else 0.0
        else:
            above += w * (y - offset if kind == GAUSSIAN else y)
            below += w * math.exp(offset) if kind == POISSON else w
    if kind == GAUSSIAN:
        return above / below
    odds = math.log(above / (below - above if kind == BERNOULLI else below))
    return 0.5 * odds if kind == ADABOOST else odds


def _by_newton(table: Table) -> float:
    score = 0.0
    for _ in range(_PATIENCE):
        above = below = 0.0
        for row in range(table.training):
            w, p = weight(table.weights, row), logistic(table.offset[row] + score)
            above, below = above + w * (table.y[row] - p), below + w * p * (1 - p)
        score += above / below
        if not abs(above / below) > _CLOSE:
            return score
    return math.nan


def _clear(tallies: Any) -> None:
    for tally in tallies:
        tally.above, tally.below, tally.stage = 0.0, 0.0, _SEEKING
        tally.low, tally.high = math.inf, -math.inf


def _medians(rows: Rows, size: int, table: Table, scores: Scores, ledger: Ledger) -> None:
    """Put each node's weighted median of the residuals into its tally's `low`."""
    _clear(ledger.tallies[:size])
    for row in rows:
        ledger.residuals[row] = table.y[row] - table.offset[row] - scores.f[0, row]
        ledger.tallies[scores.place[row]].above += weight(table.weights, row)
    sort_rows(ledger.residuals, rows, ledger.ascending, ledger.sorter)
    for row in ledger.ascending[: len(rows)]:
        tally, w = ledger.tallies[scores.place[row]], weight(table.weights, row)
        tally.below += w
        if tally.stage == _SEEKING and tally.below >= 0.5 * tally.above:
            tally.low = ledger.residuals[row]
            tally.stage = _HALVED if tally.below == 0.5 * tally.above else _FOUND
        elif tally.stage == _HALVED and w > 0:
            tally.low, tally.stage = 0.5 * (tally.low + ledger.residuals[row]), _FOUND


def _add_up(
    rows: Rows, size: int, table: Table, rules: Rules, scores: Scores, ledger: Ledger
) -> None:
    kind = rules.distribution
    _clear(ledger.tallies[:size])
    for row in rows:
        tally, w = ledger.tallies[scores.place[row]], weight(table.weights, row)
        y, z = table.y[row], scores.z[row]
        if kind == BERNOULLI:
            above, below = w * z, w * (y - z) * (1 - y + z)
        elif kind == ADABOOST:
            above, below = w * -z, w * abs(z)
        elif kind == POISSON:
            above, below = w * y, w * math.exp(scores.f[0, row] + table.offset[row])
        else:
            above, below = w * z, w * abs(z) * (1 - abs(z))
        tally.above, tally.below = tally.above + above, tally.below + below
    if kind == POISSON and not rules.has_offset:
        for row in range(table.training):
            tally, f = ledger.tallies[scores.place[row]], scores.f[0, row]
            tally.low, tally.high = min(tally.low, f), max(tally.high, f)


def fill_values(nodes: Any, table: Table, rules: Rules, scores: Scores, ledger: Ledger) -> None:
    """Give a value to each leaf, and then to each inner node."""
    kind, rows = rules.distribution, scores.inside[: rules.bag]
    if kind == LAPLACE:
        _medians(rows, len(nodes), table, scores, ledger)
    elif kind != GAUSSIAN:
        _add_up(rows, len(nodes), table, rules, scores, ledger)
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        if node.column == LEAF:
            node.value = _leaf_value(node, ledger.tallies[at], rules)
            continue
        left, right, missing = nodes[node.left], nodes[node.left + 1], nodes[node.left + 2]
        total = left.weight * left.value + right.weight * right.value
        # In R, a mean of weightless rows stays NaN.
        empty = not enough(missing.count, rules.fewest) or missing.value != missing.value
        if missing.column == LEAF and empty:
            node.value = missing.value = total / (left.weight + right.weight)
        else:
            total += missing.weight * missing.value
            node.value = total / (left.weight + right.weight + missing.weight)


def _leaf_value(node: Any, tally: Any, rules: Rules) -> float:
    kind, above, below = rules.distribution, tally.above, tally.below
    if kind == BERNOULLI or kind == ADABOOST:  # noqa: SIM109 (kernels have no `in`)
        return above / below if below != 0 else 0.0
    if kind == POISSON:
        value = -_LIMIT if above == 0 else 0.0 if below == 0 else math.log(above / below)
        return max(min(value, _LIMIT - tally.high), -_LIMIT - tally.low)
    if kind == GAUSSIAN or not enough(node.count, rules.fewest):
        return node.total / node.weight
    if kind == LAPLACE:
        return 0.0 if tally.stage == _SEEKING else tally.low
    return above / (below if below > 0 else TINY)
