"""The work at one node: its figures, each predictor's offer, and the division of its rows.

A node owns one span of every list of rows. List 0 is in the data's order. Each numeric predictor
has a sorted one, which ends with the rows that lack it.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine.jit import kernel, lengthy
from parity.engine.records import LEFT, RIGHT, STAY, Floats, Records, Rows
from parity.engine.shell_sort import shell_sort
from parity.engine.tree.level_splits import best_levels
from parity.engine.tree.number_splits import best_cut
from parity.engine.tree.records import Problem, Scratch, weight


@kernel
def describe(problem: Problem, rows: Rows, figures: Floats) -> tuple[float, float]:
    """Return the size and the deviance.

    `figures` gets three rows: the weighted sum or each class's weight; the mean or each class's
    share; and the shares' logarithms.
    """
    sums, size, deviance = figures[0], 0.0, 0.0
    for k in range(problem.classes):
        sums[k] = 0.0
    for row in rows:
        size += weight(problem, row)
        if problem.y.dtype.kind == "f":
            sums[0] += weight(problem, row) * problem.y[row]
        else:
            sums[problem.y[row]] += weight(problem, row)
    for k in range(problem.classes):
        even = size == 0 and problem.y.dtype.kind != "f"  # Without weight, all classes are alike.
        figures[1, k] = 1 / problem.classes if even else sums[k] / size
        figures[2, k] = math.log(figures[1, k])
    for row in rows:
        deviance += _misfit(problem, row, figures)
    return size, _scaled(problem, deviance)


def _misfit(problem: Problem, row: int, figures: Floats) -> float:
    if problem.y.dtype.kind == "f":
        gap = problem.y[row] - figures[1, 0]
        return weight(problem, row) * gap * gap
    return weight(problem, row) * figures[2, problem.y[row]]


def _scaled(problem: Problem, misfit: float) -> float:
    return misfit if problem.y.dtype.kind == "f" else -2 * misfit


@kernel
@lengthy
def search(
    problem: Problem,
    lists: Rows,
    span: tuple[int, int],
    columns: Records,
    figures: Floats,
    resort: bool,
    scratch: Scratch,
    offers: Records,
) -> None:
    """Fill in the offers of these predictors, each of which is (its position, its list).

    With `resort`, rows of equal value come in R's order. Otherwise they come in any.
    """
    start, stop = span
    rows, whole = lists[0, start:stop], 0.0
    for row in rows:
        whole += weight(problem, row)
    for at in range(len(columns)):
        column, ordered = columns[at, 0], lists[columns[at, 1], start:stop]
        x, offer = problem.x[column], offers[column]
        count, size, stopped = len(rows), whole, 0.0
        is_factor, again = problem.levels[column] > 0, resort and problem.ties[column]
        if is_factor or again or x[ordered[count - 1]] != x[ordered[count - 1]]:
            count, size = 0, 0.0
            for row in rows:
                if x[row] != x[row]:
                    stopped += _misfit(problem, row, figures)
                else:
                    scratch.keys[count], scratch.rows[count] = x[row], row
                    count, size = count + 1, size + weight(problem, row)
        if is_factor:
            score, offer.left, offer.present = best_levels(problem, column, rows, whole, scratch)
        else:
            if again:
                shell_sort(scratch.keys, scratch.rows, count)
                ordered = scratch.rows
            score, offer.cut = best_cut(problem, column, ordered[:count], size, scratch)
        offer.stopped = _scaled(problem, stopped)
        offer.score = score + offer.stopped


@kernel
def direct(x: Floats, rows: Rows, cut: float, left: int, sides: Any) -> tuple[int, int]:
    """Note each row's side, and count both. `left` has the bits of a factor's levels, or is 0."""
    lefts = rights = 0
    for row in rows:
        side = STAY
        if x[row] == x[row]:
            goes = left >> int(x[row]) & 1 if left else int(x[row] <= cut)
            side = RIGHT - goes * (RIGHT - LEFT)
        sides[row] = side
        lefts, rights = lefts + (side == LEFT), rights + (side == RIGHT)
    return lefts, rights


@kernel
def divide(lists: Rows, span: tuple[int, int], sides: NDArray[np.uint8], spare: Rows) -> None:
    """In each list, put the rows that go left first and those that go right next, in order."""
    for at in range(len(lists)):
        rows, lefts, rights = lists[at, span[0] : span[1]], 0, 0
        for row in rows:
            rows[lefts] = spare[rights] = row
            lefts, rights = lefts + (sides[row] == LEFT), rights + (sides[row] == RIGHT)
        for place in range(rights):
            rows[lefts + place] = spare[place]
