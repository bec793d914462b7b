"""From a table and its terms to the rows and columns that a forest fits."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError, ParityWarning
from parity.engine import extended
from parity.engine.forest.records import MAX_LEVELS, MAX_ROWS
from parity.models.common.arguments import na_rule
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Floats, Variable
from parity.models.common.problem import Problem
from parity.models.common.rows import Positions, per_row, retain, subset_rows
from parity.rlang.formula.evaluate import column_names
from parity.rlang.text.names import quote_name
from parity.rlang.values.vector import Vector

NA_ACTIONS = ("fail", "omit", "roughfix")
#: Half the largest double, so that the midpoint of two values is finite.
_LARGEST = np.finfo(np.float64).max / 2
_FEW_VALUES = 5


@dataclass(frozen=True)
class Design:
    """The retained rows, ready to fit."""

    problem: Problem
    variables: tuple[Variable, ...]
    inputs: Inputs
    #: A row per variable: numbers, or codes from 1.
    x: Floats
    y: Vector
    #: The retained rows' positions in the table; None if it is all of them.
    rows: Positions | None
    index: pd.Index

    def per_row(self, name: str, values: Any) -> Vector:
        """Read an argument with a value for each row of the table, or for each retained one."""
        if self.rows is not None and np.ndim(values) == 1 and len(values) != len(self.problem.data):
            vector = per_row(name, values, self.problem.data.iloc[self.rows])
        else:
            vector = retain(per_row(name, values, self.problem.data), self.rows)
        if vector.values.ndim > 1 or vector.missing.any():
            raise DataError(f"{name} must have one value for each row, and none missing")
        return vector


def prepare(problem: Problem, subset: Any, na_action: str | None) -> Design:
    """Evaluate the terms, and choose and mend the rows as R does."""
    action = na_rule(na_action, *NA_ACTIONS)
    data = problem.data
    if not 0 < len(data) <= MAX_ROWS:
        raise DataError(f"a forest takes 1 to {MAX_ROWS:,} rows, and the table has {len(data):,}")
    terms = (*problem.predictors, *problem.others)
    names = [problem.name, *(term.name for term in terms)]
    vectors = [problem.response, *(term.evaluate(data) for term in terms)]
    for name, vector in zip(names, vectors, strict=True):
        if vector.values.ndim > 1:
            raise DataError(f"{name!r} has several columns, and a forest predicts only one")

    rows = None
    if subset is not None:
        rows, known = subset_rows(subset, data)
        if action != "omit" and not known.all():
            raise DataError("subset is missing in some rows; na_action='omit' leaves those out")
        rows = rows[known]
    if action == "omit":
        complete = ~np.any([vector.missing for vector in vectors], axis=0)
        if not complete.all():
            rows = np.flatnonzero(complete) if rows is None else rows[complete[rows]]
    index = data.index if rows is None else data.index[rows]
    if not len(index):
        raise DataError("no rows are left after subset and na_action")
    vectors = [retain(vector, rows) for vector in vectors]
    for at, (name, vector) in enumerate(zip(names, vectors, strict=True)):
        if action == "roughfix":
            vectors[at] = _roughly_fixed(name, vector)
        elif (missing := vector.missing).any():
            raise DataError(
                f"{name!r} is missing in {missing.sum():,} of {len(index):,} rows, and a forest "
                "needs every value. na_action='omit' (--na-action omit) leaves those rows out, "
                "and 'roughfix' fills in the median or the commonest level."
            )

    if rows is not None or action == "roughfix":
        problem = _computed_again(problem, vectors, rows)

    y, *predictors = vectors[: 1 + len(problem.predictors)]
    x = np.array([vector.values for vector in predictors], np.float64)
    for name, values in zip(names, (y.values, *x), strict=False):
        check_finite(name, values, index)
    _check_response(problem.name, y)
    variables = tuple(map(_variable, names[1:], predictors))
    inputs = Inputs.learn(problem.predictors, data, variables).with_classes(
        problem.classes(y.levels)
    )
    return Design(problem, variables, inputs, x, y, rows, index)


def _computed_again(problem: Problem, vectors: list[Vector], rows: Positions | None) -> Problem:
    """As R does, compute a term anew from the chosen and filled rows, if its columns are terms too.

    This replaces such a term's entry in `vectors`, which start with the response.
    """
    terms = (problem.left, *problem.predictors, *problem.others)
    bare = {t.name: v for t, v in zip(terms, vectors, strict=True) if t and t.columns == (t.name,)}
    predictors = list(problem.predictors)
    for at, term in enumerate(predictors):
        if term.name in bare or not set(term.columns) <= set(bare):
            continue
        table = problem.data if rows is None else problem.data.iloc[rows]
        names, frame = column_names(table), {}
        for name in term.columns:
            column = table.iloc[:, names.find(name)[0]].reset_index(drop=True)
            frame[name] = _as_column(bare[name]) if column.isna().any() else column
        predictors[at] = term.learn(pd.DataFrame(frame))
        vectors[at + 1] = predictors[at].evaluate(pd.DataFrame(frame))
        if vectors[at + 1].missing.any():
            raise DataError(f"{term.name!r} is missing in some of the chosen and filled rows")
    return replace(problem, predictors=tuple(predictors))


def _as_column(vector: Vector) -> Any:
    if not vector.coded:
        return vector.values != 0 if vector.kind == "logical" else vector.values
    labels = pd.Categorical.from_codes(vector.values - 1, vector.levels, vector.kind == "ordered")
    return labels.astype(object) if vector.kind == "character" else labels


def check_finite(name: str, values: Floats, index: pd.Index) -> None:
    if (huge := np.abs(values) > _LARGEST).any():
        row = int(np.argmax(huge))
        raise DataError(f"{name!r} is {values[row]:g} in row {index[row]}, which is too large")


def _roughly_fixed(name: str, vector: Vector) -> Vector:
    missing = vector.missing
    if not missing.any():
        return vector
    if missing.all():
        raise DataError(f"{name!r} is missing in every row, so there is nothing to fill it with")
    known = np.sort(vector.values[~missing])
    filling: Any
    if vector.kind == "numeric":
        filling = extended.mean(known[(len(known) - 1) // 2 : len(known) // 2 + 1])
    else:
        filling = np.argmax(np.bincount(known.astype(np.int64)))
    return replace(vector, values=np.where(missing, filling, vector.values).astype(known.dtype))


def _check_response(name: str, y: Vector) -> None:
    if not y.coded:
        if len(np.unique(y.values)) <= _FEW_VALUES:
            warnings.warn(
                f"{name!r} has at most {_FEW_VALUES} distinct values, and as in R this is a "
                f"regression; for classes, write factor({quote_name(name)})",
                ParityWarning,
                stacklevel=4,
            )
        return
    counts = np.bincount(y.values, minlength=len(y.levels) + 1)[1:]
    if not counts.all():
        raise DataError(
            f"no row has the class {y.levels[np.argmin(counts)]!r} of {name!r}; "
            "drop it with .cat.remove_unused_categories()"
        )
    if len(counts) < 2:
        raise DataError(f"{name!r} has only one class, and a forest needs two")


def _variable(name: str, vector: Vector) -> Variable:
    if vector.kind == "factor" and len(vector.levels) > MAX_LEVELS:
        raise DataError(
            f"{name!r} has {len(vector.levels):,} levels, and a forest takes at most {MAX_LEVELS}. "
            "Leave it out, merge its rare levels, or make it ordered."
        )
    # Unlike rpart, randomForest cuts text by its rank in the alphabet.
    kind: Any = "ordered" if vector.kind == "character" else vector.kind
    return Variable(name, kind, vector.levels)
