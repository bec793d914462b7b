"""The bagged trees of ipred."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ModelFileError
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.json_values import load_texts, typed
from parity.models.common.model import Model
from parity.models.common.model_json import Members, dump_model
from parity.models.rpart.model import Tree
from parity.rlang.random_stream import Stream
from parity.rlang.values.robject import RObject
from parity.tuning.predicting import check_classes, final_prediction, wants_probabilities
from parity.tuning.saved.parts import inner_fit, is_true, own_texts


@dataclass(frozen=True, eq=False, repr=False)
class Bagging(Model):
    """Trees that were each grown on a bootstrap sample, and that vote or are averaged."""

    kind: ClassVar[str] = "bagging"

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

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        return {"levels": self.levels, "trees": [dump_model(t, keep_rows) for t in self.trees]}

    @classmethod
    def from_members(cls, saved: Members) -> Self:
        def trees(listed: Any) -> tuple[Tree, ...]:
            members = (Members(typed(each, dict), saved.version) for each in typed(listed, list))
            return tuple(each.load([Tree]) for each in members)

        levels = saved.read("levels", load_texts)
        return cls(saved.inputs, _checked(saved.read("trees", trees), levels), levels)


def _checked(trees: tuple[Any, ...], levels: tuple[str, ...]) -> tuple[Tree, ...]:
    if not trees or not all(isinstance(tree, Tree) for tree in trees):
        raise ModelFileError("its bagged trees are missing")
    for tree in trees:
        check_classes(tree, levels)
    return trees


def bagging_from_r(value: RObject) -> Bagging:
    if "survbagg" in value.classes:
        raise ModelFileError("it holds bagged survival trees, whose curves parity cannot compute")
    if is_true(value, "comb"):
        raise ModelFileError("it is bagged with comb=, whose further models parity cannot repeat")
    levels = own_texts(value.get("y").attr("levels"), "classes")
    fits = tuple(inner_fit(each, "btree") for _, each in value.get("mtrees").items())
    trees = _checked(fits, levels)
    # Each tree knows only the values of a text column that its own rows had.
    known: dict[str, dict[str, None]] = {}
    for column in (column for tree in trees for column in tree.inputs.columns):
        known.setdefault(column.name, {}).update(dict.fromkeys(column.levels))
    columns = (replace(c, levels=tuple(known[c.name])) for c in trees[0].inputs.columns)
    return Bagging(Inputs(tuple(columns)), trees, levels)
