"""Grow one deviance tree, depth first.

R sorts every predictor at every node. Here each is sorted once. Only the order of equal values
then differs from R's, and that only changes how sums are rounded. So R's sort is repeated just
where rounding could decide.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parity.engine.records import MAX_DEPTH, Floats, Rows
from parity.engine.row_order import RADIX_SORT_ROWS, sort_column
from parity.engine.threads import ThreadPool
from parity.engine.tree.nodes import describe, direct, divide, search
from parity.engine.tree.records import LEAF, NO_OFFER, OFFER, Problem, new_scratch
from parity.engine.tree.scores import tabulate_entropies

#: The least rows times predictors at a node that pay for one more thread.
THREADED_WORK = 150_000


class GrowthError(Exception):
    """R's way of growing breaks down. The arguments are the cause and the predictor's position."""


@dataclass
class Node:
    number: int
    span: tuple[int, int]
    size: float
    deviance: float
    #: As `describe` leaves them.
    figures: Floats
    #: The mean, or the class from 0.
    value: float
    #: A split must score below this. It is None if none is to be sought.
    target: float | None = None
    column: int = LEAF
    #: As in `OFFER`.
    cut: float = 0.0
    left: int = 0
    present: int = 0


class Grower:
    """Its `nodes` are in preorder, and `where` has the position of each row's node."""

    def __init__(self, problem: Problem, minsize: int, mindev: float, threads: int) -> None:
        columns, rows = problem.x.shape
        self.classifying = problem.y.dtype.kind != "f"
        if self.classifying and problem.weights is None:
            tabulate_entropies(entropies := np.empty(rows + 1))
            problem = problem._replace(entropies=entropies)
        self.problem, self.minsize, self.mindev = problem, minsize, mindev
        self.pool = ThreadPool(max(min(threads, columns, rows * columns // THREADED_WORK), 1))
        numeric = problem.levels == 0
        self.columns = np.column_stack([np.arange(columns), np.cumsum(numeric) * numeric])
        self.lists = np.empty((1 + np.count_nonzero(numeric), rows), np.uint32)
        self.lists[0] = np.arange(rows)
        self.pool.each(self._sort, self.columns[numeric].tolist())
        self.scratch = [new_scratch(rows, problem.classes) for _ in range(self.pool.size)]
        self.offers, self.sides = np.zeros(columns, OFFER), np.empty(rows, np.uint8)
        self.nodes: list[Node] = []
        self.where = np.zeros(rows, np.int32)

    def grow(self) -> None:
        waiting = [self._node(1, (0, len(self.where)))]
        while waiting:
            self.nodes.append(node := waiting.pop())
            rows = self.lists[0, slice(*node.span)]
            self.where[rows] = len(self.nodes) - 1
            if node.target is not None and (column := self._choose(node, node.target)) != LEAF:
                waiting += reversed(self._split(node, column, rows))

    def _sort(self, place: list[int]) -> None:
        x, out = self.problem.x[place[0]], self.lists[place[1]]
        if len(x) >= RADIX_SORT_ROWS and np.isfinite(x).all():
            self.problem.ties[place[0]] = sort_column(x, x.ctypes.data, out, False)[1] < len(x)
        else:
            out[:] = order = x.argsort()
            self.problem.ties[place[0]] = (x[order[1:]] == x[order[:-1]]).any()

    def _node(self, number: int, span: tuple[int, int]) -> Node:
        """Describe the root, or a child of the latest node."""
        problem, figures = self.problem, np.empty((3, self.problem.classes))
        size, deviance = describe(problem, self.lists[0, slice(*span)], figures)
        if math.isnan(figures[1, 0]):
            raise GrowthError("undefined", self.nodes[-1].column if self.nodes else LEAF)
        node = Node(number, span, size, deviance, figures, self._value(figures))
        root = self.nodes[0].deviance if self.nodes else deviance
        target = deviance - self.mindev * root
        if problem.gini:
            purity = 0.0
            for share in figures[1].tolist() * self.classifying:
                purity += share * share
            target = size * (1 - purity) * 2
        # The deviance is NaN if a class has rows here, but no weight. R searches all the same.
        if size >= self.minsize and not target <= 1e-6 * root:
            node.target = target
        return node

    def _value(self, figures: Floats) -> float:
        if not self.classifying:
            return float(figures[1, 0])
        # R means to give a tie to the parent's class, but takes the parent's position for a row's.
        sums, parent = figures[0].tolist(), len(self.nodes) - 1
        if 0 <= parent < len(self.where) and sums[self.problem.y[parent]] == max(sums):
            return float(self.problem.y[parent])
        return float(sums.index(max(sums)))

    def _choose(self, node: Node, target: float) -> int:
        """Return the predictor to split on, or `LEAF`."""
        problem, offers = self.problem, self.offers
        self._search(node, self.columns, problem.weights is not None)
        if problem.weights is None and not self.classifying and problem.ties.any():
            # No order of the n rows moves a score by more than 16 n^1.5 roundings of their squares.
            squares = node.deviance + node.size * node.value * node.value
            margin = 64 * node.size**1.5 * (2.0**-53 * squares + 1e-300)
            beaten = offers["score"] > np.minimum(offers["score"].min(), target) + margin
            self._search(node, self.columns[problem.ties & ~beaten], True)
        if problem.gini and (offers["stopped"] > 0).any():
            raise GrowthError("gini", int(np.argmax(offers["stopped"] > 0)))
        chosen, best, undefined = LEAF, target, LEAF
        for column, score in enumerate(offers["score"].tolist()):
            # As in R, a score that is NaN takes the lead, and loses it to whichever comes next.
            if score != NO_OFFER and not score >= best:
                chosen, best = column, score
                undefined = column if math.isnan(score) else undefined
        if chosen != LEAF and not best < target:
            raise GrowthError("undefined", undefined)
        return chosen

    def _search(self, node: Node, columns: NDArray[np.int64], resort: bool) -> None:
        def task(part: slice, thread: int) -> None:
            given = self.problem, self.lists, node.span, columns[part], node.figures, resort
            search(*given, self.scratch[thread], self.offers)

        self._share(task, len(columns), node)

    def _split(self, node: Node, column: int, rows: Rows) -> list[Node]:
        if node.number >> MAX_DEPTH:
            raise GrowthError("deep", column)
        _, _, node.cut, node.left, node.present = self.offers[column].item()
        node.column, start = column, node.span[0]
        lefts, rights = direct(self.problem.x[column], rows, node.cut, node.left, self.sides)
        if lefts == len(rows) or rights == len(rows):  # R would make this split again and again.
            raise GrowthError("undefined", column)
        divide(self.lists[:1], node.span, self.sides, self.scratch[0].rows)
        spans = (start, start + lefts), (start + lefts, start + lefts + rights)
        children = [self._node(2 * node.number + side, spans[side]) for side in (0, 1)]

        def task(part: slice, thread: int) -> None:
            divide(self.lists[1:][part], node.span, self.sides, self.scratch[thread].rows)

        if any(child.target is not None for child in children):
            self._share(task, len(self.lists) - 1, node)
        return children

    def _share(self, task: Callable[[slice, int], None], count: int, node: Node) -> None:
        """Have each thread that the node pays for do its part of `count` predictors."""
        threads = min(self.pool.size, count, (node.span[1] - node.span[0]) * count // THREADED_WORK)
        if threads <= 1:
            return task(slice(None), 0)
        ends = [count * thread // threads for thread in range(threads + 1)]
        return self.pool.each(lambda at: task(slice(ends[at], ends[at + 1]), at), range(threads))
