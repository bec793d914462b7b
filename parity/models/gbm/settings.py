"""Checking gbm's arguments and filling in their defaults."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, did_you_mean
from parity.engine.gbm.records import MAX_SPLITS, Longs, Rules
from parity.models.common.arguments import count, finite_number, flag, numbers
from parity.models.gbm.design import Design
from parity.models.gbm.parts import BINARY, DISTRIBUTIONS

#: The most trees, counting one for each class, and the most folds.
MAX_TREES, MAX_FOLDS = 1_000_000, 10_000


@dataclass(frozen=True)
class Settings:
    n_trees: int
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float
    train_fraction: float
    n_train: int
    monotone: Longs
    cv_folds: int
    stratified: bool
    #: Whether R fits the folds in its own process, and so draws on from the last of them.
    one_stream: bool
    verbose: bool

    def rules(self, design: Design, training: int) -> Rules:
        """Return the rules of a fit on so many rows."""
        if training * self.bag_fraction <= 2 * self.n_minobsinnode + 1:
            raise DataError(
                f"{training:,} training rows{' in a fold' * (training < self.n_train)} are too "
                "few: times bag_fraction, they must exceed 2 * n_minobsinnode + 1, which is "
                f"{2 * self.n_minobsinnode + 1:,}. Lower n_minobsinnode, or raise bag_fraction."
            )
        return Rules(
            DISTRIBUTIONS.index(design.distribution),
            bool(design.offset.any()),
            math.floor(self.bag_fraction * training),
            self.interaction_depth,
            self.n_minobsinnode,
            self.shrinkage,
        )


def settings_of(design: Design, arguments: Mapping[str, Any]) -> Settings:
    """As in R, x and y have other defaults than a formula."""
    given, n, bare = arguments.get, len(design.y), design.problem.left is None
    fraction = _share("train_fraction", given("train_fraction"), 1.0)
    training = count("n_train", given("n_train"), math.floor(fraction * n), 1, n)
    if given("n_train") is not None:
        if given("train_fraction") is not None:
            raise ControlError("give n_train or train_fraction, not both")
        fraction = training / n
    rate = given("shrinkage")
    shrinkage = (0.001 if bare else 0.1) if rate is None else finite_number("shrinkage", rate)
    if shrinkage < 0:
        raise ControlError(f"shrinkage must not be negative, but is {rate!r}")
    folds = count("cv_folds", given("cv_folds"), 0, 0, max(min(training, MAX_FOLDS), 1))
    stratify, verbose = given("class_stratify_cv"), given("verbose")
    stratify = design.classes > 1 if stratify is None else flag("class_stratify_cv", stratify)
    return Settings(
        n_trees=count("n_trees", given("n_trees"), 100, 1, MAX_TREES // design.classes),
        interaction_depth=count("interaction_depth", given("interaction_depth"), 1, 1, MAX_SPLITS),
        n_minobsinnode=count("n_minobsinnode", given("n_minobsinnode"), 10, 0),
        shrinkage=shrinkage,
        bag_fraction=_share("bag_fraction", given("bag_fraction"), 0.5),
        train_fraction=fraction,
        n_train=training,
        monotone=_monotone(given("var_monotone"), [v.name for v in design.variables]),
        cv_folds=folds if folds > 1 else 0,
        stratified=stratify and design.distribution in (BINARY[0], "multinomial"),
        one_stream=count("n_cores", given("n_cores"), 2, 1) == 1,
        verbose=bare if verbose is None else flag("verbose", verbose),
    )


def _share(name: str, value: Any, default: float) -> float:
    if value is not None and not 0 < finite_number(name, value) <= 1:
        raise ControlError(f"{name} must be above 0 and at most 1, not {value!r}")
    return default if value is None else float(value)


def _monotone(given: Any, names: list[str]) -> Longs:
    if given is None or isinstance(given, Mapping | pd.Series):
        named = {} if given is None else dict(given)
        for name in named.keys() - set(names):
            hint = did_you_mean(str(name), names)
            raise ControlError(f"var_monotone names {name!r}, which is no predictor.{hint}")
        given = [named.get(name, 0) for name in names]
    values = np.atleast_1d(numbers("var_monotone", given))
    if values.shape != (len(names),) or not np.isin(values, (-1, 0, 1)).all():
        raise ControlError(f"var_monotone needs -1, 0 or 1 for each of {len(names)} predictors")
    return values.astype(np.int64)
