"""The iterations of a fit, as steps from one search to the next."""

from typing import Any, NamedTuple

import numpy as np

from parity.engine.gbm.cuts import Scratch
from parity.engine.gbm.estimates import Ledger, fill_values, first_score
from parity.engine.gbm.losses import error, fill_chances, fill_working, improvement
from parity.engine.gbm.records import LEAF, MULTINOMIAL, Floats, Nodes, Rules, Scores, Table
from parity.engine.gbm.search import Growth, search
from parity.engine.gbm.trees import split_best, start_leaf, write_tree
from parity.engine.jit import kernel, lengthy
from parity.engine.twister import State, _uniform

#: The rows times columns of a search that pay for waking a thread.
CELLS_PER_THREAD = 60_000
#: How many trees, nodes and sides `Run.out` has; the splits of the growing tree, or -1 if there is
#: none; the last node that was split; and the count of rows that an unsplit root is taken to have.
COUNTERS = np.dtype(
    [(name, "i8") for name in ("trees", "nodes", "sides", "splits", "parent", "stale")]
)


class Run(NamedTuple):
    table: Table
    rules: Rules
    scores: Scores
    growth: Growth
    ledger: Ledger
    state: State
    counters: Any
    #: The trees of some iterations, and each one's training error, test error and improvement.
    out: Nodes
    errors: Floats


@kernel
def begin(run: Run) -> float:
    """Return the score that every row starts from."""
    run.counters[0].splits, run.counters[0].stale = -1, run.rules.bag
    return first_score(run.table, run.rules, run.scores, run.ledger)


@kernel
@lengthy
def advance(run: Run, trees: int, scratch: Scratch) -> bool:
    """Go on until `out` has so many trees, and return True.

    If the columns are in several ranges, return False instead whenever threads should search them.
    """
    now, table, rules = run.counters[0], run.table, run.rules
    scores, growth = run.scores, run.growth
    while True:
        if now.splits >= 0:
            now.parent = split_best(now.splits, table, scores, growth, scratch)
            now.splits += now.parent != LEAF
            if now.parent == LEAF or now.splits == rules.splits:
                _finish_tree(run, now)
        if now.splits < 0:
            if now.trees == trees:
                return True
            _start_tree(run, now)
        node, parts = growth.nodes[max(now.parent, 0)], len(growth.found)
        if parts > 1 and (node.stop - node.start) * len(table.x) >= 2 * CELLS_PER_THREAD:
            return False
        for part in range(parts):
            search(part, now.parent, table, rules, scores, growth, scratch)


def _start_tree(run: Run, now: Any) -> None:
    table, rules, scores = run.table, run.rules, run.scores
    k = now.trees % len(scores.f)
    if k == 0:
        _draw_bag(rules.bag, scores, run.state)
        if rules.distribution == MULTINOMIAL:
            fill_chances(table, scores)
    total, weight = fill_working(k, table, rules, scores)
    start_leaf(run.growth.nodes[0], (total, weight, rules.bag), 0, rules.bag)
    for row in range(len(scores.place)):
        scores.place[row] = 0
    run.growth.leaves[0], now.splits, now.parent = 0, 0, LEAF


def _draw_bag(size: int, scores: Scores, state: State) -> None:
    rows, taken = len(scores.bagged), 0
    for row in range(rows):
        joins = _uniform(state) * (rows - row) < size - taken
        scores.bagged[row] = joins
        scores.inside[taken] = scores.outside[row - taken] = row
        taken += joins


def _finish_tree(run: Run, now: Any) -> None:
    table, rules, scores = run.table, run.rules, run.scores
    nodes, classes = run.growth.nodes[: 3 * now.splits + 1], len(scores.f)
    k, errors = now.trees % classes, run.errors[now.trees // classes]
    if not now.splits:
        nodes[0].count = now.stale  # R does not set it, and so reads an earlier tree's.
    fill_values(nodes, table, rules, scores, run.ledger)
    now.stale, now.splits = write_tree(table, rules.shrinkage, run.growth, run.out, now), -1
    f, value = scores.f[k], scores.value[k]
    for row in range(len(f)):
        value[row] = nodes[scores.place[row]].value
    if k == classes - 1:
        errors[2] = improvement(table, rules, scores)
    for row in range(len(f)):
        f[row] += rules.shrinkage * value[row]
    if k == classes - 1:
        errors[0] = error(0, table.training, table, rules, scores)
        errors[1] = error(table.training, len(f), table, rules, scores)
