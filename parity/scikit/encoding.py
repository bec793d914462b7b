"""Trace a scikit-learn tree's features back to the columns of a table."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder
from sklearn.tree import BaseDecisionTree
from sklearn.utils import check_array

from parity.base.errors import DataError, ParityError, did_you_mean
from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.columns import as_vector
from parity.tree.parts import Floats, Variable

#: Per feature: the column that it comes from, and whether an encoder made it.
_Sources = list[tuple[str, bool]]
_Transform = Callable[[pd.DataFrame], Any]


@dataclass(frozen=True, eq=False)
class Input:
    """One column of the table, as the tree receives it."""

    variable: Variable
    #: The formula term that gives `variable`.
    term: str
    #: Numbers, or 1-based codes of the variable's levels; NaN where missing.
    values: Floats
    #: The positions of its features among the tree's.
    features: tuple[int, ...]
    #: For a variable with levels, those features: a row for a missing value, then one per level.
    encoded: Floats | None


@dataclass(frozen=True, eq=False)
class Encoded:
    """A fitted scikit-learn tree, and a table as that tree sees it."""

    estimator: Any
    inputs: tuple[Input, ...]
    #: The features in float32, dense or sparse.
    matrix: Any


def encode(model: Any, data: pd.DataFrame, columns: Sequence[str] = ()) -> Encoded:
    """Pass `data` through whatever stands before the tree in `model`.

    `columns` names the features of a bare tree that was fitted on an array.
    """
    *steps, estimator = _steps(model) or [None]
    if not isinstance(estimator, BaseDecisionTree):
        raise ParityError(
            "expected a Tree, a DecisionTreeClassifier or a DecisionTreeRegressor, bare or as the "
            f"last step of a Pipeline, not {type(estimator).__name__}"
        )
    if not hasattr(estimator, "tree_"):
        raise ParityError(f"the {type(estimator).__name__} has not been fitted")
    if estimator.n_outputs_ > 1:
        raise ParityError("rpart has no counterpart of a tree with several responses")
    if len(steps) > 1:
        kinds = ", ".join(type(step).__name__ for step in steps)
        raise ParityError(f"only one encoding step can stand before the tree, not {kinds}")
    sources, transform = _behind(steps[0], data) if steps else _bare(estimator, data, columns)
    for column, encoded in sources:
        if not encoded and as_vector(data[column]).kind == "character":
            raise DataError(
                f"{column!r} is text in this table, but the scikit-learn tree took it as numbers; "
                "code it in a Pipeline, with an OrdinalEncoder, so that the codes can be read"
            )

    def features(rows: pd.DataFrame) -> Any:
        with warnings.catch_warnings(action="ignore"):
            made = transform(rows)
            return check_array(made, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False)

    try:
        matrix = features(data)
    except (ValueError, TypeError) as error:
        raise DataError(f"the scikit-learn model cannot take this table: {error}") from error
    used = {column for column, _ in sources}
    order = getattr(steps[0], "feature_names_in_", ()) if steps else [name for name, _ in sources]
    inputs = [
        _input(name, sources, data, matrix, features)
        for name in dict.fromkeys(order)
        if name in used
    ]
    return Encoded(estimator, tuple(inputs), matrix)


def _steps(model: Any) -> list[Any]:
    """Return the steps that do something, with nested pipelines flattened."""
    if isinstance(model, Pipeline):
        return [step for _, inner in model.steps for step in _steps(inner)]
    idle = isinstance(model, FunctionTransformer) and model.func is None
    return (
        []
        if idle or model is None or (isinstance(model, str) and model == "passthrough")
        else [model]
    )


def _bare(
    estimator: Any, data: pd.DataFrame, columns: Sequence[str]
) -> tuple[_Sources, _Transform]:
    names = list(getattr(estimator, "feature_names_in_", columns))
    if len(names) != estimator.n_features_in_:
        raise DataError(
            f"the scikit-learn tree was fitted on an array of {estimator.n_features_in_} unnamed "
            "columns; fit it on a DataFrame, so that they can be found in the table"
        )
    dummies = {name: _dummy(name, data) for name in names if name not in data}

    def feature(rows: pd.DataFrame, name: str) -> pd.Series:
        if name not in dummies:
            return rows[name]
        column, value = dummies[name]
        return rows[column].isin([value]) if value is not None else rows[column].isna()

    sources = [(dummies[name][0], True) if name in dummies else (name, False) for name in names]
    return sources, lambda rows: pd.DataFrame({name: feature(rows, name).array for name in names})


def _dummy(name: str, data: pd.DataFrame) -> tuple[str, Any]:
    """Return the column and the value behind a name made by `pandas.get_dummies`."""
    for column in data.columns:
        if name.startswith(f"{column}_"):
            label = name.removeprefix(f"{column}_")
            for value in data[column].astype("category").cat.categories:
                # With dummy_na, whole numbers are written as floats.
                if label in (str(value), f"{value}.0"):
                    return column, value
            if label == "nan":
                return column, None
    raise _no_column(name, data)


def _no_column(name: str, data: pd.DataFrame) -> DataError:
    hint = did_you_mean(name, map(str, data.columns))
    return DataError(f"the scikit-learn model uses a column {name!r} that the table lacks.{hint}")


def _behind(step: Any, data: pd.DataFrame) -> tuple[_Sources, _Transform]:
    if not hasattr(step, "feature_names_in_"):
        raise DataError("the Pipeline was fitted on an array; fit it on a DataFrame")
    sources = _sources(step, list(step.feature_names_in_))
    for column, _ in sources:
        if column not in data:
            raise _no_column(column, data)
    return sources, lambda rows: step.transform(rows.reindex(columns=step.feature_names_in_))


def _sources(step: Any, columns: list[str]) -> _Sources:
    steps = _steps(step)
    if not steps:
        return [(column, False) for column in columns]
    match steps:
        case [OrdinalEncoder()]:
            return [(column, True) for column in columns]
        case [OneHotEncoder() as encoder]:
            return [
                (name, True) for k, name in enumerate(columns) for _ in range(_width(encoder, k))
            ]
        case [ColumnTransformer() as outer]:
            return [
                source
                for name, inner, _ in outer.transformers_
                if outer.output_indices_[name].stop > outer.output_indices_[name].start
                for source in _sources(inner, list(inner.feature_names_in_))
            ]
    kinds = " and ".join(type(one).__name__ for one in steps)
    raise ParityError(
        f"cannot see through {kinds}: before the tree there may be only a OneHotEncoder, an "
        "OrdinalEncoder, or a ColumnTransformer of these and 'passthrough'"
    )


def _width(encoder: OneHotEncoder, position: int) -> int:
    width = len(encoder.categories_[position])
    rare = getattr(encoder, "infrequent_categories_", None)
    if rare is not None and rare[position] is not None:
        width -= len(rare[position]) - 1
    return width - (encoder.drop_idx_ is not None and encoder.drop_idx_[position] is not None)


def _input(
    column: str, sources: _Sources, data: pd.DataFrame, matrix: Any, features: _Transform
) -> Input:
    own = [position for position, source in enumerate(sources) if source[0] == column]
    name, term, vector = column, quote_name(column), as_vector(data[column])
    if not vector.coded and not any(sources[position][1] for position in own):
        variable = Variable(name, "logical" if vector.kind == "logical" else "numeric")
        return Input(variable, term, vector.values, tuple(own), None)
    if not vector.coded:
        term = f"factor({term})"
        parsed = parse_term(term)
        name, vector = parsed.name, parsed.evaluate(data)
    # The encoder's own output is read off one row per level, whatever its options are.
    codes, examples = np.unique(vector.values, return_index=True)
    encoded = _dense(matrix[examples][:, own])
    if codes[0]:
        encoded = np.vstack((_when_missing(column, data, features, own), encoded))
    seen = codes[codes > 0]
    values = np.where(vector.values > 0, np.searchsorted(seen, vector.values) + 1.0, np.nan)
    levels = tuple(vector.levels[code - 1] for code in seen)
    variable = Variable(name, "ordered" if vector.kind == "ordered" else "factor", levels)
    return Input(variable, term, values, tuple(own), encoded)


def _when_missing(column: str, data: pd.DataFrame, features: _Transform, own: list[int]) -> Floats:
    """Return what becomes of a missing value in a column that has none; NaN if it is refused."""
    row = data.iloc[:1].copy()
    row[column] = row[column].where([False])
    try:
        return _dense(features(row)[:, own])
    except (ValueError, TypeError):
        return np.full((1, len(own)), np.nan)


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), np.float64)
