"""Depth-first growth under rpart's complexity rule, as a kernel that can pause and resume."""

import math
from typing import Any, NamedTuple

from parity.engine.criterion import Criterion, summarise
from parity.engine.divide import apply_primary, apply_surrogates, divide_lane
from parity.engine.jit import inner, kernel
from parity.engine.layout import (
    LEFT,
    MAX_DEPTH,
    RIGHT,
    STAY,
    UNDECIDED,
    Floats,
    Lanes,
    Records,
    Rows,
    Search,
    Shape,
    Sums,
)
from parity.engine.ranking import write_splits
from parity.engine.search import find_primaries
from parity.engine.surrogates import find_surrogates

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


@inner
def _describe(crit: Criterion, rows: Rows, path: Path, at: int) -> None:
    frame = path.frames[at]
    frame.weight, frame.risk, frame.value = summarise(crit, rows, path.details[at])
    frame.n, frame.stage = len(rows), NEW


@kernel
def describe_root(crit: Criterion, rows: Rows, path: Path) -> None:
    _describe(crit, rows, path, path.state[0].at)


@inner
def _may_split(frame: Any, bound: float, depth: int, rules: Any) -> bool:
    reach = bound if frame.risk > bound else frame.risk
    return frame.n >= rules.minsplit and depth < rules.maxdepth and not reach <= rules.alpha


@inner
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


@kernel
def grow(
    crit: Criterion,
    columns: Records,
    path: Path,
    lanes: Lanes,
    search: Search,
    sums: Sums,
    shape: Shape,
) -> int:
    """Grow on from the frame `state.at` until the frame `state.top` is done, or help is needed."""
    rules, state, frames, spans = path.rules[0], path.state[0], path.frames, lanes.spans
    alpha, work = rules.alpha, 0
    while True:
        at = state.at
        frame, depth = frames[at], at // 2
        left_at = 2 * depth + 2
        left, right = frames[left_at], frames[left_at + 1]

        if frame.stage == AWAY:
            return JOIN
        if frame.stage == DONE:
            if at == state.top:
                return FINISHED
            state.at = frame.parent
            continue
        if frame.stage == LEFT_GROWN:
            bound = (frame.risk - left.kept_risk) / (left.kept_splits + 1)
            if bound < frame.risk - left.risk:
                bound = frame.risk - left.risk
            right.bound = (frame.bound if bound > frame.bound else bound) - alpha
            shape.nodes[frame.node].right = state.nodes
            frame.stage, state.at = BOTH_GROWN, left_at + 1
            continue
        if frame.stage == BOTH_GROWN:
            _settle(frame, left, right)
            node = shape.nodes[frame.node]
            node.complexity, frame.stage = frame.complexity, DONE
            if frame.complexity <= alpha:
                frame.kept_risk, frame.kept_splits = frame.risk, 0
                node.right = node.primaries = node.surrogates = 0
                state.nodes, state.splits, state.sides = (
                    frame.node + 1,
                    node.split,
                    frame.first_side,
                )
            continue

        if work > _WORK_PER_CALL:
            return PAUSED
        if (
            state.nodes == len(shape.nodes)
            or state.splits + rules.listed + rules.maxsurrogate > len(shape.splits)
            or state.sides + 2 * len(search.sides) > len(shape.sides)
        ):
            return FULL
        frame.node, frame.first_side = state.nodes, state.sides
        state.nodes += 1
        node = shape.nodes[frame.node]
        node.n, node.weight, node.risk, node.value = frame.n, frame.weight, frame.risk, frame.value
        for k in range(path.details.shape[1]):
            shape.details[frame.node, k] = path.details[at, k]
        node.right = node.primaries = node.surrogates = 0
        node.split, node.fallback = state.splits, STAY
        if _may_split(frame, frame.bound, depth, rules):
            work += frame.n * len(columns)
            node.primaries = find_primaries(crit, columns, rules, state, frame, lanes, search, sums)
        if node.primaries == 0:
            frame.complexity = node.complexity = alpha
            frame.kept_risk, frame.kept_splits, frame.stage = frame.risk, 0, DONE
            state.settled += frame.n
            continue

        write_splits(columns, search, node.primaries, shape, state)
        primary = shape.splits[node.split]
        column = columns[primary.column]
        everyone = lanes.rows[0, spans[at, 0, 0] : spans[at, 0, 1]]
        if column.gaps:
            for row in everyone:
                lanes.side[row] = UNDECIDED
        rows = lanes.rows[column.lane, spans[at, column.lane, 0] : spans[at, column.lane, 1]]
        to_left, to_right = apply_primary(crit.w, column, primary, shape.sides, rows, lanes.side)

        needed = column.gaps
        for level in range(column.levels):
            needed |= shape.sides[primary.first_side + level] == STAY
        if rules.maxsurrogate > 0 and (not rules.is_fold or (needed and rules.usesurrogate > 0)):
            node.surrogates = find_surrogates(
                crit.w, columns, rules, at, primary.column, to_left, to_right, lanes, search, sums
            )
            write_splits(columns, search, node.surrogates, shape, state)
        majority = STAY
        if rules.usesurrogate == 2:
            if rules.maxsurrogate > 0 and to_left != to_right:
                majority = LEFT if to_left > to_right else RIGHT
            # Without a majority a training row stays, but a held-out row goes right.
            node.fallback = RIGHT if majority == STAY else majority
        if column.gaps:
            first = state.splits - (node.surrogates if rules.usesurrogate > 0 else 0)
            apply_surrogates(columns, shape, first, state.splits, majority, everyone, lanes.side)

        divide_lane(lanes, 0, at, left_at)
        for child in range(left_at, left_at + 2):
            _describe(crit, lanes.rows[0, spans[child, 0, 0] : spans[child, 0, 1]], path, child)
        left.parent = right.parent = at
        state.settled += frame.n - left.n - right.n
        left.bound = (frame.bound if frame.risk > frame.bound else frame.risk) - alpha
        left_grows = _may_split(left, left.bound, depth + 1, rules)
        if left_grows or _may_split(right, math.inf, depth + 1, rules):
            for lane in range(1, len(lanes.rows)):
                divide_lane(lanes, lane, at, left_at)
        frame.stage, state.at = LEFT_GROWN, left_at
        # A subtree can be grown before its bound is known if that bound is unlikely to bind.
        roomy = min(frame.bound, right.risk) > 2 * MAX_DEPTH * alpha
        if left_grows and roomy and min(left.n, right.n) >= rules.fork_rows:
            return FORK
