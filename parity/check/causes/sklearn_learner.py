"""scikit-learn's rules, read off a fitted tree and the table that it was fitted on."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.class_weight import compute_class_weight

from parity.base.errors import DataError, ParityError
from parity.check.causes.learner import CENTRE, Learner, Pruning, Response, Verdict, column_of
from parity.check.causes.node_rows import FittedNode
from parity.check.causes.plain_criteria import EPSILON, Criterion, Impurity, Rows
from parity.check.causes.plain_search import Change, Limits, Predictor
from parity.models.common.parts import Floats, Ints
from parity.models.rpart.model import Tree
from parity.scikit.counterpart import NoCounterpart
from parity.scikit.encoding import Encoded, Input, dense, own_codes
from parity.scikit.view import as_tree, control_of, leaf_positions

#: For each criterion: its impurity, that in words, and our unit of impurity per scikit-learn's.
_CRITERIA: dict[str, tuple[Impurity, str, float]] = {
    "gini": ("gini", "the Gini index", 1.0),
    "entropy": ("entropy", "entropy", np.log(2)),
    "log_loss": ("entropy", "entropy", np.log(2)),
    "squared_error": ("squared", "the sum of squares", 1.0),
    "friedman_mse": ("squared", "the sum of squares", 1.0),
    "absolute_error": ("absolute", "the absolute error", 1.0),
    "poisson": ("poisson", "the deviance", 1.0),
}
#: A branch that is grown again may break its ties differently, so several seeds are tried.
_REGROWTHS = 20
#: An error of this share in a sum of squares is far beyond the rounding of a sound formula.
_DIGITS_LOST = 1e-6
ROUTES_MISSING_VALUES = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8)


class SklearnLearner(Learner):
    """A scikit-learn tree.

    It does not record its rows or weights, so each of the given possibilities is sent down the
    tree, and the one that gives every leaf's size, weight and value is taken.
    """

    def __init__(
        self,
        name: str,
        encoded: Encoded,
        view: Tree,
        response: Response,
        row_sets: Iterable[Rows],
        weightings: Sequence[Floats | None],
    ) -> None:
        self.name, self.encoded, self.estimator = name, encoded, encoded.estimator
        if self.estimator.criterion not in _CRITERIA:
            raise ParityError(f"cannot retrace the criterion {self.estimator.criterion!r}")
        self.impurity, measure, unit = _CRITERIA[self.estimator.criterion]
        self._ends = leaf_positions(encoded)
        # Classes may have been numbered before fitting, in their own order or alphabetically.
        namings = [view.ylevels, response.labels, tuple(sorted(response.labels))]
        namings = [labels for labels in namings if len(labels) == len(view.ylevels)]
        for rows, weights, labels in product(row_sets, weightings, dict.fromkeys(namings)):
            self.root = FittedNode(replace(view, ylevels=labels), 0, rows, self._ends[rows])
            criterion = self._criterion(response, weights)
            if criterion and self._reproduces(criterion):
                break
        else:
            _blame_version(encoded)
            raise DataError(
                f"the scikit-learn tree was fitted on {view.nodes.n[0]:,} rows, and this table of "
                f"{len(self._ends):,} does not give its leaves' sizes and values. Pass the table "
                "that it was fitted on, with any values that were filled in, and its "
                "sample_weight if it had one"
            )
        self.criterion, self.surrogates = criterion, None
        self.predictors = tuple(map(_predictor, encoded.inputs))
        self.changes = {
            column_of(one.variable.name): _change(one, encoded)
            for one in encoded.inputs
            if one.filled or one.scaled
        }
        self.control = control_of(self.estimator, len(rows))
        self.weight = float(view.nodes.wt[0])
        alpha = self.estimator.ccp_alpha
        self.pruning = Pruning("ccp_alpha", alpha, self.weight * unit, measure, alpha > 0)
        self.ways = self._ways(weights is not None)
        self.untraceable = self._untraceable()

    def limits(self, fitted: FittedNode) -> Limits:
        estimator, nodes, halt = self.estimator, fitted.tree.nodes, ""
        if fitted.is_leaf and nodes.dev[fitted.node] <= EPSILON * nodes.wt[fitted.node]:
            halt = "the node's impurity is below 2.2e-16, which counts as pure"
        elif (
            fitted.is_leaf and self._is_full and (at := self._unpruned.find(fitted)) and at.is_leaf
        ):
            halt = f"the tree had reached its {estimator.max_leaf_nodes} leaves"
        return Limits(
            minsplit=self.control.minsplit,
            minbucket=self.control.minbucket,
            maxdepth=self.control.maxdepth,
            min_weight=estimator.min_weight_fraction_leaf * self.weight,
            min_gain=estimator.min_impurity_decrease * self.pruning.unit,
            halt=halt,
        )

    def risk(self, rows: Rows) -> float:
        return self.criterion.spread(rows)

    def regrow(self, leaf: FittedNode) -> FittedNode | None:
        if not self.pruning.active:
            return None
        for grown in self._regrowths(leaf):
            if grown and not grown.is_leaf and not self.pruning.keeps(self.worth(grown), -1):
                return grown
        return None

    def lapse(self, fitted: FittedNode) -> Verdict | None:
        if self.impurity != "squared" or self.untraceable:
            return None
        recorded, true = fitted.tree.nodes.dev[fitted.node], self.criterion.spread(fitted.rows)
        if abs(recorded - true) <= _DIGITS_LOST * true:
            return None
        return Verdict(
            ("criterion",),
            f"{self.name} squares the response without centring it, and loses its digits: it has "
            f"{recorded:.7g} for this node's sum of squares, which is {true:.7g}.",
            CENTRE,
        )

    def ends(self, rows: Rows) -> Ints:
        return self._ends[rows]

    def _regrowths(self, leaf: FittedNode) -> Iterator[FittedNode | None]:
        if self.estimator.max_leaf_nodes:
            # Branches compete for the leaves, so none can be grown alone.
            yield self._unpruned.find(leaf)
            return
        scale = self.weight / self.criterion.weights[leaf.rows].sum()
        for seed in range(_REGROWTHS):
            yield self._grow(
                leaf,
                min_weight_fraction_leaf=min(self.estimator.min_weight_fraction_leaf * scale, 0.5),
                min_impurity_decrease=self.estimator.min_impurity_decrease * scale,
                random_state=seed,
            )

    def _grow(self, fitted: FittedNode, **changes: Any) -> FittedNode:
        """Fit the rows of a node without pruning."""
        again = clone(self.estimator).set_params(
            min_samples_split=self.control.minsplit,
            min_samples_leaf=self.control.minbucket,
            max_depth=self.control.maxdepth - fitted.depth,
            ccp_alpha=0.0,
            **changes | ({"class_weight": None} if self.tree.ylevels else {}),
        )
        if (categorical := getattr(self.estimator, "is_categorical_", None)) is not None:
            again.set_params(categorical_features=categorical)
        features = self.encoded.matrix[fitted.rows]
        with warnings.catch_warnings(action="ignore"):  # Of many classes among few rows.
            again.fit(features, self.criterion.y[fitted.rows], self.criterion.weights[fitted.rows])
        encoded = _recoded(self.encoded, again)
        ends = leaf_positions(encoded)[fitted.rows]
        return FittedNode(as_tree(encoded, "y"), 0, fitted.rows, ends, fitted.depth)

    @cached_property
    def _unpruned(self) -> FittedNode:
        return self._grow(self.root) if self.pruning.active else self.root

    @cached_property
    def _is_full(self) -> bool:
        most = self.estimator.max_leaf_nodes
        return most is not None and self._unpruned.tree.n_leaves == most

    def _criterion(self, response: Response, given: Floats | None) -> Criterion | None:
        labels, rows = self.tree.ylevels, self.root.rows
        y = response.recoded(labels) if labels else response.values
        if np.isnan(y[rows]).any() or (labels and len(np.unique(y[rows])) < len(labels)):
            return None
        weights = np.where(np.isnan(y), 0.0, 1.0 if given is None else given)
        y = np.nan_to_num(y)
        if not labels:
            return Criterion(self.impurity, y, weights, weights > 0, centred=False)
        classes, codes = self.estimator.classes_, y.astype(np.intp)
        factors = compute_class_weight(
            self.estimator.class_weight, classes=classes, y=classes[codes[rows]]
        )
        weights = weights * factors[codes]
        loss = 1 - np.eye(len(labels))
        return Criterion(self.impurity, y, weights, weights > 0, labels, weights, loss)

    def _reproduces(self, criterion: Criterion) -> bool:
        nodes, leaves, rows = self.tree.nodes, self.tree.is_leaf, self.root.rows
        weights, y = criterion.weights[rows], criterion.y[rows]

        def gives(values: NDArray[Any], expected: NDArray[Any]) -> bool:
            total, size = (
                np.bincount(self.root.ends, v, len(nodes)) for v in (values, abs(values))
            )
            return bool(
                (abs(total - expected) <= 1e-9 * (size + nodes.wt * bool(criterion.labels)))[
                    leaves
                ].all()
            )

        if not gives(np.sign(weights), nodes.n) or not gives(weights, nodes.wt):
            return False
        if self.estimator.monotonic_cst is not None or self.impurity == "absolute":
            return True  # Its values are not means. Any that differ are checked where they do.
        if nodes.yval2 is None:
            return gives(weights * y, nodes.yval * nodes.wt)
        return all(
            gives(weights * (y == k), nodes.yval2[:, 1 + k]) for k in range(len(criterion.labels))
        )

    def _ways(self, weighted: bool) -> dict[str, str]:
        estimator = self.estimator
        limits = ["min_samples_split", "min_samples_leaf", "max_depth"]
        rarer = ("max_leaf_nodes", "min_impurity_decrease", "min_weight_fraction_leaf")
        limits += [name for name in rarer if getattr(estimator, name)]
        criterion = [estimator.criterion]
        criterion += ["class_weight"] * (getattr(estimator, "class_weight", None) is not None)
        criterion += ["sample_weight"] * weighted
        tables = [one.encoded for one in self.predictors if one.encoded is not None]
        one_hot = any(table.shape[1] > 1 for table in tables)
        coding = "had one-hot columns" if one_hot else "had integer codes"
        done = {"filled the missing values": "filled", "scaled the columns": "scaled"}
        done = {k: v for k, v in done.items() if any(getattr(i, v) for i in self.encoded.inputs)}
        return {
            "categorical": coding if tables else "split levels into any two subsets",
            "transformer": " and ".join(done) or "took the columns as they are",
            "missing-values": "sent all missing values to one side",
            "stopping": f"had {', '.join(f'{n}={getattr(estimator, n)}' for n in limits)}",
            "criterion": f"used {' with '.join(criterion)}",
            "float32": "rounded to float32",
        }

    def _untraceable(self) -> str:
        estimator = self.estimator
        settings = ['splitter="random"'] * (estimator.splitter != "best")
        settings += ["max_features"] * (estimator.max_features_ < estimator.n_features_in_)
        settings += ["monotonic_cst"] * (estimator.monotonic_cst is not None)
        if not settings:
            return ""
        return f"With {' and '.join(settings)}, {self.name} need not take the best split."


def _blame_version(encoded: Encoded) -> None:
    gaps = any(np.isnan(one.values).any() and not one.filled for one in encoded.inputs)
    if gaps and not ROUTES_MISSING_VALUES:
        raise NoCounterpart(
            f"scikit-learn {sklearn.__version__} can send a row with missing values to another "
            "leaf than the one that counted it, and this tree's leaves do not add up. Get "
            "scikit-learn 1.8 or newer, and fit again"
        )


def _predictor(one: Input) -> Predictor:
    """Return the column as the tree would split it with no imputer before it."""
    table = None if one.subsets else one.encoded
    if one.filled and table is not None:
        table = np.vstack((np.full_like(table[0], np.nan), table[1:], table[0]))
    name = one.variable.name
    return Predictor(name, column_of(name), one.values, one.variable.levels, one.subsets, table)


def _change(one: Input, encoded: Encoded) -> Change:
    if one.encoded is None:
        return Change(one.filled, dense(encoded.matrix[:, list(one.features)]))
    alike = np.flatnonzero((one.encoded[1:] == one.encoded[0]).all(1))
    return Change(True, level=one.variable.levels[alike[0]] if len(alike) else None)


def _recoded(encoded: Encoded, again: Any) -> Encoded:
    """Return the table as a tree sees it that was fitted on some rows of its features."""
    inputs = []
    for one in encoded.inputs:
        if one.subsets and one.encoded is not None:
            rows = encoded.matrix[np.zeros(len(one.encoded), np.intp)]
            rows[:, one.features] = one.encoded
            one = replace(one, encoded=own_codes(again, rows)[:, one.features])
        inputs.append(one)
    matrix = own_codes(again, encoded.matrix).astype(np.float32, copy=False)
    return replace(encoded, estimator=again, inputs=tuple(inputs), matrix=matrix)
