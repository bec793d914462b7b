"""The scikit-learn forest that comes nearest to one of R's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from parity.engine.forest.records import Limits
from parity.engine.forest.sampling import Sampler
from parity.models.common.arguments import count
from parity.models.common.parts import Floats
from parity.models.common.problem import problem_of
from parity.models.forest import settings
from parity.models.forest.design import Design, prepare
from parity.models.forest.parts import level_counts


@dataclass(frozen=True, eq=False)
class Counterpart:
    """An unfitted scikit-learn forest, and the retained rows as it needs them."""

    model: Any
    features: Floats
    #: Numbers, or classes from 0.
    response: Any
    weights: Floats | None
    cutoff: Floats | None
    #: The parameters that were set, those of them where the defaults differ, and what is left.
    params: dict[str, Any]
    defaults: tuple[str, ...]
    notes: tuple[str, ...]

    def oob_error(self, seed: int) -> float:
        """Fit, and return the share of rows mispredicted or the mean squared error, out of bag."""
        model = clone(self.model).set_params(random_state=seed, oob_score=True)
        model.fit(self.features, self.response, self.weights)
        # scikit-learn predicts 0 for a row that every tree drew, where R leaves it out.
        times = np.zeros(len(self.response))
        for drawn in model.estimators_samples_:
            times += np.bincount(drawn, minlength=len(times)) == 0
        if self.cutoff is None:
            errors = (model.oob_prediction_ - self.response) ** 2
        else:
            errors = np.argmax(model.oob_decision_function_ / self.cutoff, axis=1) != self.response
        return float(errors[times > 0].mean())


def counterpart(formula: str, data: Any, arguments: Mapping[str, Any]) -> Counterpart:
    """Translate the arguments of `random_forest`."""
    given = arguments.get
    design = prepare(problem_of(formula, data, None, None), given("subset"), given("na_action"))
    sampler = settings.make_sampler(
        design, given("replace", True), given("sampsize"), given("strata"), given("weights")
    )
    sample = int(sampler.sizes.sum())
    limits = settings.make_limits(
        design, sample, given("mtry"), given("nodesize"), given("maxnodes")
    )
    features = _features(design)
    params: dict[str, Any] = {
        "n_estimators": count("ntree", given("ntree"), 500, 1, settings.MAX_TREES),
        "max_features": round(limits.mtry * features.shape[1] / len(design.variables)),
        "min_samples_split": max(limits.nodesize + 1, 2),
    }
    if given("maxnodes") is not None:
        params["max_leaf_nodes"] = max((limits.nodes + 1) // 2, 2)
    if sample != len(features):
        params["max_samples"] = sample
    classifying = design.y.coded
    if classifying and given("classwt") is not None:
        weights = settings.make_class_weights(given("classwt"), design)
        params["class_weight"] = dict(enumerate(weights.tolist()))
    return Counterpart(
        (RandomForestClassifier if classifying else RandomForestRegressor)(**params),
        features,
        design.y.values - classifying,
        None if given("weights") is None else design.per_row("weights", given("weights")).values,
        settings.make_cutoff(given("cutoff"), design.y.levels) if classifying else None,
        params,
        tuple(_defaults(classifying)),
        tuple(_notes(design, sampler, limits, "max_leaf_nodes" in params)),
    )


def _features(design: Design) -> Floats:
    columns = []
    for values, levels in zip(design.x, level_counts(design.variables), strict=True):
        columns += [values == code + 1 for code in range(levels)] if levels > 2 else [values]
    return np.column_stack(columns).astype(np.float64)


def _defaults(classifying: bool) -> Iterator[str]:
    yield "n_estimators is 100, where R's ntree is 500"
    if not classifying:
        yield "max_features is every predictor, where R's mtry is a third of them"
        yield "min_samples_split is 2, where R splits only nodes of more than 5 rows"


def _notes(design: Design, sampler: Sampler, limits: Limits, capped: bool) -> Iterator[str]:
    yield "It has its own random numbers, so no seed gives R's trees."
    if design.y.coded:
        yield "It averages the leaves' class shares, where R counts one vote per tree."
    elif limits.nodesize > 1:
        yield "Its node sizes count distinct rows, where R's count a row as often as it was drawn."
    counts = level_counts(design.variables)
    if factors := [v.name for v, count in zip(design.variables, counts, strict=True) if count > 2]:
        yield (
            f"It cannot split levels into sets, so it got a column per level of "
            f"{', '.join(factors)}, and max_features grew in proportion."
        )
    if not sampler.replace:
        yield "It can draw rows only with replacement."
    if len(sampler.sizes) > 1:
        yield "It has no strata, so it drew as many rows from the whole table."
    if len(sampler.shares):
        yield "It got the weights as sample_weight, whose effect depends on its version."
    if capped:
        yield "Under max_leaf_nodes it makes the best splits first, and R those nearest the root."
