"""Score every way to cut one predictor in two, as a regression tree does at its root."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.errors import ControlError, DataError, FormulaError
from parity.models.common.arguments import numbers
from parity.models.common.parts import Floats
from parity.models.common.rows import check_table
from parity.rlang.formula.table_checks import check_response
from parity.rlang.formula.terms import Term, parse_formula

#: Deviances within this share of the least one differ by rounding alone.
_TIE = 1e-12


def cutpoints(
    formula: str, data: pd.DataFrame, grid: ArrayLike | None = None, missing: str = "drop"
) -> pd.DataFrame:
    """Predict the response by its mean on each side of a cut, and score that for every cut.

    Parameters
    ----------
    formula : str
        With one numeric predictor. A response of two classes counts as 0 and 1.
    data : DataFrame
        Rows without a response are left out.
    grid : array
        The cuts to try. By default rpart's: the midpoints between neighbouring values.
    missing : {"drop", "group"}
        Leave out the rows without the predictor, as rpart does, or predict them by their own mean
        and count their errors too.

    Returns
    -------
    DataFrame
        A row per cut: `cut`, `n_left`, `n_right`, `mean_left`, `mean_right`, `deviance` (the sum
        of squared errors) and `rmse`. Left is up to and including the cut. An empty side's mean
        is NaN.

    Examples
    --------
    >>> import parity
    >>> train = parity.load_dataset("titanic_train")
    >>> parity.cutpoints("Survived ~ Age", train, grid=[10, 45], missing="group").round(4)
        cut  n_left  n_right  mean_left  mean_right  deviance    rmse
    0  10.0      64      650     0.5938      0.3877  206.4622  0.4814
    1  45.0     611      103     0.4124      0.3689  208.7692  0.4841
    """
    if not isinstance(missing, str) or missing not in ("drop", "group"):
        raise ControlError(f"missing must be 'drop' or 'group', not {missing!r}")
    check_table(data)
    terms = parse_formula(formula).resolve(data.columns)
    if len(terms.predictors) != 1 or terms.offsets:
        raise FormulaError("a scan needs one predictor and no offset, as in 'Survived ~ Age'")
    response, predictor = terms.response, terms.predictors[0]
    y, x = _response(response, data), _predictor(predictor, data)
    # Like rpart, take an infinite predictor for a missing one.
    answered, known = ~np.isnan(y), np.isfinite(x)
    apart = y[answered & ~known] if missing == "group" else y[:0]
    x, y = x[answered & known], y[answered & known]
    if not len(x):
        raise DataError(f"no row has both {response.name!r} and {predictor.name!r}")
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]

    if grid is None:
        n_left = np.flatnonzero(x[1:] != x[:-1]) + 1
        if not len(n_left):
            raise DataError(f"{predictor.name!r} has only the value {x[0]:g}, so it has no cut")
        cuts = _midpoints(x[n_left - 1], x[n_left])
    else:
        cuts = _checked_grid(grid)
        n_left = np.searchsorted(x, cuts, side="right")
    n_right = len(x) - n_left
    with np.errstate(over="ignore", invalid="ignore"):
        (mean_left, left), (mean_right, right) = _running(y), _running(y[::-1])
        deviance = left[n_left] + right[n_right] + _running(apart)[1][-1]
    if not np.isfinite(deviance).all():
        raise DataError(f"the response {response.name!r} is so large that its squares overflow")
    columns = {"cut": cuts, "n_left": n_left, "n_right": n_right}
    columns |= {"mean_left": mean_left[n_left], "mean_right": mean_right[n_right]}
    columns |= {"deviance": deviance, "rmse": np.sqrt(deviance / (len(x) + len(apart)))}
    scan = pd.DataFrame(columns, copy=False)
    scan.attrs = {"response": response.name, "predictor": predictor.name}
    return scan


def best_cuts(scan: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a scan that share the least deviance."""
    return scan[scan["deviance"] <= scan["deviance"].min() * (1 + _TIE)]


def best_text(scan: pd.DataFrame, measure: str = "rmse") -> str:
    """Return the least value of a column of the scan, and the cuts that give it."""
    best = best_cuts(scan)
    cuts = [f"{cut:.12g}" for cut in best["cut"].iloc[:3]]
    if len(best) > 3:
        cuts[2] = f"{len(best) - 2:,} more"
    listed = " and ".join(filter(None, (", ".join(cuts[:-1]), cuts[-1])))
    return f"{best[measure].min():.7g} at {listed}"


def _running(y: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the sum of squared errors of the first 0, 1, 2, ... values.

    Each value adds a square to the sum (Welford's update), so no large terms cancel, and a run of
    equal values has an error of exactly 0.
    """
    means, errors = np.full(len(y) + 1, np.nan), np.zeros(len(y) + 1)
    if len(y):
        counts, shifted = np.arange(1.0, len(y) + 1), y - y[0]
        means[1:] = np.cumsum(shifted) / counts
        errors[2:] = np.cumsum((shifted[1:] - means[1:-1]) ** 2 * (counts[:-1] / counts[1:]))
        means += y[0]
    return means, errors


def _midpoints(low: Floats, high: Floats) -> Floats:
    middle = low / 2 + high / 2
    # Between neighbouring doubles the middle rounds to one of them, and only the lower separates.
    return np.where((low <= middle) & (middle < high), middle, low)


def _response(term: Term, data: pd.DataFrame) -> Floats:
    vector = term.evaluate(data)
    check_response(term, vector, data)
    if vector.coded and len(vector.levels) <= 2:
        return np.where(vector.values > 0, vector.values - 1.0, np.nan)
    if vector.kind not in ("numeric", "logical"):
        raise DataError(f"the response {term.name!r} must be numbers, or have two classes")
    if np.isinf(vector.values).any():
        row = data.index[np.argmax(np.isinf(vector.values))]
        raise DataError(f"the response {term.name!r} is infinite in row {row}")
    return vector.values


def _predictor(term: Term, data: pd.DataFrame) -> Floats:
    vector = term.evaluate(data)
    if vector.kind not in ("numeric", "logical"):
        raise DataError(
            f"{term.name!r} holds text or categories, which have no cut points; "
            "rpart with maxdepth 1 finds their best split"
        )
    return vector.values


def _checked_grid(grid: Any) -> Floats:
    cuts = np.atleast_1d(numbers("grid", grid))
    if cuts.ndim != 1 or not len(cuts) or not np.isfinite(cuts).all():
        raise ControlError("grid must be a flat list of finite numbers, with at least one")
    return cuts
