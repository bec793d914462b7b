"""The bagged trees of ipred."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ModelFileError
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.r_fields import as_texts
from parity.models.rpart.model import Tree
from parity.rlang.random_stream import Stream
from parity.rlang.text.collate import r_sorted
from parity.rlang.values.robject import RObject
from parity.tuning.predicting import final_prediction, wants_probabilities
from parity.tuning.saved.parts import inner_fit, is_true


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
