"""The method gbm. One fit serves all candidates that differ only in their number of trees."""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from parity.base.errors import ControlError
from parity.engine.gbm.records import MAX_SPLITS
from parity.models.common.arguments import choose, count, finite_number
from parity.models.gbm.fit import gbm
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.parts import BINARY, DISTRIBUTIONS, IDENTITY
from parity.models.gbm.settings import MAX_TREES
from parity.rlang.random_stream import Stream
from parity.tuning.training.learner import Learner, Prediction
from parity.tuning.training.sample import Columns, Sample, array_of, table_of

_TREES_PER_STEP = 50


class Candidate(NamedTuple):
    """In this order they sort with the simplest first."""

    n_trees: int
    interaction_depth: int
    shrinkage: float = 0.1
    n_minobsinnode: int = 10


class Gbm(Learner):
    name, title, costly = "gbm", "Stochastic Gradient Boosting", True
    parameters = ("n.trees", "interaction.depth", "shrinkage", "n.minobsinnode")
    accepts = ("distribution", "bag_fraction", "var_monotone", "keep_data", "verbose")

    def check(self, sample: Sample) -> None:
        self._distribution(sample)

    def _distribution(self, sample: Sample) -> str:
        classes = len(sample.y.levels)
        # For two classes, caret's multinomial fails or gives each the other's probability.
        suited = {0: (*IDENTITY, "poisson"), 2: BINARY}.get(classes, ("multinomial",))
        given = choose("distribution", self.arguments.get("distribution", suited[0]), DISTRIBUTIONS)
        if given not in suited:
            response = f"{classes} classes" if classes else "numbers"
            hint = "" if classes else ". For classes, make the response text or a factor"
            raise ControlError(
                f"for {response} the distribution must be {' or '.join(suited)}{hint}"
            )
        return given

    def candidate(self, value: Any) -> Candidate:
        trees, depth, shrinkage, fewest = value
        if finite_number("shrinkage", shrinkage) < 0:
            raise ControlError(f"shrinkage must not be negative, but is {shrinkage!r}")
        return Candidate(
            count("n_trees", trees, 100, 1, MAX_TREES),
            count("interaction_depth", depth, 1, 1, MAX_SPLITS),
            float(shrinkage),
            count("n_minobsinnode", fewest, 10, 0),
        )

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        steps = range(1, count("tune_length", length, 3, 1, MAX_SPLITS) + 1)
        return [Candidate(_TREES_PER_STEP * k, depth) for k in steps for depth in steps]

    def fits(self, grid: list[Any]) -> list[list[Any]]:
        groups = [list(own) for _, own in groupby(sorted(grid, key=_shared), _shared)]
        return [sorted(own, key=max(own).__ne__) for own in groups]

    @property
    def columns(self) -> tuple[str, ...]:
        return "shrinkage", "interaction.depth", "n.minobsinnode", "n.trees"

    @property
    def default_columns(self) -> tuple[str, ...]:
        return "interaction.depth", "n.trees", "shrinkage", "n.minobsinnode"

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> BoostedTrees:
        return self._boosted(sample, value, stream, n_jobs=n_jobs)

    def _boosted(
        self, sample: Sample, value: Candidate, stream: Stream, **more: Any
    ) -> BoostedTrees:
        distribution = self._distribution(sample)
        model = gbm(
            x=table_of(sample.x, sample.index),
            # Of two classes, caret fits the first as 1.
            y=(sample.y.values == 1) * 1.0 if distribution in BINARY else array_of(sample.y),
            weights=sample.weights,
            seed=stream,
            **value._asdict(),
            **{"verbose": False, **self.arguments, "distribution": distribution, **more},
        )
        return model.with_outer_levels(sample.y.levels)

    def held_out(
        self, sample: Sample, new: Columns, values: list[Any], scores: bool, stream: Stream
    ) -> list[Prediction]:
        model = self._boosted(sample, values[0], stream, n_jobs=1, progress=False)
        counts, levels = [value.n_trees for value in values], sample.y.levels
        kind = "prob" if levels else "response"
        found = model.predict(table_of(new), kind, n_trees=counts, unseen="missing", n_jobs=1)
        if not levels:
            return [Prediction(found[trees].to_numpy(), None) for trees in counts]
        shares = (found[k].reindex(columns=levels, fill_value=0.0).to_numpy() for k in counts)
        return [
            Prediction(each.argmax(axis=1).astype(np.int32) + 1, each[:, 0] if scores else None)
            for each in shares
        ]


def _shared(value: Candidate) -> tuple[float, ...]:
    return value.shrinkage, value.interaction_depth, value.n_minobsinnode
