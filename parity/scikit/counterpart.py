"""Fit the scikit-learn tree that is closest to an rpart fit."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from parity.base.errors import ParityError
from parity.models.rpart.fitting.design import Design
from parity.models.rpart.model import Tree
from parity.rlang.formula.terms import parse_formula
from parity.rlang.values.vector import Vector
from parity.scikit.encoding import Encoded, encode
from parity.scikit.params import sklearn_params
from parity.scikit.view import as_tree

#: The most numbers that one-hot encoding may make: 2 GB of float32.
MAX_CELLS = 500_000_000


class NoCounterpart(ParityError):
    """scikit-learn cannot fit anything like this tree."""


@dataclass(frozen=True, eq=False)
class Counterpart:
    """A fitted scikit-learn model, the whole table as it sees it, and its view."""

    model: Any
    encoded: Encoded
    view: Tree
    #: The predictors whose infinite values were handed over as missing.
    infinite: tuple[str, ...]


def fit_counterpart(fit: Tree, data: pd.DataFrame, design: Design) -> Counterpart:
    """Fit scikit-learn on the rows of `design`, with the settings of `sklearn_params`.

    An unordered factor is one-hot encoded, and an ordered one becomes its codes.
    """
    if fit.method not in ("anova", "class"):
        raise NoCounterpart(f"scikit-learn has no counterpart of rpart's method {fit.method}")
    terms = parse_formula(fit.formula).terms()
    vectors = {term.name: term.evaluate(data) for term in terms.predictors}
    _check_fits(vectors, len(data))
    table = pd.DataFrame({name: _column(vector) for name, vector in vectors.items()})
    rows = slice(None) if design.rows is None else design.rows
    y = np.array(design.ylevels)[design.y.astype(np.intp) - 1] if design.ylevels else design.y

    model = estimator = sklearn_params(fit).build()
    if any(vector.coded for vector in vectors.values()):
        encoder = _encoder(vectors).fit(table)
        model = Pipeline([("encode", encoder), ("tree", estimator)])
        features = encoder.transform(table.iloc[rows])
    else:
        features = table.iloc[rows]
    with warnings.catch_warnings(action="ignore"):  # Of many classes, which were asked for.
        estimator.fit(features, y, design.weights)

    encoded = encode(model, table)
    view = as_tree(encoded, terms.response.text)
    # With the fit's own formula and types, the view takes the same tables as the fit does.
    variables = [
        replace(theirs, kind=ours.kind)
        for ours, theirs in zip(fit.variables, view.variables, strict=True)
    ]
    view = replace(view, formula=fit.formula, variables=tuple(variables))
    infinite = tuple(name for name, vector in vectors.items() if np.isinf(vector.values).any())
    return Counterpart(model, encoded, view, infinite)


def _check_fits(vectors: dict[str, Vector], rows: int) -> None:
    for name, vector in vectors.items():
        if (np.abs(vector.values[np.isfinite(vector.values)]) > np.finfo(np.float32).max).any():
            raise NoCounterpart(f"{name!r} has values too large for scikit-learn's float32")
    widths = {name: len(v.levels) for name, v in vectors.items() if v.kind != "ordered"}
    if rows * sum(widths.values()) > MAX_CELLS:
        name = max(widths, key=widths.__getitem__)
        raise NoCounterpart(f"{name!r} has too many levels ({widths[name]:,}) to one-hot encode")


def _column(vector: Vector) -> Any:
    if vector.coded:
        levels = pd.Index(vector.levels, dtype=object)
        return pd.Categorical.from_codes(vector.values - 1, levels, vector.kind == "ordered")
    return np.where(np.isfinite(vector.values), vector.values, np.nan)


def _encoder(vectors: dict[str, Vector]) -> ColumnTransformer:
    ordered = [
        name for name, vector in vectors.items() if vector.kind == "ordered" and vector.levels
    ]
    unordered = [name for name, vector in vectors.items() if vector.coded and name not in ordered]
    one_hot = OneHotEncoder(drop="if_binary", sparse_output=False, dtype=np.float32)
    codes = OrdinalEncoder(categories=[[*vectors[name].levels, np.nan] for name in ordered])
    return ColumnTransformer(
        [("one_hot", one_hot, unordered), ("codes", codes, ordered)], remainder="passthrough"
    )
