"""What the search for causes needs to know about a fitted tree, whoever grew it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from parity.check.causes.node_rows import FittedNode
from parity.check.causes.plain_criteria import ROUNDING, Criterion, Rows
from parity.check.causes.plain_search import Change, Division, Limits, Predictor, Rules
from parity.models.common.parts import Floats, Ints
from parity.models.common.rows import retain
from parity.models.rpart.fitting.response import make_response
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Method
from parity.rlang.formula.terms import Terms

CENTRE = "Subtract the response's mean before fitting."


@dataclass(frozen=True)
class Verdict:
    """The causes of one parting, and the computation that shows them."""

    causes: tuple[str, ...]
    evidence: str
    #: What would remove it, where that is not the usual remedy for its causes.
    remedy: str = ""
    #: The gain of each tree's split under its own rules.
    gains: tuple[float | None, ...] = (None, None)


@dataclass(frozen=True)
class Pruning:
    """A learner keeps a branch that lowers its risk by more than `value` x `unit` per split."""

    #: "cp" or "ccp_alpha".
    name: str
    value: float
    unit: float
    #: What the risk measures.
    measure: str
    active: bool = True

    def keeps(self, worth: float, margin: float) -> bool:
        """Say whether a branch is kept. A `margin` of 1 or -1 settles a draw for or against."""
        return (
            not self.active or worth + margin * 100 * ROUNDING * self.unit > self.value * self.unit
        )

    def state(self, worth: float) -> str:
        share = max(worth / self.unit, 0)
        return f"{self.name}={share if share > ROUNDING else 0:.6g}"


class Learner(ABC):
    """A fitted tree, its training rows, and the rules that it was grown by."""

    name: str
    root: FittedNode
    #: In the order of the tree's variables.
    predictors: tuple[Predictor, ...]
    criterion: Criterion
    pruning: Pruning
    surrogates: tuple[int, int, int] | None
    #: For each rule of growth, what this learner did, in words that can follow its name.
    ways: dict[str, str]
    #: Settings that no search can retrace, in words.
    untraceable: str = ""
    changes: Mapping[str, Change] = MappingProxyType({})

    @property
    def tree(self) -> Tree:
        return self.root.tree

    @abstractmethod
    def limits(self, fitted: FittedNode) -> Limits:
        """Return the limits on splitting this node."""

    @abstractmethod
    def risk(self, rows: Rows) -> float:
        """Return what pruning charges for these rows as one leaf."""

    @abstractmethod
    def regrow(self, leaf: FittedNode) -> FittedNode | None:
        """Grow again the branch that pruning took from this leaf; None if pruning took none."""

    @abstractmethod
    def ends(self, rows: Rows) -> Ints:
        """Return the position of the node where each of these rows of the table ends."""

    def lapse(self, fitted: FittedNode) -> Verdict | None:
        """Say why the learner broke its own rules here, if fitting again shows why."""
        return None

    def rules(self, fitted: FittedNode) -> Rules:
        return Rules(
            rows=fitted.rows,
            depth=fitted.depth,
            predictors=self.predictors,
            surrogates=self.surrogates,
            limits=self.limits(fitted),
            criterion=self.criterion,
            float32=self.tree.from_sklearn,
            changes=self.changes,
        )

    def division(self, fitted: FittedNode) -> Division:
        return Division(
            fitted.rows, fitted.sides, self.predictors[fitted.var].column, self.surrogates
        )

    def worth(self, branch: FittedNode, charge_staying: bool = False) -> float:
        """Return the most by which any part of `branch` lowers this learner's risk, per split.

        That is the threshold at which weakest-link pruning cuts it. rpart charges nothing for rows
        that stay at an inner node.
        """
        below = list(branch.branch())
        risk = {fitted.node: self.risk(fitted.rows) for fitted in below}
        inner = [fitted for fitted in reversed(below) if not fitted.is_leaf]
        stay = {
            fitted.node: self.risk(fitted.rows[fitted.sides == 0]) if charge_staying else 0.0
            for fitted in inner
        }
        nodes, threshold = branch.tree.nodes, -np.inf
        while True:
            # The best subtree at one threshold breaks even at a higher one, until none is higher.
            best = {node: (value, 0) for node, value in risk.items()}
            for fitted in inner:
                left, right = best[nodes.left[fitted.node]], best[nodes.right[fitted.node]]
                total, splits = left[0] + right[0] + stay[fitted.node], left[1] + right[1] + 1
                even = (risk[fitted.node] - total) / splits
                if even > threshold:
                    best[fitted.node] = (total, splits)
            if not even > threshold:
                return float(threshold)
            threshold = even


def column_of(name: str) -> str:
    """Return `x` for a term such as `factor(x)`, and any other name as it is."""
    found = re.fullmatch(r"(?:as\.)?(?:factor|ordered|character)\(`?(.+?)`?\)", name)
    return found[1] if found else name


@dataclass(frozen=True, eq=False)
class Response:
    """A response for every row: numbers, or 0-based positions in `labels`. NaN if missing."""

    values: Floats
    labels: tuple[str, ...] = ()

    def recoded(self, labels: Sequence[str]) -> Floats:
        """Return positions in other labels; NaN for a class that is not among them."""
        position = {label: k for k, label in enumerate(labels)}
        codes = np.array([*(position.get(label, np.nan) for label in self.labels), np.nan])
        return codes[np.nan_to_num(self.values, nan=-1).astype(np.intp)]


def read_response(terms: Terms, data: pd.DataFrame, classes: bool) -> Response:
    """Return the response as rpart's method class or anova takes it."""
    vector = terms.response.evaluate(data)
    present = vector.values > 0 if vector.coded else np.isfinite(vector.values)
    known = np.flatnonzero(present.reshape(len(data), -1).all(1))
    method: Method = "class" if classes else "anova"
    y, labels = make_response(
        method, terms.response.name, retain(vector, known), None, data.index[known]
    )
    values = np.full(len(data), np.nan)
    values[known] = y - classes
    return Response(values - sum(term.evaluate(data).values for term in terms.offsets), labels)
