"""How a learner scores a split and values a leaf, restated plainly and apart from either engine.

Every gain is a fall in total impurity: in the sum of squares or of absolute errors, in weight
times the Gini index or the entropy in nats, or in half the Poisson deviance.
"""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parity.models.common.parts import Floats

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Impurity = Literal["gini", "entropy", "squared", "absolute", "poisson"]

EPSILON = float(np.finfo(np.float64).eps)
#: Two sums over the same rows count as equal within this share of their size. Summing in another
#: order moves a sum of a million terms by less.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Criterion:
    """A response with its weights and its measure of impurity. Arrays cover the whole table."""

    impurity: Impurity
    #: Numbers, counts of events, or 0-based positions in `labels`.
    y: Floats
    #: The weights of the search, with priors, losses or class weights multiplied in.
    weights: Floats
    #: The rows that take part in the search.
    usable: Mask
    labels: tuple[str, ...] = ()
    #: The weights with which a leaf's rows choose its class, and `loss[true, predicted]`.
    votes: Floats | None = None
    loss: Floats | None = None
    #: rpart's rates: each row's time, and the events and time that shrinking adds to a node.
    exposure: Floats | None = None
    shrinkage: tuple[float, float] = (0.0, 0.0)
    cost: Mapping[str, float] = field(default_factory=dict)
    #: scikit-learn squares the response without centring it, which costs digits.
    centred: bool = True

    def terms(self, rows: Rows) -> Floats:
        """Return a row of numbers per row, whose sums over a group give its impurity."""
        y, w = self.y[rows], self.weights[rows]
        if self.labels:
            return (y[:, None] == np.arange(len(self.labels))) * w[:, None]
        if self.impurity == "poisson":
            return np.column_stack((self._time(rows) * w, y * w))
        # Running sums in data order, as in rpart, so that levels with equal means rank alike.
        mean = np.cumsum(y * w)[-1] / np.cumsum(w)[-1]
        return np.column_stack((w, (y - mean) * w))

    def gains(self, left: Floats, right: Floats) -> Floats:
        """Return the gains of splits, given the summed `terms` of their sides; NaN if barred."""
        with np.errstate(all="ignore"):
            gains = self._purity(left) + self._purity(right) - self._purity(left + right)
        if self.impurity == "poisson" and self.exposure is None:
            # scikit-learn refuses a side without events.
            gains[np.minimum(left[:, 1], right[:, 1]) <= 10 * EPSILON] = np.nan
        return gains

    def cut_gains(self, rows: Rows, cuts: Rows) -> Floats:
        """Return the gain of parting `rows` before each of the positions `cuts`."""
        if self.impurity == "absolute":
            y, w = self.y[rows], self.weights[rows]
            below, above = _absolute_errors(y, w), _absolute_errors(y[::-1], w[::-1])[::-1]
            return below[-1] - below[cuts - 1] - above[cuts]
        terms = self.terms(rows)
        return self.gains(terms.cumsum(0)[cuts - 1], terms[::-1].cumsum(0)[::-1][cuts])

    def spread(self, rows: Rows) -> float:
        """Return the rows' total impurity."""
        y, w = self.y[rows], self.weights[rows]
        if not w.any():
            return 0.0
        if self.impurity == "absolute":
            return float(_absolute_errors(y, w)[-1])
        if self.impurity == "squared":
            return float(w @ (y - np.average(y, weights=w)) ** 2)
        terms = self.terms(rows)[w > 0]
        return float(self._purity(terms).sum() - self._purity(terms.sum(0, keepdims=True))[0])

    def risk(self, rows: Rows) -> float:
        """Return rpart's risk of the rows as one leaf: misclassification, or the deviance."""
        if self.labels:
            return float(self.class_costs(rows).min())
        if self.impurity != "poisson" or not self.weights[rows].any():
            return self.spread(rows)
        y, expected = self.y[rows], self.value(rows) * self._time(rows)
        return float(2 * self.weights[rows] @ (_x_log_ratio(y, expected) - y + expected))

    def class_costs(self, rows: Rows) -> Floats:
        """Return what predicting each class for these rows would cost."""
        assert self.votes is not None and self.loss is not None
        classes = self.y[rows].astype(np.intp)
        return np.bincount(classes, self.votes[rows], len(self.labels)) @ self.loss

    def value(self, rows: Rows) -> float:
        """Return the number that a leaf with these rows predicts."""
        y, w = self.y[rows], self.weights[rows]
        if self.impurity == "absolute":
            order = np.argsort(y[w > 0])
            y, passed = y[w > 0][order], np.cumsum(w[w > 0][order])
            middle = (np.searchsorted(passed, passed[-1] / 2, side) for side in ("left", "right"))
            return float(np.mean([y[position] for position in middle]))
        events, time = self.shrinkage
        return float((w @ y + events) / (w @ self._time(rows) + time))

    def gives(self, rows: Rows, value: str | float) -> bool:
        """Say whether a leaf with these rows may predict `value`. Tied classes all may."""
        if not self.weights[rows].any() or isinstance(value, str) != bool(self.labels):
            return False
        if isinstance(value, str):
            costs = self.class_costs(rows)
            cheapest = np.flatnonzero(costs <= costs.min() + ROUNDING * costs.max())
            return value in [self.labels[k] for k in cheapest]
        return abs(self.value(rows) - value) <= self.value_tolerance(rows)

    def value_tolerance(self, rows: Rows) -> float:
        """Return how far rounding can move a mean of these rows."""
        return ROUNDING * float(np.abs(self.y[rows] / self._time(rows)).max(initial=0))

    def tolerance(self, rows: Rows) -> float:
        """Return how far rounding can move a gain on these rows."""
        y, w = self.y[rows], self.weights[rows]
        if self.labels:
            return ROUNDING * float(w.sum())
        if self.impurity != "squared":
            return ROUNDING * (self.spread(rows) + float(w @ np.abs(y)))
        spread, squares = self.spread(rows), float(w @ y**2)
        lost = np.sqrt(spread * squares) if self.centred else squares
        return ROUNDING * spread + EPSILON * np.sqrt(len(rows) + 16) * lost

    def _time(self, rows: Rows) -> Floats:
        return np.ones(len(rows)) if self.exposure is None else self.exposure[rows]

    def _purity(self, sums: Floats) -> Floats:
        """Minus the impurity of each group, apart from a part that no split changes."""
        if self.impurity == "gini":
            return (sums**2).sum(1) / sums.sum(1)
        if self.impurity == "entropy":
            return _x_log_ratio(sums, sums.sum(1, keepdims=True)).sum(1)
        if self.impurity == "poisson":
            return _x_log_ratio(sums[:, 1], sums[:, 0])
        return sums[:, 1] ** 2 / sums[:, 0]


def _x_log_ratio(x: Floats, total: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(x > 0, x * np.log(x / total), 0.0)


def _absolute_errors(y: Floats, weights: Floats) -> Floats:
    """Return, for each leading part of `y`, the weighted absolute error around its median."""
    # The slopes of the error as a function of the prediction are kept in two heaps, which meet at
    # its minimum. A new row tilts the function, and the minimum slides until it is level again.
    lower: list[tuple[float, float]] = []
    upper: list[tuple[float, float]] = []
    errors, error = np.empty(len(y)), 0.0
    for position, (value, weight) in enumerate(zip(y.tolist(), weights.tolist(), strict=True)):
        for source, target, point in ((lower, upper, -value), (upper, lower, value)):
            heapq.heappush(source, (point, weight))
            owed = weight
            while owed > 0:
                key, mass = heapq.heappop(source)
                moved = min(mass, owed)
                error += moved * (point - key)
                heapq.heappush(target, (-key, moved))
                if mass > moved:
                    heapq.heappush(source, (key, mass - moved))
                owed -= moved
        errors[position] = error
    return errors
