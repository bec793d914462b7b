"""The functions that models share. Each model class registers its own, in a module of its own."""

from typing import Any, NoReturn

import pandas as pd

from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.generics import generic
from parity.rlang.values.frames import grouped_table, with_column
from parity.rlang.values.keeping import unshared
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.python_forms import R_CLASS
from parity.rlang.values.row_labels import is_renumbered
from parity.rlang.values.vectors import NAMED, RValue, Unsupported


def _unknown(function: str, model: Any) -> NoReturn:
    raise Unsupported(f"{function}() of a {type(model).__name__}")


@generic
def predict(model: RValue, /, *arguments: Any, **options: Any) -> RValue:
    """stats' `predict`, `predict.lm` and `predict.glm`, rpart's `predict.rpart`, gbm's
    `predict.gbm`, and caret's `predict.train`: a model's predictions, as a vector or a matrix.
    """
    _unknown("predict", model)


@generic
def residuals(model: RValue, /, *arguments: Any, **options: Any) -> RValue:
    """stats' `residuals` and `resid`: how far each training row is from a model's value for it."""
    _unknown("residuals", model)


@generic
def fitted(model: RValue, /) -> RValue:
    """stats' `fitted` and `fitted.values`: a model's values for its training rows."""
    _unknown("fitted", model)


@generic
def coef(model: RValue, /) -> RValue:
    """stats' `coef` and `coefficients`: a model's estimates, by their names."""
    _unknown("coef", model)


@generic
def deviance(object: RValue, /) -> float:
    """stats' `deviance`: a model's deviance, which for an ``lm`` is its residual sum of squares."""
    _unknown("deviance", object)


def by_row(result: pd.Series | pd.DataFrame) -> Any:
    """Mark a model's result for each row as R has it: a named vector, or a matrix."""
    if isinstance(result, pd.Series):
        result = result.rename(None)
        result.attrs = {NAMED: True}
        return result
    # A matrix with a RangeIndex has no row names.
    result = result.set_axis(pd.Index(result.index.to_numpy(), name=result.index.name))
    result.attrs = {R_CLASS: "matrix"} | ({NAMED: True} if is_renumbered(result.index) else {})
    return result


def model_table(data: Any) -> pd.DataFrame | None:
    """Return the data of a model, which R also takes as a list, as a data frame."""
    data = grouped_table(data)
    return unshared(data) if data is None or is_frame(data) else as_data_frame(data)


def with_variables(data: RValue, /, **variables: RValue) -> pd.DataFrame:
    """No function of R's: a table with the variables of a formula that are not among
    its columns.
    """
    table = model_table(data)
    for name, value in variables.items():
        if table is None:
            table = pd.DataFrame(index=pd.RangeIndex(len(lift(value))))
        if name not in table.columns:
            table = with_column(table, name, value)
    assert table is not None
    return table
