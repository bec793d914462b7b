"""Drives the growth kernel: gives it memory, and grows large right subtrees on other threads."""

from concurrent.futures import Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine import records
from parity.engine.criteria.criterion import Criterion, for_root, widths
from parity.engine.growth import grow_kernel as growth
from parity.engine.growth.screening import most_blocks
from parity.engine.jit import kernel
from parity.engine.prefetch import fetch_ahead, new_rows
from parity.engine.records import MAX_DEPTH, Floats, Records, RowLists, Rows, Search, Shape, Sums
from parity.engine.sorted_table import Orders, Table
from parity.engine.threads import ThreadPool

_FRAMES = 2 * (MAX_DEPTH + 2)
_FIRST_NODES, _FEW_ROWS = 128, 2000
#: The label of no fold, so that all rows are grown on.
NO_FOLD = -1


class WrongGuessError(Exception):
    """A subtree grown ahead of its turn is not the one that R would have grown."""


class Grower:
    """The working memory for one tree at a time."""

    def __init__(self, table: Table, crit: Criterion, slots: Floats, rows: Rows, n: int) -> None:
        """`rows` is the room for the lists, and `n` the most rows that a node will have."""
        self.table, self.crit = table, crit
        n_sums, n_details = widths(crit)
        p, levels = len(table.levels), max(table.levels)
        self.path = growth.Path(
            np.empty(0),
            np.zeros(1, records.STATE),
            np.zeros(_FRAMES, records.FRAME),
            np.empty((_FRAMES, n_details)),
        )
        spans = np.zeros((_FRAMES, len(rows), 2), np.int64)
        octets = -(-table.n_rows // 8)
        side, rights = np.empty(8 * octets, np.uint8), np.empty(octets, np.uint8)
        self.lists = RowLists(rows, spans, side, rights, new_rows(table.n_rows, n + 1))
        self.search = Search(
            np.zeros(p, records.FOUND),
            np.zeros(sum(table.levels), np.uint8),
            np.empty((p, most_blocks(n))),
            np.empty(p, np.int64),
            np.empty(p + 2),
            slots,
        )
        self.sums = Sums(
            np.empty((most_blocks(n) + 1, n_sums)),
            np.empty((levels, n_sums)),
            np.empty(levels + 1, np.int64),
            np.empty(levels),
            np.empty(levels, np.int64),
            np.empty(_FEW_ROWS, np.int64),
            np.empty(_FEW_ROWS),
        )
        self.shape, self.state = self._new_shape(), self.path.state[0]

    def plant(
        self, orders: Orders, folds: NDArray[np.int32], fold: int, rules: Records, record: float
    ) -> None:
        """Start a tree on the rows outside `fold`. `record` is the largest improvement so far."""
        n = _select(orders.rows, orders.lengths, folds, fold, self.lists)
        rows = self.lists.spare[:n]
        self.crit = for_root(self.crit, rows)
        self.path = growth.Path(rules, *self.path[1:])
        growth.describe_root(self.crit, rows, self.path, record)

    def grow(self, pool: ThreadPool) -> Shape:
        """Grow the planted tree, and return it with complexities not yet capped."""
        away: dict[int, Future[Grower]] = {}
        state, reported = self.state, 0
        while True:
            status = growth.grow(
                self.crit,
                self.table.columns,
                self.path,
                self.lists,
                self.search,
                self.sums,
                self.shape,
            )
            pool.settled += int(state["settled"]) - reported
            reported = int(state["settled"])
            pool.check()
            if status == growth.FINISHED:
                return self._grown()
            if status == growth.FULL:
                self._enlarge(1, 2 * len(self.table.levels) + 2, 2 * len(self.search.sides))
            elif status == growth.FORK:
                at = int(state["at"]) + 1
                away[at] = self._fork(at, pool)
            elif status == growth.JOIN:
                self._join(pool.result(away.pop(int(state["at"]))))

    def harvest(self, pool: ThreadPool) -> Shape:
        """Like `grow`, but the tree is the caller's to keep."""
        tree = self.grow(pool)
        self.shape = self._new_shape()
        return tree

    def _new_shape(self) -> Shape:
        return Shape(
            np.empty(_FIRST_NODES, records.NODE),
            np.empty((_FIRST_NODES, self.path.details.shape[1])),
            np.empty(4 * _FIRST_NODES, records.SPLIT),
            np.empty(4 * _FIRST_NODES, np.uint8),
        )

    def _grown(self) -> Shape:
        nodes, splits, sides = self._used()
        old = self.shape
        return Shape(old.nodes[:nodes], old.details[:nodes], old.splits[:splits], old.sides[:sides])

    def _used(self) -> tuple[int, int, int]:
        return int(self.state["nodes"]), int(self.state["splits"]), int(self.state["sides"])

    def _enlarge(self, nodes: int, splits: int, sides: int) -> None:
        """Make room for this many more nodes, splits and sides."""
        extras = (nodes, nodes, splits, sides)
        self.shape = Shape._make(map(_with_room, self.shape, self._grown(), extras))

    def _fork(self, at: int, pool: ThreadPool) -> "Future[Grower]":
        """Hand a right child to another thread, with no bound and the record as it now stands."""
        frames = self.path.frames
        other = Grower(self.table, self.crit, self.search.slots, self.lists.rows, frames[at]["n"])
        other.path = other.path._replace(rules=self.path.rules)
        other.path.state[0] = (self.state["record"], np.inf, at, at, 0, 0, 0, 0)
        other.path.frames[at], other.path.details[at] = frames[at], self.path.details[at]
        other.path.frames[at]["bound"] = np.inf
        other.lists.spans[at] = self.lists.spans[at]
        frames[at]["stage"] = growth.AWAY

        def task() -> Grower:
            other.grow(pool)
            return other

        return pool.start(task)

    def _join(self, other: "Grower") -> None:
        """Append a subtree from another thread, unless its true bound and record change it."""
        state, at = self.state, int(self.state["at"])
        frame, theirs = self.path.frames[at], other.path.frames[at]
        bound, alpha = frame["bound"], self.path.rules[0]["alpha"]
        lowest = bound
        for _ in range(MAX_DEPTH):
            bound -= alpha
            lowest = min(lowest, bound)
        if not (lowest > alpha and stands(other.state["weakest"], state["record"])):
            raise WrongGuessError
        state["record"] = max(state["record"], other.state["record"])
        state["weakest"] = min(state["weakest"], other.state["weakest"])
        for field in ("complexity", "kept_risk", "kept_splits", "stage"):
            frame[field] = theirs[field]

        branch, (nodes, splits, sides) = other._grown(), self._used()
        branch.nodes["right"][branch.nodes["right"] > 0] += nodes
        branch.nodes["split"] += splits
        branch.splits["first_side"] += sides
        self._enlarge(*other._used())
        whole: Any
        part: Any
        starts = (nodes, nodes, splits, sides)
        for whole, part, start in zip(self.shape, branch, starts, strict=True):
            whole[start : start + len(part)] = part
        for field, added in zip(("nodes", "splits", "sides"), other._used(), strict=True):
            state[field] += added


def _with_room(whole: Any, used: Any, extra: int) -> Any:
    if len(used) + extra > len(whole):
        whole = np.empty((2 * (len(used) + extra), *used.shape[1:]), used.dtype)
        whole[: len(used)] = used
    return whole


def stands(weakest: float, record: float) -> bool:
    """Tell whether splits chosen under too low a record would be chosen under the true one."""
    return weakest > record * records.NEGLIGIBLE


@kernel
def _select(rows: Rows, lengths: Any, folds: Any, fold: int, lists: RowLists) -> int:
    """Fill the lists with the rows outside a fold, and list them in data order in `spare`."""
    n, inside = 0, lists.side  # A byte per row stays in the cache longer than its fold does.
    for row in range(len(folds)):
        lists.spare[n], inside[row] = row, folds[row] != fold
        n += folds[row] != fold
    for row_list in range(len(rows)):
        out, kept = lists.rows[row_list], 0
        whole = rows[row_list, : lengths[row_list]]
        for i in range(len(whole)):
            out[kept] = row = fetch_ahead(inside, whole, i)
            kept += inside[row]
        lists.spans[0, row_list, 0], lists.spans[0, row_list, 1] = 0, kept
    return n
