"""The bagged trees of ipred."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ModelFileError
from parity.models.common.explanation import Question, Shares
from parity.models.common.export import expressions as e, votes as voting
from parity.models.common.export.outputs import Output
from parity.models.common.export.scope import Scope
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.parts import Floats
from parity.models.common.path_shares import Path, asked_level, node_means, path_shares
from parity.models.common.r_fields import as_texts
from parity.models.rpart.export import tree_expression
from parity.models.rpart.model import Tree
from parity.rlang.formula.terms import parse_formula
from parity.rlang.random_stream import Stream
from parity.rlang.text.collate import r_sorted
from parity.rlang.values.robject import RObject
from parity.tuning.predicting import final_prediction, wants_probabilities
from parity.tuning.saved.parts import inner_fit, is_true


@dataclass(frozen=True, eq=False, repr=False)
class Bagging(Model):
    """Trees that were each grown on a bootstrap sample, and that vote or are averaged."""

    kind: ClassVar[str] = "bagging"
    own_exports: ClassVar[tuple[str, ...]] = ("raw",)
    class_type: ClassVar[str] = "raw"

    inputs: Inputs
    trees: tuple[Tree, ...]
    #: The classes; empty for regression.
    levels: tuple[str, ...]

    def __repr__(self) -> str:
        task = "classification" if self.levels else "regression"
        return f"Bagging {task} trees with {len(self.trees)} bootstrap replications"

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        unseen: str = "error",
        ties: Stream | None = None,
    ) -> Any:
        """Return the mean, the class with most votes or, with ``type="prob"``, the votes' shares.

        The first of tied classes wins. R draws one, which a stream given as `ties` repeats.
        """
        probabilities = wants_probabilities(type, self.levels)
        if newdata is None:
            raise DataError("this model has no training rows, so it needs data to predict")
        table = self.inputs.table(newdata)
        each = (final_prediction(tree, table, self.levels, False, unseen) for tree in self.trees)
        if not self.levels:
            return sum(each) / len(self.trees)
        votes = np.zeros((len(table), len(self.levels)))
        for predicted in each:
            votes[np.arange(len(table)), predicted.cat.codes] += 1
        if probabilities:
            return pd.DataFrame(votes / len(self.trees), table.index, list(self.levels))
        leading = votes == votes.max(axis=1, keepdims=True)
        codes = leading.argmax(axis=1)
        if ties is not None:
            for row in np.flatnonzero(leading.sum(axis=1) > 1):
                codes[row] = ties.sample(np.flatnonzero(leading[row]), 1)[0]
        return self.class_series(codes, table.index, "y")

    def explained(self, question: Question) -> Shares:
        predicted = self.one_prediction(question)
        level = asked_level(self, question, predicted)
        terms = {
            t.name: t for tree in self.trees for t in parse_formula(tree.formula).terms().predictors
        }
        paths = (_path(tree, question, level, list(terms)) for tree in self.trees)
        origins = [question.origin(name, term.columns) for name, term in terms.items()]
        return path_shares(paths, origins, question.response_name("y"), level, predicted)

    def exported(self, scope: Scope, output: Output) -> e.Expression:
        def voter(tree: Tree, marks: Sequence[float]) -> e.Expression:
            return tree_expression(
                tree, scope, [*map(e.constant, _marked(tree, self.levels, marks))]
            )

        trees = [partial(voter, tree) for tree in self.trees]
        if not self.levels:
            return e.apply("/", e.total(tree(()) for tree in trees), len(trees))
        if output.type == "prob":
            return voting.share(trees, self.levels, output.level)
        return voting.winner(trees, self.levels, output, range(len(self.levels)))

    def importances(self, **options: bool) -> pd.DataFrame:
        each = pd.concat([tree.importances(**options)["Overall"] for tree in self.trees], axis=1)
        return each.loc[r_sorted(each.index)].mean(axis=1).to_frame("Overall")

    def compared_parts(self) -> dict[str, Any]:
        return {"levels": self.levels, "trees": list(self.trees)}

    def checked(self) -> Self:
        if not self.trees or not all(isinstance(tree, Tree) for tree in self.trees):
            raise ModelFileError("its bagged trees are missing")
        if len(set(self.levels)) < len(self.levels):
            raise ModelFileError("there is a duplicate among its classes")
        return replace(self, trees=tuple(t.with_outer_levels(self.levels) for t in self.trees))

    @classmethod
    def from_r(cls, fit: RObject) -> Self:
        if "survbagg" in fit.classes:
            raise ModelFileError(
                "it holds bagged survival trees, whose curves parity cannot compute"
            )
        if is_true(fit, "comb"):
            raise ModelFileError(
                "it is bagged with comb=, whose further models parity cannot repeat"
            )
        levels = as_texts(fit.get("y").attr("levels"), "classes")
        fits = tuple(inner_fit(each, "btree") for _, each in fit.get("mtrees").items())
        trees = cls(Inputs(), fits, levels).checked().trees
        # Each tree knows only the values of a text column that its own rows had.
        known: dict[str, dict[str, None]] = {}
        for column in (column for tree in trees for column in tree.inputs.columns):
            known.setdefault(column.name, {}).update(dict.fromkeys(column.levels))
        columns = (replace(c, levels=tuple(known[c.name])) for c in trees[0].inputs.columns)
        return cls(Inputs(tuple(columns)), trees, levels)


def _marked(tree: Tree, levels: tuple[str, ...], marks: Sequence[float]) -> Floats:
    """Return each node's value, or the mark of its class among the levels."""
    if not levels:
        return tree.nodes.yval
    own = [marks[levels.index(level)] for level in tree.levels]
    return np.array(own, float)[tree.nodes.yval.astype(int) - 1]


def _path(tree: Tree, question: Question, level: str | None, names: list[str]) -> Path:
    way = tree.explain(question.table, unseen=question.unseen)
    steps = [step for step in way.steps if step.side]
    nodes = tree.positions([*(step.node for step in steps), way.node])
    ends = values = _marked(tree, tree.levels, [each == level for each in tree.levels])
    if level is not None:
        values = node_means(tree.nodes.left, tree.nodes.right, ends, tree.nodes.n)
    # A row that stays at an inner node gets that node's own vote, for want of its variable.
    variables = [names.index(step.variable) for step in way.steps]
    return Path([*values[nodes][: len(variables)], ends[nodes[-1]]], variables)
