"""Follow each feature through the steps of a scikit-learn pipeline, back to its column."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from parity.base.errors import ParityError

#: Each keeps the order of a column's values.
_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
_RISING = (np.log, np.log10, np.log1p, np.log2, np.sqrt)


@dataclass(frozen=True)
class Origin:
    """The column that a feature comes from, and what was done to it on the way."""

    column: str
    encoded: bool = False
    filled: bool = False
    scaled: bool = False


def steps_of(model: Any) -> list[Any]:
    """Return the steps that do something, of the best model of a search and nested pipelines."""
    if hasattr(model, "refit") and hasattr(model, "estimator"):
        if not hasattr(model, "best_estimator_"):
            raise ParityError(f"the {type(model).__name__} has not been fitted, with refit=True")
        return steps_of(model.best_estimator_)
    if isinstance(model, Pipeline):
        return [step for _, inner in model.steps for step in steps_of(inner)]
    idle = isinstance(model, preprocessing.FunctionTransformer) and model.func is None
    passes = model is None or (isinstance(model, str) and model == "passthrough")
    return [] if idle or passes else [model]


def trace(steps: list[Any], origins: list[Origin]) -> list[Origin]:
    """Return the origins of what these steps put out, given those of what they take in."""
    for step in steps:
        origins = _through(step, origins)
    return origins


def _through(step: Any, origins: list[Origin]) -> list[Origin]:
    match step:
        case ColumnTransformer():
            return [
                origin
                for name, inner, chosen in step.transformers_
                if step.output_indices_[name].stop > step.output_indices_[name].start
                for origin in trace(steps_of(inner), _chosen(step, chosen, origins))
            ]
        case FeatureUnion():
            parts = [inner for _, inner in step.transformer_list if inner != "drop"]
            return [origin for inner in parts for origin in trace(steps_of(inner), origins)]
        case preprocessing.OrdinalEncoder():
            return [replace(origin, encoded=True) for origin in origins]
        case preprocessing.OneHotEncoder():
            widths = [_width(step, position) for position in range(len(origins))]
            return [
                replace(origins[k], encoded=True) for k in np.arange(len(widths)).repeat(widths)
            ]
        case SelectorMixin():
            return [origins[k] for k in step.get_support(indices=True)]
        case SimpleImputer() | MissingIndicator() if pd.isna(step.missing_values):
            names = getattr(step, "feature_names_in_", [f"x{k}" for k in range(len(origins))])
            made = {f"missingindicator_{n}": one for n, one in zip(names, origins, strict=True)}
            made |= dict(zip(names, origins, strict=True))
            return [replace(made[name], filled=True) for name in step.get_feature_names_out()]
    if isinstance(step, _SCALERS) or getattr(step, "func", None) in _RISING:
        return [replace(origin, scaled=True) for origin in origins]
    raise ParityError(
        f"cannot see through {type(step).__name__}: each of the tree's features must come from one "
        "column, by a one-hot or ordinal encoder, a SimpleImputer of NaN, a scaler or a selector. "
        "Apply this step to the table, and fit both trees on the result"
    )


def _chosen(outer: ColumnTransformer, chosen: Any, origins: list[Origin]) -> list[Origin]:
    """Return the origins of the columns that a name, a position, a slice or a mask picks."""
    positions = pd.Series(range(len(origins)), getattr(outer, "feature_names_in_", None))
    ends = [chosen.start, chosen.stop] if isinstance(chosen, slice) else np.ravel(chosen).tolist()
    picker = positions.loc if any(isinstance(end, str) for end in ends) else positions.iloc
    return [origins[k] for k in picker[chosen if isinstance(chosen, slice) else ends]]


def _width(encoder: preprocessing.OneHotEncoder, position: int) -> int:
    width = len(encoder.categories_[position])
    rare = getattr(encoder, "infrequent_categories_", None)
    if rare is not None and rare[position] is not None:
        width -= len(rare[position]) - 1
    return width - (encoder.drop_idx_ is not None and encoder.drop_idx_[position] is not None)
