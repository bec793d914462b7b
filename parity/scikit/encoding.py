"""Trace a scikit-learn tree's features back to the columns of a table."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import BaseDecisionTree
from sklearn.utils import check_array

from parity.base.errors import DataError, ParityError, did_you_mean
from parity.models.common.parts import Floats, Variable
from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.columns import as_vector
from parity.scikit.pipelines import Origin, steps_of, trace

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
    #: Whether an imputer filled its missing values, and whether a scaler changed the others.
    filled: bool = False
    scaled: bool = False
    #: Whether the tree may send any subset of its levels to one side.
    subsets: bool = False


@dataclass(frozen=True, eq=False)
class Encoded:
    """A fitted scikit-learn tree, and a table as that tree sees it."""

    estimator: Any
    inputs: tuple[Input, ...]
    #: The features in float32, dense or sparse.
    matrix: Any
    #: What makes them of any rows, and a row to start from.
    features: _Transform
    example: pd.DataFrame


def encode(model: Any, data: pd.DataFrame, columns: Sequence[str] = ()) -> Encoded:
    """Pass `data` through whatever stands before the tree in `model`.

    `columns` names the features of a bare tree that was fitted on an array.
    """
    *steps, estimator = steps_of(model) or [None]
    if not isinstance(estimator, BaseDecisionTree):
        raise ParityError(
            "expected a Tree, a DecisionTreeClassifier or a DecisionTreeRegressor, bare, in a "
            f"search or as the last step of a Pipeline, not {type(estimator).__name__}"
        )
    if not hasattr(estimator, "tree_"):
        raise ParityError(f"the {type(estimator).__name__} has not been fitted")
    if estimator.n_outputs_ > 1:
        raise ParityError("rpart has no counterpart of a tree with several responses")
    origins, transform = _behind(steps, data) if steps else _bare(estimator, data, columns)
    if (subsets := getattr(estimator, "is_categorical_", None)) is None:
        subsets = np.zeros(len(origins), bool)
    origins = [
        replace(one, encoded=True) if by else one for one, by in zip(origins, subsets, strict=True)
    ]
    for origin in origins:
        if not origin.encoded and as_vector(data[origin.column]).kind == "character":
            raise DataError(
                f"{origin.column!r} is text in this table, but the scikit-learn tree took it as "
                "numbers; code it in a Pipeline, with an OrdinalEncoder, so that the codes can "
                "be read"
            )

    def features(rows: pd.DataFrame) -> Any:
        with warnings.catch_warnings(action="ignore"):
            made = own_codes(estimator, transform(rows))
            return check_array(made, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False)

    try:
        matrix = features(data)
    except (ValueError, TypeError) as error:
        raise DataError(f"the scikit-learn model cannot take this table: {error}") from error
    used = [origin.column for origin in origins]
    order = dict.fromkeys(steps[0].feature_names_in_ if steps else used)
    inputs = [_input(name, origins, data, matrix, features) for name in order if name in used]
    inputs = [replace(one, subsets=bool(subsets[one.features[0]])) for one in inputs]
    return Encoded(estimator, tuple(inputs), matrix, features, data.iloc[:1])


def own_codes(estimator: Any, features: Any) -> Any:
    """Number the levels of the features that the tree itself takes as categorical, as it does."""
    if (categorical := getattr(estimator, "is_categorical_", None)) is None:
        return features
    encoder = getattr(estimator, "_categorical_encoder", None)
    if encoder is None:
        raise ParityError("cannot tell how this scikit-learn tree has numbered its categories")
    table = pd.DataFrame(features)
    chosen = table.iloc[:, categorical]
    made = np.empty(table.shape)
    made[:, categorical] = encoder.transform(chosen if hasattr(features, "iloc") else chosen.values)
    made[:, ~categorical] = table.iloc[:, ~categorical].to_numpy(np.float64, na_value=np.nan)
    return made


def _bare(
    estimator: Any, data: pd.DataFrame, columns: Sequence[str]
) -> tuple[list[Origin], _Transform]:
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

    origins = [Origin(dummies[n][0], encoded=True) if n in dummies else Origin(n) for n in names]
    return origins, lambda rows: pd.DataFrame({name: feature(rows, name).array for name in names})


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


def _behind(steps: list[Any], data: pd.DataFrame) -> tuple[list[Origin], _Transform]:
    if not hasattr(steps[0], "feature_names_in_"):
        raise DataError("the Pipeline was fitted on an array; fit it on a DataFrame")
    names = list(steps[0].feature_names_in_)
    origins = trace(steps, [Origin(name) for name in names])
    for origin in origins:
        if origin.column not in data:
            raise _no_column(origin.column, data)
    return origins, lambda rows: reduce(
        lambda made, step: step.transform(made), steps, rows.reindex(columns=names)
    )


def _input(
    column: str, origins: list[Origin], data: pd.DataFrame, matrix: Any, features: _Transform
) -> Input:
    own = [position for position, origin in enumerate(origins) if origin.column == column]
    filled, scaled = any(origins[k].filled for k in own), any(origins[k].scaled for k in own)
    name, term, vector = column, quote_name(column), as_vector(data[column])
    if not vector.coded and not any(origins[position].encoded for position in own):
        variable = Variable(name, "logical" if vector.kind == "logical" else "numeric")
        return Input(variable, term, vector.values, tuple(own), None, filled, scaled)
    if not vector.coded:
        term = f"factor({term})"
        parsed = parse_term(term)
        name, vector = parsed.name, parsed.evaluate(data)
    # The encoder's own output is read off one row per level, whatever its options are.
    codes, examples = np.unique(vector.values, return_index=True)
    encoded = dense(matrix[examples][:, own])
    if codes[0]:
        encoded = np.vstack((when_missing(column, data, features, own), encoded))
    seen = codes[codes > 0]
    values = np.where(vector.values > 0, np.searchsorted(seen, vector.values) + 1.0, np.nan)
    levels = tuple(vector.levels[code - 1] for code in seen)
    variable = Variable(name, "ordered" if vector.kind == "ordered" else "factor", levels)
    return Input(variable, term, values, tuple(own), encoded, filled)


def when_missing(
    column: str, data: pd.DataFrame, features: _Transform, own: Sequence[int]
) -> Floats:
    """Return what becomes of a missing value in a column; NaN if it is refused."""
    row = data.iloc[:1].copy()
    row[column] = row[column].where([False])
    try:
        return dense(features(row)[:, list(own)])
    except (ValueError, TypeError):
        return np.full((1, len(own)), np.nan)


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), np.float64)
