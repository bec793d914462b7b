"""From a formula and a table to the rows and columns that rpart fits."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import DataError
from parity.engine.sorted_table import Table
from parity.models.common.arguments import choose, na_rule
from parity.models.common.inputs.classes import response_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import in_units
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.common.rows import (
    MAX_ROWS,
    Positions,
    check_table,
    checked_weights,
    finite,
    per_row,
    retain,
    subset_rows,
)
from parity.models.rpart.fitting.response import make_response
from parity.models.rpart.parts import Method
from parity.rlang.formula.evaluate import column_names
from parity.rlang.formula.table_checks import check_response, warn_of_labels
from parity.rlang.formula.terms import parse_formula
from parity.rlang.values.vector import Vector

METHODS = ("anova", "poisson", "class", "exp")
NA_ACTIONS = ("rpart", "omit", "fail")


@dataclass(frozen=True)
class Design:
    """The retained rows, ready to fit."""

    #: The formula with its dot expanded.
    formula: str
    method: Method
    variables: tuple[Variable, ...]
    #: Per variable: float64 with NaN, or for a factor int32 codes from 1 with 0 for missing.
    columns: tuple[NDArray[Any], ...]
    #: R's transformed response; see `Training.y`.
    y: Floats
    ylevels: tuple[str, ...]
    weights: Floats | None
    #: The retained rows' positions in the table; None if it is all of them.
    rows: Positions | None
    index: pd.Index
    #: 1-based positions, after `subset`, of the rows deleted for missingness.
    dropped: Ints
    inputs: Inputs


def prepare(
    formula: str,
    data: pd.DataFrame,
    *,
    method: str | None = None,
    weights: ArrayLike | str | None = None,
    subset: ArrayLike | str | None = None,
    na_action: str | None = None,
) -> Design:
    """Evaluate the formula and drop the rows that R drops."""
    check_table(data)
    if not 0 < len(data) <= MAX_ROWS:
        raise DataError(f"the table has {'too many' if len(data) else 'no'} rows")
    data = in_units(data)
    terms = parse_formula(formula).resolve(column_names(data).own)
    name = terms.response.name
    response = terms.response.evaluate(data)
    predictors = [term.evaluate(data) for term in terms.predictors]
    offsets = [term.evaluate(data) for term in terms.offsets]
    check_response(terms.response, response, data)
    warn_of_labels(formula, terms.predictors, predictors)
    w = None if weights is None else per_row("weights", weights, data)

    keep = ~response.missing
    if (action := na_rule(na_action, *NA_ACTIONS)) != "rpart":
        removed = (term.evaluate(data) for term in terms.removed)
        for vector in (*predictors, *offsets, *removed, *([] if w is None else [w])):
            keep &= ~vector.missing
    elif w is None:
        # R drops a row only if everything but its response is missing. Weights count as something.
        blank = keep.copy()
        for vector in (*predictors, *offsets):
            if blank.any():
                blank &= vector.missing
        for term in terms.removed:
            if blank.any():
                blank &= term.evaluate(data).missing
        keep &= ~blank
    rows = None
    if subset is not None:
        rows, known = subset_rows(subset, data)
        keep = keep[rows] & known
    if action == "fail" and not keep.all():
        row = data.index[keep.argmin() if rows is None else rows[keep.argmin()]]
        raise DataError(f"row {row} has a missing value; drop such rows with na_action='omit'")
    if not keep.any():
        raise DataError(_why_no_rows(name, response.missing, rows, action))
    dropped = ((~keep).nonzero()[0] + 1).astype(np.int32)
    if len(dropped):
        rows = np.flatnonzero(keep) if rows is None else rows[keep]

    index = data.index if rows is None else data.index[rows]
    response, predictors = retain(response, rows), [retain(vector, rows) for vector in predictors]
    chosen = _default_method(response) if method is None else choose("method", method, METHODS)
    offset = None
    for term, vector in zip(terms.offsets, offsets, strict=True):
        values = finite(term.name, retain(vector, rows), index)
        offset = values + (0.0 if offset is None else offset)  # R's sum turns -0 into 0.
    y, ylevels = make_response(chosen, name, response, offset, index)
    variables = tuple(map(_variable, (term.name for term in terms.predictors), predictors))
    columns = tuple(vector.values for vector in predictors)
    checked = None if w is None else checked_weights(retain(w, rows), index)
    inputs = Inputs.learn(terms.predictors, data, variables)
    inputs = inputs.with_classes(response_classes(terms.response, data, ylevels))
    return Design(
        terms.text, chosen, variables, columns, y, ylevels, checked, rows, index, dropped, inputs
    )


def growth_table(
    variables: tuple[Variable, ...], columns: tuple[NDArray[Any], ...], cost: Floats | None
) -> Table:
    """Return the columns as growth sees them, with an ordered factor as its codes."""
    arrays = [
        np.where(column > 0, column, math.nan) if variable.kind == "ordered" else column
        for variable, column in zip(variables, columns, strict=True)
    ]
    # A factor without levels is all missing, which one level that never occurs describes as well.
    return Table(arrays, [max(len(v.levels), 1) * (v.kind == "factor") for v in variables], cost)


def _variable(name: str, vector: Vector) -> Variable:
    if vector.kind == "matrix" or vector.kind == "surv":
        raise DataError(f"the predictor {name!r} has several columns; give each as its own term")
    return Variable(name, "factor" if vector.kind == "character" else vector.kind, vector.levels)


def _default_method(response: Vector) -> Method:
    if response.coded:
        return "class"
    return "exp" if response.kind == "surv" else "poisson" if response.kind == "matrix" else "anova"


def _why_no_rows(
    response: str, no_response: NDArray[np.bool_], rows: Positions | None, action: str
) -> str:
    if rows is not None and len(rows) == 0:
        return "subset selects no rows"
    if (no_response if rows is None else no_response[rows]).all():
        return f"the response {response!r} is missing in every row"
    which = "every" if action == "rpart" else "some"
    return f"no rows are left: in each, the response {response!r} or {which} predictor is missing"
