"""A split search whose rules can be set one by one to rpart's or to scikit-learn's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from parity.check.causes.plain_criteria import Criterion, Mask, Rows
from parity.models.common.parts import Floats

NO_GAIN = "no split gains anything"
#: Subsets of this many levels are scored at once.
_LEVELS_AT_ONCE = 14


@dataclass(frozen=True, eq=False)
class Predictor:
    """One predictor over the whole table, as a learner may split it."""

    name: str
    #: The column behind it, so that `factor(x)` in one tree meets `x` in the other.
    column: str
    #: Numbers, or 1-based codes into `levels`; NaN where missing.
    values: Floats
    levels: tuple[str, ...] = ()
    #: Whether any subset of the levels may go to one side.
    subsets: bool = False
    #: An encoder's output: a row for a missing value, then a row per level.
    encoded: Floats | None = None


@dataclass(frozen=True, eq=False)
class Change:
    """What imputers and scalers made of one column."""

    filled: bool
    #: Of a numeric column: the features made of it, for every row of the table.
    features: Floats | None = None
    #: Of a column with levels: the level that fills its gaps; None if they form a new one.
    level: str | None = None


@dataclass(frozen=True)
class Limits:
    """When a learner does not split."""

    minsplit: int
    minbucket: int
    maxdepth: int
    #: The node's rows of weight 0, which rpart counts towards `minsplit`.
    weightless: int = 0
    min_weight: float = 0.0
    min_gain: float = 0.0
    #: rpart passes over a gain this small. None where a split need not gain anything.
    floor: float | None = None
    #: A reason that holds at this node alone.
    halt: str = ""


@dataclass(frozen=True, eq=False)
class Rules:
    """All that decides what happens at one node."""

    rows: Rows
    depth: int
    predictors: tuple[Predictor, ...]
    #: rpart's three surrogate controls, or None if missing values all go to the better side.
    surrogates: tuple[int, int, int] | None
    limits: Limits
    criterion: Criterion
    float32: bool
    #: By the name of the column.
    changes: Mapping[str, Change] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Division:
    """How a fitted tree divides a node's rows: -1 left, 1 right, 0 for a row that stays."""

    #: Ascending.
    rows: Rows
    sides: NDArray[np.int8]
    column: str
    surrogates: tuple[int, int, int] | None

    def marks(self, rows: Rows) -> Floats:
        """Return, per row, indicators of left, right and staying; none for a row it lacks."""
        found = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        return (self.sides[found, None] == (-1, 1, 0)) * (self.rows[found] == rows)[:, None] * 1.0


@dataclass(frozen=True)
class Search:
    """What a search found. A gain is -inf if the rules do not allow the split."""

    best: float
    #: The gain of each division that was asked about.
    gains: tuple[float, ...]
    tolerance: float
    #: Why the node is not split; empty if it is.
    stop: str

    def chooses(self, division: int) -> bool:
        """Say whether this division is the best, or ties with it."""
        return not self.stop and self.gains[division] >= self.best - self.tolerance


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Some splits of one predictor: their gains, and `sums` over one side and over both."""

    gains: Floats
    side: Floats
    total: Floats


@cache
def float32_gap() -> np.float32:
    """Return how close two values may be that scikit-learn does not part. Releases differ."""
    parted = DecisionTreeRegressor().fit([[0], [5e-8]], [0, 1]).get_n_leaves() == 2
    return np.float32(0 if parted else 1e-7)


def search(rules: Rules, divisions: Sequence[Division]) -> Search:
    """Score every split that `rules` allow, and among them those that give each division."""
    criterion, limits = rules.criterion, rules.limits
    rows = rules.rows[criterion.usable[rules.rows]]
    gains, best = [-np.inf] * len(divisions), -np.inf
    # Summed over a side, these give its size, its weight, and where each division sends its rows.
    sums = np.column_stack(
        [np.ones(len(rows)), criterion.weights[rows], *(one.marks(rows) for one in divisions)]
    )
    for predictor in _as_seen(rules):
        known = ~np.isnan(predictor.values[rows])
        taken = known | (rules.surrogates is None)
        for found in _candidates(rules, predictor, rows[taken], sums[taken]):
            smaller = np.minimum(found.side, found.total - found.side)
            allowed = (smaller[:, 0] >= max(limits.minbucket, 1)) & ~np.isnan(found.gains)
            if limits.min_weight:
                allowed &= smaller[:, 1] >= limits.min_weight
            scores = np.where(allowed, found.gains, -np.inf) / criterion.cost.get(
                predictor.column, 1
            )
            best = max(best, scores.max(initial=-np.inf))
            for position, division in enumerate(divisions):
                marks = slice(2 + 3 * position, 5 + 3 * position)
                # Rows left to surrogates are known to follow only the split they were found for.
                own = (division.column, division.surrogates) == (predictor.column, rules.surrogates)
                if own or not sums[~taken, marks].any():
                    agrees = _agrees(found.side[:, marks], found.total[marks])
                    gains[position] = max(gains[position], scores[agrees].max(initial=-np.inf))
    tolerance = criterion.tolerance(rows) / min(criterion.cost.values(), default=1)
    stop = _stop(rules, len(rows), best, tolerance)
    return Search(float(best), tuple(map(float, gains)), tolerance, stop)


def _as_seen(rules: Rules) -> Iterator[Predictor]:
    """Yield the predictors as the transformers leave them."""
    for one in rules.predictors:
        change = rules.changes.get(one.column)
        if change is None:
            yield one
        elif change.features is not None:
            for feature in change.features.T:
                yield Predictor(one.name, one.column, feature)
        else:
            code = (*one.levels, change.level).index(change.level) + 1
            table = one.encoded
            if table is not None and len(table) <= code:
                table = np.vstack((table, table[0]))
            yield replace(one, values=np.nan_to_num(one.values, nan=code), encoded=table)


def _stop(rules: Rules, usable: int, best: float, tolerance: float) -> str:
    limits = rules.limits
    size = usable + limits.weightless
    if rules.depth >= limits.maxdepth:
        return f"the node is at depth {rules.depth}, its limit"
    if size < limits.minsplit:
        return f"the node has {size} rows and a split needs {limits.minsplit}"
    if limits.halt:
        return limits.halt
    if best == -np.inf:
        enough = f" with {limits.minbucket} rows on each side" if limits.minbucket > 1 else ""
        return f"it finds no split{enough or (' heavy enough' if limits.min_weight else '')}"
    if limits.floor is not None and best <= max(limits.floor, tolerance):
        return NO_GAIN
    if best + tolerance < limits.min_gain:
        return f"the best split gains {best:.6g} and it needs {limits.min_gain:.6g}"
    return ""


def _agrees(side: Floats, total: Floats) -> Mask:
    """Say which sides hold exactly a division's left rows, or exactly its right rows."""
    left, right, staying = total
    if staying:
        return np.zeros(len(side), bool)
    return (side == (left, 0, 0)).all(1) | (side == (0, right, 0)).all(1)


def _candidates(
    rules: Rules, predictor: Predictor, rows: Rows, sums: Floats
) -> Iterator[_Candidates]:
    if len(rows) < 2:
        return
    values = predictor.values[rows]
    if not predictor.subsets and predictor.encoded is None:
        yield from _cuts(rules, values, rows, sums)
        return
    present, level = np.unique(np.nan_to_num(values).astype(np.intp), return_inverse=True)
    if predictor.encoded is not None:
        features = predictor.encoded[present]
        for feature in features[:, (features != features[0]).any(0)].T:
            yield from _cuts(rules, feature[level], rows, sums)
        return
    criterion = rules.criterion
    terms = _by_level(criterion.terms(rows), level)
    if len(criterion.labels) > 2:
        yield from _subsets(criterion, terms, _by_level(sums, level))
        return
    # Otherwise rpart ranks the levels and cuts the ranking. That finds the best subset, unless it
    # has too few rows; then the second best may be missed, and must be missed here too.
    with np.errstate(all="ignore"):
        if criterion.labels:
            mean = terms[:, 0] / np.bincount(level, criterion.weights[rows])
        else:
            mean = terms[:, 1] / terms[:, 0] * (-1 if criterion.impurity == "poisson" else 1)
    rank = np.argsort(np.argsort(mean, kind="stable"))
    yield from _cuts(rules, rank[level].astype(float), rows, sums)


def _by_level(values: Floats, level: Rows) -> Floats:
    return np.column_stack([np.bincount(level, column) for column in values.T])


def _cuts(rules: Rules, values: Floats, rows: Rows, sums: Floats) -> Iterator[_Candidates]:
    """Cut between neighbouring values, with the missing ones last and then with them first."""
    with np.errstate(over="ignore"):
        held = values.astype(np.float32) if rules.float32 else values
    order = np.argsort(held, kind="stable")
    missing = int(np.isnan(held).sum())
    known = held[order[: len(held) - missing]]
    cuts = 1 + np.flatnonzero(known[1:] > known[:-1] + (float32_gap() if rules.float32 else 0))
    passes = [(order, cuts)]
    if missing and len(known):
        passes = [(order, np.append(cuts, len(known))), (np.roll(order, missing), cuts + missing)]
    for arranged, ends in passes:
        if len(ends):
            passed = sums[arranged].cumsum(0)
            gains = rules.criterion.cut_gains(rows[arranged], ends)
            yield _Candidates(gains, passed[ends - 1], passed[-1])


def _subsets(criterion: Criterion, terms: Floats, sums: Floats) -> Iterator[_Candidates]:
    """Try every subset of the levels. The last level stays on the other side."""
    both, width = np.hstack((terms, sums)), terms.shape[1]
    total, free = both.sum(0), both[:-1]
    block = _subset_sums(free[:_LEVELS_AT_ONCE])
    for rest in _subset_sums(free[_LEVELS_AT_ONCE:]):
        side = block + rest
        gains = criterion.gains(side[:, :width], (total - side)[:, :width])
        yield _Candidates(gains, side[:, width:], total[width:])


def _subset_sums(levels: Floats) -> Floats:
    sums = np.zeros((1, levels.shape[1]))
    for level in levels:
        sums = np.vstack((sums, sums + level))
    return sums
