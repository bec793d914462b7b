"""The methods that ``train`` knows: lm, glm and rf here, the trees, and gbm."""

import math
from typing import Any

import numpy as np

from parity.base.errors import ControlError, DataError
from parity.models.common.model import Model
from parity.models.forest.fit import random_forest
from parity.models.linear.fit import glm, lm
from parity.rlang.random_stream import Stream
from parity.tuning.arguments import count
from parity.tuning.training.gbm_learner import Gbm
from parity.tuning.training.learner import Learner, spaced
from parity.tuning.training.sample import Sample, array_of, table_of
from parity.tuning.training.tree_learners import Rpart, Rpart1SE, Rpart2

#: From this many columns, the candidates for mtry are spaced by their logarithms.
_MANY_COLUMNS = 500


class Lm(Learner):
    name, title, parameters = "lm", "Linear Regression", ("intercept",)

    def check(self, sample: Sample) -> None:
        if sample.y.coded:
            raise DataError("method lm needs a numeric response; for two classes use glm")

    def candidate(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise ControlError(f"intercept must be True or False, not {value!r:.40}")
        return bool(value)

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        return [True]

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Model:
        formula = sample.formula() + ("" if value else " - 1")
        return lm(formula, sample.table(), weights=sample.weights)


class Glm(Learner):
    name, title, accepts = "glm", "Generalized Linear Model", ("family",)

    def check(self, sample: Sample) -> None:
        if len(sample.y.levels) > 2:
            raise DataError(f"method glm takes two classes, not {len(sample.y.levels)}")

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Model:
        family = self.arguments.get("family", "binomial" if sample.y.coded else "gaussian")
        return glm(sample.formula(), sample.table(), family=family, weights=sample.weights)


class Rf(Learner):
    name, title, parameters = "rf", "Random Forest", ("mtry",)
    weighted, costly = False, True
    accepts = (
        "ntree", "replace", "sampsize", "classwt", "cutoff", "nodesize", "maxnodes", "importance",
        "n_perm",
    )  # fmt: skip

    def candidate(self, value: Any) -> int:
        return count("mtry", value)

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        p = len(sample.x)
        if length == 1:
            return [math.isqrt(p) if sample.y.coded else max(p // 3, 1)]
        if p < _MANY_COLUMNS or p <= length:
            return [math.floor(mtry) for mtry in spaced(2, p, min(length, p))]
        return [math.floor(2**power) for power in spaced(1, math.log2(p), length)]

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Model:
        x, y = table_of(sample.x, sample.index), array_of(sample.y)
        return random_forest(x=x, y=y, mtry=value, seed=stream, **self.arguments)


LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner for learner in (Rpart, Rpart2, Rpart1SE, Lm, Glm, Rf, Gbm)
}
