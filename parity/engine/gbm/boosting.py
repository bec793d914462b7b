"""Run one fit, a few iterations at a time, on as many threads as its size pays for."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from parity.base.errors import DataError
from parity.engine.gbm.cuts import Scratch, new_scratch
from parity.engine.gbm.estimates import new_ledger
from parity.engine.gbm.iterations import CELLS_PER_THREAD, COUNTERS, Run, advance, begin
from parity.engine.gbm.records import Floats, Nodes, Rows, Rules, Scores, Table
from parity.engine.gbm.search import new_growth, search
from parity.engine.gbm.sorting import new_sorter, sort_rows
from parity.engine.threads import ThreadPool
from parity.engine.twister import State

#: A kernel returns after about so many cells, so that the fit can report and be stopped.
_CELLS_PER_CALL = 4_000_000


class Boosted(NamedTuple):
    first_score: float
    trees: Nodes
    #: A row per iteration: the training error, the test error and the out-of-bag improvement.
    errors: Floats
    #: A row per class.
    scores: Floats


def boost(
    table: Table,
    rules: Rules,
    classes: int,
    iterations: int,
    state: State,
    pool: ThreadPool,
    threads: int,
    report: Callable[[int, Floats], None],
) -> Boosted:
    """Fit, and `report` each batch of errors with the number of iterations before it."""
    columns, levels = len(table.x), int(table.levels.max())
    parts = max(min(threads, columns, rules.bag * columns // CELLS_PER_THREAD), 1)
    cells = classes * rules.splits * (table.x.size + levels * columns)
    batch = min(max(_CELLS_PER_CALL // cells, 1), iterations)
    run = Run(
        table,
        rules,
        _new_scores(table, rules, classes),
        new_growth(_sorted(table, pool, parts), rules, levels, parts),
        new_ledger(table, rules),
        state,
        np.zeros(1, COUNTERS),
        _new_nodes(batch * classes, rules.splits, levels),
        np.empty((batch, 3)),
    )
    scratches = [new_scratch(rules.bag, levels) for _ in range(parts)]
    if not math.isfinite(first := begin(run)):
        raise DataError(
            f"no fit can start from the score {first}: the training rows, or those of a fold, "
            "need both outcomes or some events, some weight, and an offset that is not extreme"
        )
    run.scores.f[:] = first
    batches, errors = [], np.empty((iterations, 3))
    # A search takes a millisecond, so its threads wait for the next and keep their caches.
    with ThreadPoolExecutor(max(parts - 1, 1), "parity-fit") as crew:
        for done in range(0, iterations, batch):
            pool.check()
            count = min(batch, iterations - done)
            batches.append(trees := _grown(run, count * classes, scratches, crew))
            if not (np.isfinite(trees.value).all() and np.isfinite(run.scores.f).all()):
                raise DataError(
                    f"the scores are no longer finite after {done + count:,} iterations; lower "
                    "shrinkage, raise n_minobsinnode, or leave out rows that have no weight"
                )
            errors[done : done + count] = run.errors[:count]
            report(done, run.errors[:count])
    trees = Nodes(*map(np.concatenate, zip(*batches, strict=True)))
    return Boosted(first, trees, errors, run.scores.f)


def _grown(run: Run, trees: int, scratches: list[Scratch], crew: Executor) -> Nodes:
    now, out = run.counters[0], run.out

    def search_part(part: int) -> None:
        parent = int(now["parent"])
        search(part, parent, run.table, run.rules, run.scores, run.growth, scratches[part])

    now["trees"] = now["nodes"] = now["sides"] = 0
    while not advance(run, trees, scratches[0]):
        others = {part: crew.submit(search_part, part) for part in range(1, len(scratches))}
        search_part(0)
        for part, other in others.items():
            if other.cancel():  # On a busy machine, its thread has not had a turn yet.
                search_part(part)
            else:
                other.result()
    ends = dict.fromkeys(Nodes._fields, now["nodes"]) | {"sizes": trees, "sides": now["sides"]}
    return Nodes._make(getattr(out, name)[:end].copy() for name, end in ends.items())


def _sorted(table: Table, pool: ThreadPool, parts: int) -> Rows:
    order = np.empty((len(table.x), table.training), np.uint32)

    def sort_part(part: int) -> None:
        rows, sorter = np.arange(table.training, dtype=np.uint32), new_sorter(table.training)
        for column in range(part, len(order), parts):
            pool.check()
            sort_rows(table.x[column], rows, order[column], sorter)

    pool.each(sort_part, range(parts))
    return order


def _new_scores(table: Table, rules: Rules, classes: int) -> Scores:
    rows, training = len(table.y), table.training
    f, value, chance = np.zeros((3, classes, rows))
    z, weighted = np.empty((2, training))
    inside, outside = np.empty(rules.bag + 1, np.uint32), np.arange(training + 1, dtype=np.uint32)
    bagged, place = np.empty(training, bool), np.zeros(rows, np.uint8)
    return Scores(f, value, chance, z, weighted, bagged, inside, outside, place)


def _new_nodes(trees: int, splits: int, levels: int) -> Nodes:
    nodes = trees * (3 * splits + 1)
    sizes, column, sides = (np.empty(n, np.int32) for n in (trees, nodes, trees * splits * levels))
    cut, gain, weight, value = np.empty((4, nodes))
    return Nodes(sizes, column, cut, gain, weight, value, sides)
