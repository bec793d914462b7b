"""From either of ``train``'s interfaces to the rows and columns that every resample shares."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, ParityWarning
from parity.models.common.inputs.classes import column_classes, fitting_table, response_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import as_table, snapshot
from parity.models.common.parts import Floats
from parity.models.common.rows import check_per_row
from parity.models.linear.design import Design
from parity.models.linear.frame import model_frame
from parity.rlang.formula.terms import parse_term
from parity.rlang.values.columns import as_vector
from parity.rlang.values.vector import Vector
from parity.tuning.labels import as_classes, read_column
from parity.tuning.training.sample import OUTCOME, Sample
from parity.tuning.wrapped import matrix_columns, plain_terms


@dataclass(frozen=True)
class Data:
    sample: Sample
    inputs: Inputs
    #: None for the x/y interface.
    design: Design | None
    response: str
    #: The caller's rows that are used.
    source: pd.DataFrame
    #: The numbers of samples and of predictors, as caret counts them.
    counts: tuple[int, int]


def from_formula(formula: str, data: Any, weights: Any, subset: Any, na_action: str) -> Data:
    """Expand the terms into numeric columns, with an indicator for each level but the first."""
    data = fitting_table(data)
    frame = model_frame(
        formula, data, weights=weights, subset=subset, na_action=na_action, drop_levels=False
    )
    _check_names(frame.design.names)
    y = _response(frame.response_name, frame.response, frame.index, na_action)
    sample = _checked(Sample(matrix_columns(frame.design, frame.x), y, frame.weights))
    source = data.iloc[frame.rows]
    terms = (frame.formula.response, *frame.formula.variables, *frame.formula.offsets)
    counts = len(data), len({name for term in terms for name in term.columns}) - 1
    inputs = frame.design.inputs.with_classes(response_classes(terms[0], data, y.levels))
    return Data(sample, inputs, frame.design, frame.response_name, source, counts)


def from_columns(x: Any, y: Any, weights: Any, na_action: str) -> Data:
    """Take the columns as they are, with their factors and missing values."""
    table = as_table(x)
    if table.empty:
        raise DataError(f"x has no {'columns' if len(table) else 'rows'}")
    names = list(map(str, table.columns))
    _check_names(names)
    response = read_column("y", y)
    check_per_row("y", y, table)
    inputs = Inputs.learn_columns(table)
    # Text stays text, of which each fit makes its own levels. Dates are counted as in new rows.
    texts = {
        name: as_vector(column) for name, (_, column) in zip(names, table.items(), strict=True)
    }
    conformed = inputs.table(table)
    columns = {
        name: texts[name] if texts[name].coded else parse_term(text).evaluate(conformed)
        for name, text in plain_terms(names)
    }
    name = "y" if getattr(y, "name", None) is None else str(y.name)
    response = _response(name, response, table.index, na_action)
    inputs = inputs.with_classes(column_classes(pd.Series(y), response.levels))
    sample = Sample(columns, response, _weights(weights, table))
    counts = len(table), len(names) + (weights is not None)
    return Data(_checked(sample), inputs, None, name, snapshot(table), counts)


def _check_names(names: Any) -> None:
    taken = pd.Index([OUTCOME, *names])
    if not taken.is_unique:
        raise DataError(f"two columns would be named {taken[taken.duplicated()][0]!r}; rename one")


def _weights(given: Any, table: pd.DataFrame) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, str):
        raise ControlError("with x and y, give the weights themselves, not a column's name")
    vector = read_column("weights", given)
    check_per_row("weights", given, table)
    if vector.coded:
        raise DataError("weights must be numbers, not text")
    return vector.values


def _checked(sample: Sample) -> Sample:
    if not sample.x:
        raise DataError("train needs at least one predictor")
    weights = sample.weights
    if weights is not None and not (np.isfinite(weights).all() and weights.min() >= 0):
        raise DataError("weights must be finite and not negative")
    return sample


def _response(name: str, y: Vector, index: pd.Index, na_action: str) -> Vector:
    if y.values.ndim != 1:
        raise DataError(f"train needs a response of one column, not {name!r}")
    bad = y.missing & (na_action != "pass") if y.coded else ~np.isfinite(y.values)
    if bad.any():
        raise DataError(
            f"the response {name!r} is missing or infinite in row {index[bad][0]}; drop such rows"
        )
    distinct = np.unique(y.values[~y.missing])
    if len(distinct) < 2:
        what = "value" if y.kind == "numeric" else "class"
        raise DataError(f"the response {name!r} has only one {what}, so there is nothing to learn")
    if y.kind == "numeric":
        if len(distinct) == 2:
            warnings.warn(
                f"the response {name!r} is numeric with two values, so as in R this is a "
                "regression; for a classification make it text or a factor",
                ParityWarning,
                stacklevel=4,
            )
        return y
    classes = as_classes(y)
    for code in np.setdiff1d(np.arange(1, len(classes.levels) + 1), classes.values)[:1]:
        raise DataError(
            f"the class {classes.levels[code - 1]!r} of {name!r} has no rows; "
            "use .cat.remove_unused_categories()"
        )
    return Vector("factor", classes.values, classes.levels)
