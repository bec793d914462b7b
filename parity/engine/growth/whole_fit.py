"""One whole fit: the tree, its folds and its cp table, the same on any number of threads.

R grows the tree and then each fold, carrying one number along: the largest improvement so far.
On several threads every fold starts from 0 instead, and is grown again in the rare case that
the true number would have changed it.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from parity.base.terminal import progress_bar
from parity.engine.criteria.classes import Classes
from parity.engine.criteria.criterion import Criterion
from parity.engine.growth.complexity import cap_complexities, cp_table, locate_rows
from parity.engine.growth.cross_validation import Fold, cross_validate, descents
from parity.engine.growth.grower import NO_FOLD, Grower, WrongGuessError, stands
from parity.engine.prefetch import new_rows
from parity.engine.records import RULES, Floats, Records, Shape
from parity.engine.sorted_table import Table, sort_table
from parity.engine.threads import ThreadPool

T = TypeVar("T")

#: A fit of fewer rows times columns times trees than this starts only threads that it has seen
#: would pay, and a fit of an eighth of that starts none.
THREADED_WORK = 400_000
#: The smallest subtree that is handed to another thread, in rows times columns.
FORK_WORK = 20_000
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Settings:
    minsplit: int
    minbucket: int
    cp: float
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    maxdepth: int
    #: Keep each cut strictly above the lower of the two values that it separates. R does not.
    mend_cuts: bool = False


@dataclass(frozen=True)
class Fit:
    tree: Shape
    #: Each row's 1-based node.
    where: NDArray[np.int32]
    #: Threshold, splits, risk and, with folds, xerror and xstd; not divided by the root's risk.
    cp_rows: Floats
    #: Some held-out row could not descend, and was scored with another row's error.
    borrowed_errors: bool
    #: An infinite improvement made every later split look negligible.
    infinite_record: bool


class _Grown(NamedTuple):
    tree: Shape
    record: float
    weakest: float


def fit(
    table: Table,
    crit: Criterion,
    settings: Settings,
    folds: NDArray[np.int32],
    xval: int,
    n_jobs: int,
) -> Fit:
    """Grow a tree and, if `xval` is 2 or more, cross-validate it. `folds` counts from 0."""
    return _run(table, crit, settings, folds, n_jobs, lambda job: job.fit(xval > 1))


def predict_held_out(
    table: Table,
    crit: Criterion,
    settings: Settings,
    folds: NDArray[np.int32],
    n_jobs: int,
    root_risk: float,
    cp: Floats,
    width: int,
) -> Floats:
    """Return, per row and `cp`, the first `width` of its node's value and details in its fold."""
    # R holds a row's node from one threshold to the next, so it needs them in descending order.
    order = np.argsort(-cp, kind="stable")

    def predict(job: _Job) -> Floats:
        grown, _ = job.finish_folds(job.start_folds(settings.cp * root_risk, None), 0.0)
        out, given = np.empty((table.n_rows, len(cp), width)), np.argsort(order)
        for tree, rows, nodes in descents(table, grown, cp[order] * root_risk, job.pool):
            values = np.column_stack((tree.nodes["value"], tree.details))[:, :width]
            out[rows] = values[nodes[:, given]]
        return out

    return _run(table, crit, settings, folds, n_jobs, predict)


def _node_work(table: Table, crit: Criterion) -> int:
    """Three or more classes try every subset of a factor's levels."""
    every_subset = isinstance(crit, Classes) and len(crit.ratio) > 2
    return 2 ** min(max(table.levels), 40) if every_subset else 0


def _run(
    table: Table,
    crit: Criterion,
    settings: Settings,
    folds: NDArray[np.int32],
    n_jobs: int,
    task: Callable[["_Job"], T],
) -> T:
    n_folds = int(folds.max()) + 1
    trees = 1 if n_folds == 1 else n_folds + 1
    work = table.n_rows * len(table.levels) + _node_work(table, crit)
    # With minbucket 0 each search reads what the one before left behind.
    alone = settings.minbucket == 0 or 8 * work * trees < THREADED_WORK
    pool = ThreadPool(1 if alone else n_jobs, thrifty=work * trees < THREADED_WORK)
    if pool.thrifty:
        return task(_Job(table, crit, settings, folds, n_folds, pool))
    with progress_bar("Growing trees") as show:
        return pool.watch(
            lambda: task(_Job(table, crit, settings, folds, n_folds, pool)),
            lambda: show(min(1.0, pool.settled / (table.n_rows * n_folds))),
        )


class _Job:
    def __init__(
        self,
        table: Table,
        crit: Criterion,
        settings: Settings,
        folds: NDArray[np.int32],
        n_folds: int,
        pool: ThreadPool,
    ) -> None:
        self.table, self.crit, self.settings = table, crit, settings
        self.folds, self.n_folds, self.pool = folds, n_folds, pool
        self.orders = sort_table(table, pool)
        self.slots = self._first_slots()
        self.rules = self._rules()
        self.mass = table.n_rows if crit.w is None else np.cumsum(crit.w)[-1]
        self.idle: list[Grower] = []
        self.lock = threading.Lock()
        self.fold_rules = self.rules[:0]
        self.growths: list[float] = []
        self.root_only = False

    def fit(self, validated: bool) -> Fit:
        grower = self._grower()
        grower.plant(self.orders, self.folds, NO_FOLD, self.rules, 0.0)
        alpha = self.settings.cp * float(grower.path.frames[0]["risk"])
        self.rules["alpha"] = alpha
        where = np.empty(self.table.n_rows, np.int32)
        main: list[_Grown] = []

        def grow_main() -> None:
            main.append(self._grow_main(grower, where))

        early = self.start_folds(alpha, grow_main)
        tree, record, _ = main[0]
        rows, borrowed = cp_table(tree.nodes, alpha, self.pool), False
        if validated:
            errors = deviations = np.zeros(1)
            if not self.root_only:
                folds, record = self.finish_folds(early, record)
                errors, deviations, borrowed = cross_validate(
                    self.table, self.crit, folds, rows[:, 0], self.mass, self.pool
                )
            rows = np.column_stack((rows, errors, deviations))
        return Fit(tree, where, rows, borrowed, record == np.inf)

    def start_folds(self, alpha: float, first: Callable[[], None] | None) -> dict[int, _Grown]:
        """Run `first`, and beside it, if there are threads to spare, grow the folds ahead."""
        self._scale_folds(alpha)
        early: dict[int, _Grown] = {}

        def task(fold: int) -> None:
            if fold == NO_FOLD:
                if first is not None:
                    first()
            elif not self.root_only:
                early[fold] = self._grow_fold(fold, 0.0)

        ahead = self.n_folds if self.pool.size > 1 and self.n_folds > 1 else 0
        self.pool.each(task, [NO_FOLD, *range(ahead)])
        return early

    def finish_folds(self, early: dict[int, _Grown], record: float) -> tuple[list[Fold], float]:
        """Take the folds in R's order, growing those that were not grown ahead, or wrongly so."""
        folds = []
        for fold in range(self.n_folds):
            grown = early.get(fold)
            if grown is None or not stands(grown.weakest, record):
                grown = self._grow_fold(fold, record)
            record = max(record, grown.record)
            folds.append(Fold((self.folds == fold).nonzero()[0], grown.tree, self.growths[fold]))
        return folds, record

    def _grow_main(self, grower: Grower, where: NDArray[np.int32]) -> _Grown:
        try:
            grown = self._finish(grower)
        except WrongGuessError:
            # Subtrees may still be at work in that grower's lists, so take a new one.
            self.rules = self.rules.copy()
            self.rules["fork_rows"] = _NEVER
            grower = self._new_grower()
            grower.plant(self.orders, self.folds, NO_FOLD, self.rules, 0.0)
            grown = self._finish(grower)
        nodes = grown.tree.nodes
        locate_rows(nodes, grower.lists.rows[0], np.empty(len(nodes), np.int32), where)
        self.root_only = len(nodes) == 1
        self.idle.append(grower)
        return grown

    def _grow_fold(self, fold: int, record: float) -> _Grown:
        grower = self._grower()
        grower.plant(self.orders, self.folds, fold, self.fold_rules[fold : fold + 1], record)
        grown = self._finish(grower)
        self.idle.append(grower)
        return grown

    def _finish(self, grower: Grower) -> _Grown:
        tree = grower.harvest(self.pool)
        cap_complexities(tree.nodes)
        return _Grown(tree, float(grower.state["record"]), float(grower.state["weakest"]))

    def _grower(self) -> Grower:
        with self.lock:
            return self.idle.pop() if self.idle else self._new_grower()

    def _new_grower(self) -> Grower:
        rows = new_rows(self.table.n_rows, *self.orders.rows.shape)
        return Grower(self.table, self.crit, self.slots, rows, self.table.n_rows)

    def _scale_folds(self, alpha: float) -> None:
        """Scale alpha from fold to fold by the training weight, as R does, rounding and all."""
        w = self.crit.w
        masses: NDArray[Any]
        if w is None:
            masses = len(self.folds) - np.bincount(self.folds)
        else:
            masses = np.array([np.cumsum(w * (self.folds != k))[-1] for k in range(self.n_folds)])
        with np.errstate(all="ignore"):
            growths = masses / np.concatenate(([self.mass], masses[:-1]))
            alphas = np.concatenate(([alpha], growths)).cumprod()[1:]
        self.growths, self.fold_rules = growths.tolist(), self.rules.repeat(self.n_folds)
        own = {"alpha": alphas, "is_fold": True, "listed": 1, "fork_rows": _NEVER}
        for name, value in own.items():
            self.fold_rules[name] = value

    def _first_slots(self) -> Floats:
        """Return R's search buffer as sorting leaves it: holding the last column's keys."""
        if self.settings.minbucket > 0:
            return np.empty(0)
        keys = np.nan_to_num(self.table.arrays[-1].astype(np.float64), posinf=0, neginf=0)
        return keys if self.table.levels[-1] else np.sort(keys)

    def _rules(self) -> Records:
        settings, table, w = self.settings, self.table, self.crit.w
        p, cost = len(table.levels), table.columns["cost"]
        # Lists longer than the table never fill, but only those meant to hold two lose entries.
        listed = min(settings.maxcompete + 1, p + 2)
        # A list of two depends on entries that left it, so a subtree could not be validated.
        forking = self.pool.size > 1 and not self.pool.thrifty and listed != 2
        fork_rows = max(table.n_rows // (16 * self.pool.size), FORK_WORK // p, 1)
        values = {
            **vars(settings),
            "alpha": 0.0,
            "listed": listed,
            "maxsurrogate": min(settings.maxsurrogate, p),
            "node_work": _node_work(table, self.crit),
            "fork_rows": fork_rows if forking else _NEVER,
            "is_fold": False,
            "zero_weights": w is not None and not w.all(),
            "equal_costs": (cost == cost[0]).all(),
        }
        return np.array([tuple(values[name] for name in RULES.names or ())], RULES)
