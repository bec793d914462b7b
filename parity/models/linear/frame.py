"""From a formula and a table to the rows and the matrix that a linear model fits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.errors import ControlError, DataError
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import as_table
from parity.models.common.parts import Floats, Variable
from parity.models.common.rows import (
    Positions,
    checked_weights,
    finite,
    per_row,
    retain,
    subset_rows,
)
from parity.models.linear.design import MAX_COLUMNS, Design, Effect, polynomial_contrast
from parity.rlang.formula.crossing import Crossed, cross
from parity.rlang.formula.table_checks import check_response, warn_of_labels
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.vector import Vector


@dataclass(frozen=True, eq=False)
class Frame:
    """The retained rows, ready to fit."""

    formula: Crossed
    design: Design
    response: Vector
    x: Floats
    weights: Floats | None
    offset: Floats
    #: The retained rows' positions in the table, and their labels.
    rows: Positions
    index: pd.Index
    #: How many rows were deleted for a missing value.
    dropped: int

    @property
    def response_name(self) -> str:
        return self.formula.response.name


def model_frame(
    formula: str,
    data: Any,
    *,
    weights: ArrayLike | str | None = None,
    subset: ArrayLike | str | None = None,
    offset: str | None = None,
    na_action: str = "omit",
    drop_levels: bool = True,
) -> Frame:
    """Evaluate a formula on all rows, as R does, and then choose among them.

    Examples
    --------
    >>> table = pd.DataFrame({"y": [1, 2, 4], "a": [0.5, 1, 2], "f": ["u", "v", "v"]})
    >>> frame = model_frame("y ~ a * f", table)
    >>> frame.design.names, frame.x[2].tolist()
    (('(Intercept)', 'a', 'fv', 'a:fv'), [1.0, 2.0, 1.0, 2.0])
    """
    data = as_table(data)
    if not len(data):
        raise DataError("the table has no rows")
    crossed = cross(formula, data.columns)
    if len(crossed.terms) > MAX_COLUMNS:
        raise DataError(f"the model has {len(crossed.terms):,} terms; the limit is {MAX_COLUMNS:,}")
    offsets = (*crossed.offsets, *_offset_argument(offset, data))
    columns = [variable.split() for variable in crossed.variables]
    every = (crossed.response, *(term for terms in columns for term in terms), *offsets)
    values = {term: term.evaluate(data) for term in every}
    check_response(crossed.response, values[crossed.response], data)
    used = sorted({at for term in crossed.terms for at in term})
    predictors = [term for at in used for term in columns[at]]
    warn_of_labels(formula, predictors, map(values.__getitem__, predictors))
    w = None if weights is None else per_row("weights", weights, data)

    rows, known = np.arange(len(data)), np.ones(len(data), bool)
    if subset is not None:
        rows, known = subset_rows(subset, data)
    named = [(term.name, vector) for term, vector in values.items()]
    for name, vector in named if w is None else [*named, ("weights", w)]:
        missing = vector.missing[rows]
        if na_action == "fail" and missing.any():
            row = data.index[rows[missing.argmax()]]
            raise DataError(
                f"{name!r} is missing in row {row}; drop such rows with na_action='omit'"
            )
        if na_action == "omit":
            known = known & ~missing
            if len(rows) and not known.any():
                raise DataError(f"no rows are left once those that lack {name!r} are dropped")
    if not known.any():
        raise DataError("subset selects no rows")
    rows, index = rows[known], data.index[rows[known]]
    values = {term: _retained(vector, rows, drop_levels) for term, vector in values.items()}

    effects = tuple(_effect(crossed.variables[at], columns[at], values, data) for at in used)
    place = {at: position for position, at in enumerate(used)}
    shifts = tuple(term.learn(data) for term in offsets)
    inputs = Inputs.learn(
        [*(term for effect in effects for term in effect.terms), *shifts],
        data,
        [variable for effect in effects for variable in effect.variables],
    )
    terms = tuple(tuple(place[at] for at in term) for term in crossed.terms)
    design = Design(inputs, effects, terms, crossed.intercept, shifts)
    return Frame(
        crossed,
        design,
        values[crossed.response],
        design.expand([[values[term].values for term in columns[at]] for at in used], len(rows)),
        None if w is None else checked_weights(retain(w, rows), index),
        sum((finite(term.name, values[term], index) for term in offsets), np.zeros(len(rows))),
        rows,
        index,
        int((~known).sum()),
    )


def _offset_argument(offset: str | None, data: pd.DataFrame) -> list[Term]:
    if offset is None:
        return []
    if not isinstance(offset, str):
        raise ControlError(
            "offset must be a column's name or an R expression, so that new rows have one too"
        )
    return [parse_term(quote_name(offset) if offset in data.columns else offset)]


def _retained(vector: Vector, rows: Positions, drop_levels: bool) -> Vector:
    if not (vector.coded and drop_levels):
        return retain(vector, rows)
    # Text keeps only the levels that occur.
    return replace(retain(replace(vector, kind="character"), rows), kind=vector.kind)


def _effect(
    whole: Term, terms: tuple[Term, ...], values: dict[Term, Vector], data: pd.DataFrame
) -> Effect:
    vector = values[terms[0]]
    if vector.kind == "matrix" or vector.kind == "surv":
        raise DataError(f"{whole.name!r} can only be a response")
    if vector.coded and len(vector.levels) < 2:
        raise DataError(
            f"{whole.name!r} has fewer than two levels in the rows that are fitted, "
            "so there is nothing to compare; leave it out"
        )
    kind = "factor" if vector.kind == "character" else vector.kind
    variables = tuple(Variable(term.name, kind, vector.levels) for term in terms)
    contrast = polynomial_contrast(len(vector.levels)) if kind == "ordered" else None
    return Effect(whole.label, tuple(term.learn(data) for term in terms), variables, contrast)
