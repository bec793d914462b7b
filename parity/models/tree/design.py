"""From a formula and a table to the rows and columns that a deviance tree fits."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError, FormulaError
from parity.engine.tree.records import MAX_LEVELS
from parity.models.common.arguments import na_rule
from parity.models.common.inputs.classes import fitting_table, response_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Floats, Variable
from parity.models.common.rows import (
    MAX_ROWS,
    Positions,
    checked_weights,
    finite,
    per_row,
    subset_rows,
)
from parity.models.tree.parts import Sample
from parity.rlang.formula.crossing import Crossed, cross
from parity.rlang.formula.table_checks import check_response, warn_of_labels
from parity.rlang.formula.terms import Term
from parity.rlang.values.vector import Vector

NA_ACTIONS = ("omit", "exclude", "pass", "fail")
#: Below these, no midpoint of two values overflows, and no square of a sum.
_LARGEST_VALUE, _LARGEST_TERM = np.finfo(np.float64).max / 2, 1e70


@dataclass(frozen=True)
class Design:
    """The retained rows, ready to fit."""

    data: pd.DataFrame
    formula: Crossed
    predictors: tuple[Term, ...]
    variables: tuple[Variable, ...]
    levels: tuple[str, ...]
    inputs: Inputs
    sample: Sample
    #: The retained rows' positions in the table.
    rows: Positions


def columns_of(term: Term) -> tuple[Term, ...]:
    """Return a term, or each column of a matrix term under the name that R's tree gives it."""
    if len(parts := term.split()) == 1:
        return parts
    names = (f"{term.name}.{part.name.removeprefix(term.name)}" for part in parts)
    return tuple(replace(part, name=name) for part, name in zip(parts, names, strict=True))


def prepare(formula: str, data: Any, weights: Any, subset: Any, na_action: str | None) -> Design:
    """Evaluate the formula, and drop the rows that R drops."""
    action, data = na_rule(na_action, *NA_ACTIONS), fitting_table(data)
    if not 0 < len(data) <= MAX_ROWS:
        raise DataError(f"a tree takes 1 to {MAX_ROWS:,} rows, and the table has {len(data):,}")
    crossed = cross(formula, data.columns, keep_response=True)
    predictors = _predictors(crossed)
    # R's model frame has these columns, in the order in which the formula mentions them.
    others = (t for t in (*crossed.variables, *crossed.offsets) if t is not crossed.response)
    mentioned = sorted(others, key=lambda term: term.node.span.start)
    frame = [(term.name, term.evaluate(data)) for term in (crossed.response, *mentioned)]
    named, (name, response) = dict(frame[1:]), frame[0]
    vectors = [named.get(term.name) or term.evaluate(data) for term in predictors]
    check_response(crossed.response, response, data)
    warn_of_labels(formula, predictors, vectors)
    if weights is not None:
        frame.append(("weights", per_row("weights", weights, data)))

    rows = _retained(frame, data, subset, action)
    whole = subset is None and len(rows) == len(data)
    index = data.index if whole else data.index[rows]

    def kept(vector: Vector) -> Vector:
        return vector if whole else replace(vector, values=vector.values[rows])

    variables = tuple(map(_variable, (term.name for term in predictors), vectors))
    x = np.empty((len(variables), len(rows)))
    for at, vector in enumerate(map(kept, vectors)):
        x[at] = (
            np.where(vector.missing, np.nan, vector.values - 1) if vector.coded else vector.values
        )
        _check_size(variables[at].name, x[at], index, _LARGEST_VALUE, infinite=True)
    levels = _variable(name, response).levels
    y = kept(response).values.astype(np.float64)
    if levels and not y.all():
        raise DataError(
            f"the class {name!r} is missing in row {index[np.argmin(y)]}; leave such rows out"
        )
    offsets = [finite(t.name, kept(named[t.name]), index) for t in crossed.offsets if not levels]
    offset = reduce(np.add, offsets) if offsets else np.zeros(len(rows))
    w = np.ones(len(rows)) if weights is None else checked_weights(kept(frame[-1][1]), index)
    for label, values in ((name, y), ("the offset", offset), ("weights", w)):
        _check_size(label, values, index, _LARGEST_TERM, infinite=False)
    # R asks the frame's j-th column whether the j-th predictor is ordered, and so is off by one.
    marks = [vector.kind == "ordered" for _, vector in frame] + [False] * len(variables)
    sample = Sample(x, y, offset, w, np.array(marks[: len(variables)]))
    inputs = Inputs.learn(predictors, data, variables)
    inputs = inputs.with_classes(response_classes(crossed.response, data, levels))
    return Design(data, crossed, predictors, variables, levels, inputs, sample, rows)


def _predictors(crossed: Crossed) -> tuple[Term, ...]:
    if not crossed.terms:
        raise FormulaError("the formula leaves no predictor to split on")
    if len(crossed.terms[-1]) > 1:
        raise FormulaError(
            f"{crossed.label(crossed.terms[-1])} is an interaction, and a tree finds those itself; "
            "join the terms with +, or put I() around a calculation"
        )
    return tuple(part for (at,) in crossed.terms for part in columns_of(crossed.variables[at]))


def _retained(
    frame: list[tuple[str, Vector]], data: pd.DataFrame, subset: Any, action: str
) -> Positions:
    rows, omitting = np.arange(len(data)), action in ("omit", "exclude")
    if subset is not None:
        rows, known = subset_rows(subset, data)
        if not omitting and not known.all():
            raise DataError("subset is missing in some rows; na_action='omit' leaves those out")
        rows = rows[known]
    for name, vector in frame if action != "pass" else ():
        if (missing := vector.missing).any() and (gaps := missing[rows]).any():
            if not omitting:
                raise DataError(
                    f"{name!r} is missing in row {data.index[rows[gaps][0]]}; "
                    "na_action='omit' leaves such rows out"
                )
            if gaps.all():
                raise DataError(f"no rows are left, since {name!r} is missing in all that remain")
            rows = rows[~gaps]
    if not len(rows):
        raise DataError("subset selects no rows")
    return rows


def _variable(name: str, vector: Vector) -> Variable:
    if vector.kind == "matrix" or vector.kind == "surv":
        raise DataError(f"{name!r} has several columns, and a tree predicts only one")
    if len(vector.levels) > MAX_LEVELS:
        raise DataError(
            f"{name!r} has {len(vector.levels):,} levels, and this tree takes at most "
            f"{MAX_LEVELS}. Leave it out, merge its rare levels, or use parity.rpart."
        )
    if vector.coded and not vector.levels:
        raise DataError(f"{name!r} is missing in every row")
    return Variable(name, "factor" if vector.kind == "character" else vector.kind, vector.levels)


def _check_size(name: str, values: Floats, index: pd.Index, limit: float, infinite: bool) -> None:
    if -limit <= values.min() and values.max() <= limit:
        return
    if (huge := (np.abs(values) > limit) & ~(infinite & np.isinf(values))).any():
        row = int(np.argmax(huge))
        raise DataError(f"{name!r} is {values[row]:g} in row {index[row]}, which is too large")
