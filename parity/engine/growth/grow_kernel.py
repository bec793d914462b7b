"""Depth-first growth under rpart's complexity rule, as a kernel that can pause and resume."""

import math
from typing import Any, NamedTuple

from parity.engine import records
from parity.engine.criteria.criterion import Criterion, summarise
from parity.engine.growth.divide_rows import (
    apply_primary,
    apply_surrogates,
    divide_list,
    pack_sides,
    rows_of,
)
from parity.engine.growth.ranking import write_splits
from parity.engine.growth.split_search import find_primaries
from parity.engine.growth.surrogates import find_surrogates
from parity.engine.jit import inlined, kernel, lengthy
from parity.engine.records import Floats, Records, RowLists, Rows, Search, Shape, Sums

# A frame's stage. AWAY: another thread grows it.
NEW, LEFT_GROWN, BOTH_GROWN, DONE, AWAY = range(5)
# Why the kernel returned. FORK: a right child may be handed away. JOIN: its result is now due.
FINISHED, PAUSED, FULL, FORK, JOIN = range(5)

#: The kernel pauses after about this many rows times columns.
_WORK_PER_CALL = 20_000_000


class Path(NamedTuple):
    """The nodes being grown. `rules` and `state` have one record each."""

    rules: Records
    state: Records
    frames: Records
    details: Floats


def _describe(crit: Criterion, rows: Rows, path: Path, at: int) -> None:
    frame = path.frames[at]
    frame.weight, frame.risk, frame.value = summarise(crit, rows, path.details[at])
    frame.n, frame.stage = len(rows), NEW


@kernel
def describe_root(crit: Criterion, rows: Rows, path: Path, record: float) -> None:
    state = path.state[0]
    state.record, state.weakest = record, math.inf
    state.at = state.top = state.nodes = state.splits = state.sides = state.settled = 0
    _describe(crit, rows, path, 0)
    path.frames[0].bound = path.frames[0].risk


def _may_split(frame: Any, bound: float, depth: int, rules: Any) -> bool:
    reach = bound if frame.risk > bound else frame.risk
    return frame.n >= rules.minsplit and depth < rules.maxdepth and not reach <= rules.alpha


def _settle(frame: Any, left: Any, right: Any) -> None:
    """Compute a split node's complexity, counting a child that is weaker than it as a leaf."""
    weak, strong = (left, right) if right.complexity > left.complexity else (right, left)
    for turn in range(3):
        frame.kept_risk = left.kept_risk + right.kept_risk
        frame.kept_splits = left.kept_splits + right.kept_splits + 1
        frame.complexity = (frame.risk - frame.kept_risk) / frame.kept_splits
        child = weak if turn == 0 else strong
        if turn == 2 or not frame.complexity > child.complexity:
            break
        child.kept_risk, child.kept_splits = child.risk, 0


def _right_bound(frame: Any, left: Any) -> float:
    bound = (frame.risk - left.kept_risk) / (left.kept_splits + 1)
    if bound < frame.risk - left.risk:
        bound = frame.risk - left.risk
    return frame.bound if bound > frame.bound else bound


def _close_node(frame: Any, node: Any, state: Any, alpha: float) -> None:
    """Finish a node. If it is too weak to stay split, take its subtree out of the tree."""
    node.complexity, frame.stage = frame.complexity, DONE
    if frame.complexity <= alpha or node.primaries == 0:
        frame.kept_risk, frame.kept_splits = frame.risk, 0
        node.right = node.primaries = node.surrogates = 0
        state.nodes, state.splits, state.sides = frame.node + 1, node.split, frame.first_side


def _open_node(path: Path, shape: Shape) -> None:
    """Write the current frame as the tree's next node, a leaf so far."""
    state = path.state[0]
    frame, node = path.frames[state.at], shape.nodes[state.nodes]
    frame.node, frame.first_side = state.nodes, state.sides
    state.nodes += 1
    node.n, node.weight, node.risk, node.value = frame.n, frame.weight, frame.risk, frame.value
    for k in range(path.details.shape[1]):
        shape.details[frame.node, k] = path.details[state.at, k]
    node.right = node.primaries = node.surrogates = 0
    node.split, node.fallback = state.splits, records.STAY


@inlined
def _direct_rows(
    w: Any, columns: Records, path: Path, lists: RowLists, search: Search, sums: Sums, shape: Shape
) -> None:
    """Write the node's splits, and give each row its side: by them, or by the majority."""
    rules, state = path.rules[0], path.state[0]
    at, node = state.at, shape.nodes[state.nodes - 1]
    write_splits(columns, search, node.primaries, shape, state)
    primary = shape.splits[node.split]
    column, everyone = columns[primary.column], rows_of(lists, 0, at)
    if column.gaps:
        for row in everyone:
            lists.side[row] = records.UNDECIDED
    rows = rows_of(lists, column.row_list, at)
    to_left, to_right = apply_primary(w, column, primary, shape.sides, rows, lists.side)

    needed = column.gaps
    for level in range(column.levels):
        needed |= shape.sides[primary.first_side + level] == records.STAY
    if rules.maxsurrogate > 0 and (not rules.is_fold or (needed and rules.usesurrogate > 0)):
        node.surrogates = find_surrogates(
            w, columns, rules, at, primary.column, to_left, to_right, lists, search, sums
        )
        write_splits(columns, search, node.surrogates, shape, state)
    majority = records.STAY
    if rules.usesurrogate == 2:
        if rules.maxsurrogate > 0 and to_left != to_right:
            majority = records.LEFT if to_left > to_right else records.RIGHT
        # Without a majority a training row stays, but a held-out row goes right.
        node.fallback = records.RIGHT if majority == records.STAY else majority
    if column.gaps:
        first = state.splits - (node.surrogates if rules.usesurrogate > 0 else 0)
        apply_surrogates(columns, shape, first, state.splits, majority, everyone, lists.side)


@inlined
def _begin_left(crit: Criterion, path: Path, lists: RowLists, left_at: int) -> bool:
    """Divide the rows and go to the left child. Tell whether the right may be handed away."""
    rules, state, frames = path.rules[0], path.state[0], path.frames
    at, depth = state.at, left_at // 2
    frame, left, right = frames[at], frames[left_at], frames[left_at + 1]
    divide_list(lists, 0, at, left_at, False)
    for child in range(left_at, left_at + 2):
        _describe(crit, rows_of(lists, 0, child), path, child)
    left.parent = right.parent = at
    state.settled += frame.n - left.n - right.n
    left.bound = (frame.bound if frame.risk > frame.bound else frame.risk) - rules.alpha
    left_grows = _may_split(left, left.bound, depth, rules)
    left.kept_risk, left.kept_splits = left.risk, 0  # As they stay if it does not grow.
    if left_grows or _may_split(right, _right_bound(frame, left) - rules.alpha, depth, rules):
        packed = left.n + right.n == frame.n and pack_sides(lists, frame.n)
        for row_list in range(1, len(lists.rows)):
            divide_list(lists, row_list, at, left_at, packed)
    frame.stage, state.at = LEFT_GROWN, left_at
    # A subtree can be grown before its bound is known if that bound is unlikely to bind.
    roomy = min(frame.bound, right.risk) > 2 * records.MAX_DEPTH * rules.alpha
    return left_grows and roomy and min(left.n, right.n) >= rules.fork_rows


@kernel
@lengthy
def grow(
    crit: Criterion,
    columns: Records,
    path: Path,
    lists: RowLists,
    search: Search,
    sums: Sums,
    shape: Shape,
) -> int:
    """Grow on from the frame `state.at` until the frame `state.top` is done, or help is needed."""
    rules, state, work = path.rules[0], path.state[0], 0
    while True:
        frame, depth = path.frames[state.at], state.at // 2
        left_at = 2 * depth + 2
        left, right = path.frames[left_at], path.frames[left_at + 1]
        if frame.stage == AWAY:
            return JOIN
        elif frame.stage == DONE:
            if state.at == state.top:
                return FINISHED
            state.at = frame.parent
        elif frame.stage == LEFT_GROWN:
            right.bound = _right_bound(frame, left) - rules.alpha
            shape.nodes[frame.node].right = state.nodes
            frame.stage, state.at = BOTH_GROWN, left_at + 1
        elif frame.stage == BOTH_GROWN:
            _settle(frame, left, right)
            _close_node(frame, shape.nodes[frame.node], state, rules.alpha)
        elif work > _WORK_PER_CALL:
            return PAUSED
        elif (
            state.nodes == len(shape.nodes)
            or state.splits + rules.listed + rules.maxsurrogate > len(shape.splits)
            or state.sides + 2 * len(search.sides) > len(shape.sides)
        ):
            return FULL
        else:
            _open_node(path, shape)
            node = shape.nodes[frame.node]
            if _may_split(frame, frame.bound, depth, rules):
                work += frame.n * len(columns) + rules.node_work
                node.primaries = find_primaries(
                    crit, columns, rules, state, frame, lists, search, sums
                )
            if node.primaries == 0:
                frame.complexity = rules.alpha
                _close_node(frame, node, state, rules.alpha)
                state.settled += frame.n
                continue
            _direct_rows(crit.w, columns, path, lists, search, sums, shape)
            if _begin_left(crit, path, lists, left_at):
                return FORK
