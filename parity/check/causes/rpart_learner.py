"""rpart's rules, read off a Tree and the table that it was fitted on."""

import warnings
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ParityWarning
from parity.check.causes.learner import (
    Learner,
    Pruning,
    Response,
    Verdict,
    column_of,
    read_response,
)
from parity.check.causes.node_rows import FittedNode
from parity.check.causes.plain_criteria import Criterion, Rows
from parity.check.causes.plain_search import Limits, Predictor
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.rpart.fitting.design import prepare
from parity.models.rpart.fitting.fit import rpart
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import CSPLIT_NOWHERE, ClassParms, RateParms, Training
from parity.models.rpart.predict import encode
from parity.rlang.formula.terms import Term, parse_formula
from parity.scikit.params import class_factors, effective_cp

#: rpart passes over a gain below this share of the largest that it has seen.
_FLOOR = 1e-10
_MEASURES = {"anova": "the sum of squares", "class": "misclassification"}


class RpartLearner(Learner):
    """A tree grown by rpart: here, by R, or read from a file."""

    def __init__(self, name: str, tree: Tree, data: pd.DataFrame) -> None:
        self.name, self.data = name, data
        self.training: Training = tree.require(tree.training, "training rows")
        self.terms = parse_formula(tree.formula).terms()
        #: The training rows' positions in the table, in the order of fitting.
        self.fitted, self.y = _find_rows(tree, self.training, data)
        encode(tree, data, self.fitted)  # For its errors: a changed type, or a new level.
        self.root = self._root(tree)
        self.weights = np.ones(len(data))
        if self.training.weights is not None:
            self.weights[self.fitted] = self.training.weights
        self.predictors = tuple(
            _predictor(variable, term, data)
            for variable, term in zip(tree.variables, self.terms.predictors, strict=True)
        )
        self.criterion = self._criterion()
        control = tree.control
        self.surrogates = control.maxsurrogate, control.usesurrogate, control.surrogatestyle
        cp, measure = effective_cp(tree), _MEASURES.get(tree.method, "the deviance")
        self.pruning = Pruning("cp", cp, float(tree.nodes.dev[0]) or 1.0, measure, cp >= 0)
        self.ways = self._ways()

    def check_splits(self) -> None:
        """Refuse a table whose predictors do not send the rows where the tree has them."""
        splits = self.tree.split_rows
        for fitted in self.root.branch():
            if fitted.is_leaf:
                continue
            variable, values = self.tree.variables[fitted.var], self.predictors[fitted.var].values
            scored = ~np.isnan(values[fitted.rows]) & (self.criterion.weights[fitted.rows] > 0)
            values, index = values[fitted.rows[scored]], splits.index[fitted.split]
            if variable.levels:
                sides = splits.csplit[int(index) - 1] - CSPLIT_NOWHERE
                levels = Response(values - 1, self.predictors[fitted.var].levels)
                expected = sides[levels.recoded(variable.levels).astype(np.intp)]
            else:
                expected = np.where(values < index, 1, -1) * splits.ncat[fitted.split]
            if not np.array_equal(expected, fitted.sides[scored]):
                raise DataError(
                    "this table is not the one that the rpart tree was fitted on: "
                    f"{variable.name!r} divides node {self.tree.numbers[fitted.node]} differently"
                )

    def limits(self, fitted: FittedNode) -> Limits:
        control, usable = self.tree.control, self.criterion.usable[fitted.rows]
        # An anova gain counts as a share of the node's risk, so none seen before is above 1.
        anova = self.tree.method == "anova"
        largest = self.criterion.spread(fitted.rows) if anova else self._largest_gain
        return Limits(
            minsplit=control.minsplit,
            minbucket=control.minbucket,
            maxdepth=control.maxdepth,
            weightless=int((~usable).sum()),
            # Where rpart did split, the gain was enough, if only by a rounding error.
            floor=_FLOOR * largest if fitted.is_leaf else None,
        )

    def risk(self, rows: Rows) -> float:
        return self.criterion.risk(rows)

    def regrow(self, leaf: FittedNode) -> FittedNode | None:
        pruned, grown = self._pruned.find(leaf), self._unpruned.find(leaf)
        return grown if pruned and grown and pruned.is_leaf and not grown.is_leaf else None

    def lapse(self, fitted: FittedNode) -> Verdict | None:
        def alike(again: FittedNode | None) -> bool | None:
            return None if again is None else np.array_equal(again.sides, fitted.sides)

        if self.tree.control.minbucket == 0 and alike(self._pruned.find(fitted)) is False:
            return Verdict(
                ("stopping",),
                f"{self.name}'s minbucket is 0, so a side may be empty, and dividing by its weight "
                "ends the search early. Fitted with minbucket=1, it treats this node differently.",
                "Set minbucket to 1 or more.",
            )
        if self.criterion.impurity != "entropy" or not alike(self._unpruned.find(fitted)):
            return None
        # On a grid of 2^-30 of their total, weights add and subtract without rounding.
        step = 2.0 ** (np.frexp(self.criterion.weights[fitted.rows].sum())[1] - 30)
        exact = np.round(self.criterion.weights / step) * step
        parms = {"split": "information"}
        stump = self._refit(weights=exact, subset=fitted.rows + 1, parms=parms, cp=-1, maxdepth=1)
        again = FittedNode(stump, 0, fitted.rows, stump.where.to_numpy(np.int32) - 1)
        if again.is_leaf or alike(again) or np.array_equal(-again.sides, fitted.sides):
            return None
        return Verdict(
            ("criterion",),
            f"{self.name}'s information criterion misses its best split here. Subtracting "
            "fractional weights leaves a class just below 0, whose logarithm is NaN. With the "
            "weights rounded to 9 digits, so that they subtract exactly, it takes another split.",
            "Use whole-number weights, or the Gini index.",
        )

    def ends(self, rows: Rows) -> Ints:
        ends = np.full(len(self.data), -1, np.int32)
        ends[self.root.rows] = self.root.ends
        if len(others := rows[ends[rows] < 0]):
            ends[others] = self.tree.locate(self.data.iloc[others])
        return ends[rows]

    @cached_property
    def _largest_gain(self) -> float:
        primary = self.tree.first_split[:-1][~self.tree.is_leaf]
        return float(self.tree.split_rows.improve[primary].max(initial=0))

    @cached_property
    def _unpruned(self) -> FittedNode:
        return self._root(self._refit(cp=-1))

    @cached_property
    def _pruned(self) -> FittedNode:
        tree = self._refit()
        again = self.pruning.value > self.tree.control.cp
        return self._root(tree.prune(self.pruning.value) if again else tree)

    def _root(self, tree: Tree) -> FittedNode:
        order = np.argsort(self.fitted, kind="stable")
        return FittedNode(tree, 0, self.fitted[order], tree.where.to_numpy(np.int32)[order] - 1)

    def _refit(self, **changes: Any) -> Tree:
        tree = self.tree
        parms = None if tree.parms is None else asdict(tree.parms)
        if parms and self._default_prior:
            del parms["prior"]  # It may miss 1 by a rounding error, and would then be refused.
        controls: dict[str, Any] = asdict(tree.control) | {
            "minbucket": max(tree.control.minbucket, 1),
            "xval": 0,
        }
        fitted = {"weights": self.weights, "subset": self.fitted + 1, "parms": parms}
        arguments: dict[str, Any] = controls | fitted | changes
        with warnings.catch_warnings(action="ignore", category=ParityWarning):
            return rpart(tree.formula, self.data, method=tree.method, cost=tree.cost, **arguments)

    @property
    def _default_prior(self) -> bool:
        if not isinstance(self.tree.parms, ClassParms):
            return False
        factors = class_factors(self.tree)[1]
        return bool(np.allclose(factors[self.y.astype(np.intp) - 1], 1, rtol=1e-13, atol=0))

    def _criterion(self) -> Criterion:
        tree, parms, rows = self.tree, self.tree.parms, self.fitted
        costs = () if tree.cost is None else tree.cost.tolist()
        cost = {one.column: value for one, value in zip(self.predictors, costs, strict=False)}
        if isinstance(parms, RateParms):
            time, events = np.ones(len(self.data)), np.zeros(len(self.data))
            time[rows], events[rows] = self.y.T
            weights = self.weights * np.isin(np.arange(len(time)), rows)
            added = 1 / parms.shrink**2 if parms.shrink and weights @ events else 0.0
            shrinkage = added, added and float(added * (weights @ time) / (weights @ events))
            return Criterion(
                "poisson",
                events,
                weights,
                weights > 0,
                exposure=time,
                shrinkage=shrinkage,
                cost=cost,
            )
        # The other tree may have rows that this one lacks, so the whole response is read.
        response = read_response(self.terms, self.data, parms is not None)
        labels = () if parms is None else tree.ylevels[: len(parms.prior)]
        y = response.recoded(labels) if labels else response.values
        weights, y = self.weights * ~np.isnan(y), np.nan_to_num(y)
        if parms is None:
            return Criterion("squared", y, weights, weights > 0, cost=cost)
        searching, voting = (factors[y.astype(np.intp)] for factors in class_factors(tree))
        return Criterion(
            "gini" if parms.split == "gini" else "entropy",
            y,
            weights * searching,
            weights > 0,
            labels,
            votes=weights * voting,
            loss=parms.loss,
            cost=cost,
        )

    def _ways(self) -> dict[str, str]:
        tree, control, parms = self.tree, self.tree.control, self.tree.parms
        criterion: list[str] = [parms.split if isinstance(parms, ClassParms) else tree.method]
        if isinstance(parms, ClassParms):
            criterion += ["a prior"] * (not self._default_prior)
            criterion += ["a loss matrix"] * bool((parms.loss != 1 - np.eye(len(parms.loss))).any())
        if isinstance(parms, RateParms):
            criterion.append(f"shrink={parms.shrink:g}")
        criterion += ["weights"] * (self.training.weights is not None)
        criterion += ["costs"] * (tree.cost is not None)
        usual = self.surrogates == (5, 2, 0)
        settings = (
            f" (maxsurrogate={control.maxsurrogate}, usesurrogate={control.usesurrogate}, "
            f"surrogatestyle={control.surrogatestyle})"
        )
        subsets = any(one.subsets for one in self.predictors)
        return {
            "categorical": "split on subsets of levels" if subsets else "cut values in order",
            "missing-values": "scored known values only and left the rest to surrogates"
            + settings * (not usual),
            "stopping": f"had minsplit={control.minsplit}, minbucket={control.minbucket}, "
            f"maxdepth={control.maxdepth}",
            "criterion": f"used {' with '.join(criterion)}",
            "transformer": "took the columns as they are",
            "float32": "kept every digit",
        }


def _predictor(variable: Variable, term: Term, data: pd.DataFrame) -> Predictor:
    vector = term.evaluate(data)
    known = vector.values > 0 if vector.coded else np.isfinite(vector.values)
    values = np.where(known, vector.values, np.nan)
    name = variable.name
    return Predictor(name, column_of(name), values, vector.levels, variable.kind == "factor")


def _find_rows(tree: Tree, training: Training, data: pd.DataFrame) -> tuple[Rows, Floats]:
    """Return the positions of the tree's training rows in the table, and their response."""
    guesses = []
    if tree.source and tree.source.rows is not None and tree.source.data.index.equals(data.index):
        guesses.append(tree.source.rows)
    if data.index.is_unique and (found := data.index.get_indexer(training.index)).min() >= 0:
        guesses.append(found)
    if len(training.where) + len(training.dropped) == len(data):
        guesses.append(np.delete(np.arange(len(data)), training.dropped - 1))
    for rows in guesses:
        design = prepare(
            tree.formula, data, method=tree.method, weights=np.ones(len(data)), subset=rows + 1
        )
        stored = design.y if training.y is None else training.y
        same_kind = len(design.y) == len(rows) and design.ylevels == tree.ylevels
        if same_kind and np.allclose(design.y, stored, rtol=1e-12, atol=0):
            return rows, design.y
    raise DataError(
        f"this table of {len(data):,} rows is not the one that the rpart tree was fitted on: "
        f"the tree's {len(training.where):,} training rows cannot be found in it"
    )
