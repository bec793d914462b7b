"""Scoring held-out rows against the trees that were grown without them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine.criteria.criterion import Criterion, row_error
from parity.engine.jit import kernel, weight
from parity.engine.records import Floats, Records, Shape
from parity.engine.routing import child_of
from parity.engine.sorted_table import Table
from parity.engine.threads import ThreadPool

_CELLS_PER_CALL = 1 << 18


@dataclass(frozen=True)
class Fold:
    """A fold's held-out rows, its tree, and its training weight over the previous fold's."""

    held_out: NDArray[np.int64]
    tree: Shape
    growth: float


def descents(
    table: Table, folds: list[Fold], thresholds: Floats, pool: ThreadPool
) -> Iterator[tuple[Shape, NDArray[np.int64], NDArray[np.int32]]]:
    """Yield a tree, some of its held-out rows, and their node per threshold, in R's order.

    Where a row should descend but cannot, its node k is given as ~k.
    """
    step = max(1, _CELLS_PER_CALL // len(thresholds))
    for fold in folds:
        with np.errstate(all="ignore"):
            thresholds = thresholds * fold.growth
        for start in range(0, len(fold.held_out), step):
            pool.check()
            rows = fold.held_out[start : start + step]
            nodes = np.empty((len(rows), len(thresholds)), np.int32)
            _descend(table.columns, fold.tree, rows, thresholds, nodes)
            yield fold.tree, rows, nodes


def cross_validate(
    table: Table, crit: Criterion, folds: list[Fold], cp: Floats, mass: float, pool: ThreadPool
) -> tuple[Floats, Floats, bool]:
    """Return unscaled `xerror` and `xstd`, and whether some row borrowed another's error."""
    sums, borrowed = np.zeros((3, len(cp))), False
    with np.errstate(all="ignore"):
        thresholds = np.concatenate(([10 * cp[0]], np.sqrt(cp[:-1] * cp[1:])))
        for tree, rows, nodes in descents(table, folds, thresholds, pool):
            borrowed |= _add_errors(crit, tree.nodes, rows, nodes, sums[0], sums[1], sums[2])
        return sums[1], np.sqrt(sums[2] - sums[1] * sums[1] / mass), borrowed


@kernel
def _descend(columns: Records, tree: Shape, rows: Any, thresholds: Floats, out: Any) -> None:
    for i in range(len(rows)):
        at = 0
        for j in range(len(thresholds)):
            while at >= 0 and thresholds[j] < tree.nodes[at].complexity:
                child = child_of(columns, tree, at, rows[i], True)
                at = ~at if child == at else child
            out[i, j] = at


@kernel
def _add_errors(
    crit: Criterion,
    nodes: Records,
    rows: Any,
    reached: Any,
    errors: Floats,
    totals: Floats,
    squares: Floats,
) -> bool:
    borrowed = False
    for i in range(len(rows)):
        at, error = -1, 0.0
        for j in range(len(errors)):
            if reached[i, j] < 0:
                # R leaves the previous held-out row's errors in place.
                borrowed = True
                break
            if reached[i, j] != at:
                at = reached[i, j]
                error = row_error(crit, rows[i], nodes[at].value)
            errors[j] = error
        w = weight(crit.w, rows[i])
        for j in range(len(errors)):
            totals[j] += errors[j] * w
            squares[j] += errors[j] * errors[j] * w
    return borrowed
