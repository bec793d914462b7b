"""The two forms of a call, a formula and a table or else x and y, as one set of terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, FormulaError
from parity.models.common.inputs.classes import column_classes, fitting_table, response_classes
from parity.models.common.inputs.tables import as_series, as_table
from parity.models.common.rows import check_per_row
from parity.rlang.formula.crossing import cross
from parity.rlang.formula.evaluate import column_names
from parity.rlang.formula.table_checks import check_response, warn_of_labels
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.columns import as_vector
from parity.rlang.values.vector import Vector


@dataclass(frozen=True)
class Problem:
    """A table and the terms to compute on it."""

    data: pd.DataFrame
    name: str
    response: Vector
    #: Whether R holds the response as integers, whose mean it takes in one pass.
    whole: bool
    predictors: tuple[Term, ...]
    #: Terms that are no predictors, but count in deciding which rows are incomplete.
    others: tuple[Term, ...] = ()
    #: The formula's left side.
    left: Term | None = None
    #: Without a formula, the response as it was given.
    column: pd.Series | None = None

    def classes(self, levels: tuple[str, ...]) -> pd.Index | None:
        """Return the class that each of these levels of the response stands for."""
        if self.left is None:
            return column_classes(self.column, levels)
        return response_classes(self.left, self.data, levels)


def problem_of(formula: Any, data: Any, x: Any, y: Any, prefix: str = "") -> Problem:
    """Take either form of the call. As in R, x and y may also stand first, without their names."""
    if x is None and y is None and not isinstance(formula, str):
        formula, data, x, y = None, None, formula, data
    if formula is not None and data is not None and x is None and y is None:
        return _from_formula(formula, fitting_table(data))
    if formula is None and data is None and x is not None and y is not None:
        table = predictor_table(x, prefix)
        if isinstance(x, np.ndarray) and isinstance(y, pd.Series) and len(y) == len(x):
            table.index = y.index
        return _from_columns(table, y)
    raise ControlError("give a formula and data, or else x and y")


def predictor_table(x: Any, prefix: str) -> pd.DataFrame:
    """Return any table as a DataFrame. A matrix's columns are numbered from 1, after a prefix."""
    if not isinstance(x, np.ndarray):
        return as_table(x)
    if x.ndim != 2:
        raise DataError(f"a matrix of predictors has 2 dimensions, not {x.ndim}")
    return pd.DataFrame(x, columns=[f"{prefix}{number + 1}" for number in range(x.shape[1])])


def named_matrix(newdata: Any, names: list[str]) -> Any:
    """Name a matrix's columns after a model's variables. Any other table stays as it is."""
    if not (isinstance(newdata, np.ndarray) and newdata.ndim == 2):
        return newdata
    if newdata.shape[1] != len(names):
        raise DataError(f"the matrix has {newdata.shape[1]} columns for {len(names)} variables")
    return pd.DataFrame(newdata, columns=names)


def _from_formula(formula: str, data: pd.DataFrame) -> Problem:
    crossed = cross(formula, data.columns)
    # An interaction adds no column, but its variables count after the main effects.
    used = dict.fromkeys(at for term in crossed.terms for at in term)
    if not used:
        raise FormulaError("the formula leaves no predictor to split on")
    predictors = tuple(part for at in used for part in crossed.variables[at].split())
    others = [term for at, term in enumerate(crossed.variables) if at not in used]
    left = crossed.response
    found = column_names(data).find(left.name)
    whole = bool(found) and data.dtypes.iloc[found[0]].kind in "iub"
    response = left.evaluate(data)
    check_response(left, response, data)
    warn_of_labels(formula, predictors, (term.evaluate(data) for term in predictors))
    return Problem(data, left.name, response, whole, predictors, (*others, *crossed.offsets), left)


def _from_columns(x: pd.DataFrame, y: Any) -> Problem:
    if np.ndim(y) != 1:
        raise DataError("y must be a flat sequence, with a value for each row of x")
    if not x.shape[1]:
        raise DataError("x has no columns")
    check_per_row("y", y, x)
    series = as_series(y)
    predictors = tuple(parse_term(quote_name(str(name))) for name in x.columns)
    name = series.name if isinstance(series.name, str) else "y"
    return Problem(
        x, name, as_vector(series), series.dtype.kind in "iub", predictors, column=series
    )
