"""A tree as nested lists of decisions, ready to be written in any language."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, FormulaError, did_you_mean
from parity.engine.records import LEFT, RIGHT, STAY
from parity.models.common.arguments import choose
from parity.models.common.export import expressions as e
from parity.models.common.export.expressions import Expression, NoForm
from parity.models.common.export.numbers import as_float32
from parity.models.common.export.terms import export_term
from parity.models.common.inputs.conform import level_of
from parity.models.rpart.model import Tree
from parity.models.rpart.predict import deciding_splits, node_predictions, shape_of
from parity.rlang.formula.terms import parse_formula

Prediction = str | int | float


@dataclass(frozen=True)
class Decision:
    """One node. A row takes the side of the first test that holds, or else the `fallback`.

    On the side `branch` it goes on to `then`. Without any side it stays, and gets `own`. Otherwise
    it goes on to the next decision of the list.
    """

    node: int
    #: (a condition in the target language, "left" or "right")
    tests: list[tuple[Any, str]]
    fallback: str | None
    branch: str
    then: "Decisions"
    own: Prediction


@dataclass(frozen=True)
class Decisions:
    """The way down a tree's larger subtrees. Only smaller ones nest, so nesting stays shallow."""

    steps: list[Decision]
    last: Prediction


_SIDES = {LEFT: "left", RIGHT: "right", STAY: None}


def decisions(
    tree: Tree, type: str | None, level: Any, language: str, write: Callable[[Expression], Any]
) -> Decisions:
    """Return the tree's decisions, with each condition passed through `write`."""
    predictions, shape = _predictions(tree, type, level), shape_of(tree)
    terms = parse_formula(tree.formula).terms().predictors
    exported: dict[int, Expression] = {}
    sizes = np.ones(len(tree.nodes), int)
    for position in range(len(sizes) - 1, 0, -1):
        sizes[tree.parent[position]] += sizes[position]

    def tests(row: int) -> list[tuple[Any, str]]:
        split = shape.splits[row]
        at = int(split["column"])
        variable = tree.variables[at]
        with _naming(variable.name, language):
            if at not in exported:
                exported[at] = export_term(terms[at], variable, tree.inputs)
            x = exported[at]
            if variable.coded:
                sides = shape.sides[split["first_side"] :][: len(variable.levels)]
                pair = [e.among(x, np.flatnonzero(sides == s).tolist()) for s in (LEFT, RIGHT)]
            else:
                x, cut = as_float32(x) if tree.float32 else x, float(split["cut"])
                pair = [e.below(x, cut), e.at_least(x, cut)]
                pair = pair if split["lower"] == LEFT else pair[::-1]
            named = zip(pair, ("left", "right"), strict=True)
            return [(write(condition), side) for condition, side in named if condition != e.NEVER]

    def from_node(at: int) -> Decisions:
        steps = []
        while not tree.is_leaf[at]:
            left, right = int(tree.nodes.left[at]), int(tree.nodes.right[at])
            branch, small, large = ("left", left, right)
            if sizes[left] > sizes[right]:
                branch, small, large = ("right", right, left)
            listed = [test for row in deciding_splits(shape, at) for test in tests(row)]
            fallback = _SIDES[shape.nodes["fallback"][at]]
            while listed and listed[-1][1] == fallback:
                listed.pop()
            own = predictions[at]
            steps.append(
                Decision(tree.numbers[at], listed, fallback, branch, from_node(small), own)
            )
            at = large
        return Decisions(steps, predictions[at])

    return from_node(0)


@contextmanager
def _naming(term: str, language: str) -> Iterator[None]:
    try:
        yield
    except (NoForm, RecursionError) as error:
        reason = error if isinstance(error, NoForm) else "it is nested too deeply"
        raise FormulaError(
            f"the term {term[:200]} has no exact form in {language}: {reason}. You can compute it "
            "as a column, and fit on that"
        ) from None


def _predictions(tree: Tree, type: str | None, level: Any) -> list[Prediction]:
    default = "class" if tree.method == "class" else "vector"
    kind = default if type is None else choose("type", type, ("vector", "prob", "class", "node"))
    if not all(isinstance(each, Prediction) for each in tree.classes or ()):
        tree = tree.labelled()  # A date or an interval is written as its label.
    predicted = node_predictions(tree, kind, np.arange(len(tree.nodes)), None)
    if not isinstance(predicted, pd.DataFrame):
        if level is not None:
            raise ControlError('level chooses the class for type="prob"; leave it out here')
        return predicted.tolist()
    if level is None and len(tree.ylevels) != 2:
        listed = ", ".join(map(repr, tree.ylevels[:10]))
        raise ControlError(f"say whose probability to export, with level= (--level): {listed}")
    at = 1 if level is None else level_of(str(level), tree.ylevels)
    if at is None:
        hint = did_you_mean(str(level), tree.ylevels)
        raise ControlError(f"the tree has no class {level!r}.{hint}")
    return predicted.iloc[:, at].tolist()
