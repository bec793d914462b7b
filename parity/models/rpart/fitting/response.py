"""The response as each method wants it."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.common.parts import Floats
from parity.models.rpart.parts import Method
from parity.rlang.text.number_format import as_character
from parity.rlang.values.vector import Vector

#: The loss matrix, and the work at every node, grow with the square of this.
MAX_CLASSES = 2000
_MOST_INTERVALS = 1000


def make_response(
    method: Method, name: str, response: Vector, offset: Floats | None, index: pd.Index
) -> tuple[Floats, tuple[str, ...]]:
    """Return R's transformed response, and the classes if it has any."""
    values = response.values
    if method in ("anova", "class") and values.ndim != 1:
        raise DataError(f"method {method} needs a response of one column, not {name!r}")
    if method == "class":
        if offset is not None:
            raise DataError("method class takes no offset")
        return _class_codes(name, response)
    if response.kind == "character":
        raise DataError(f"method {method} needs numbers, but the response {name!r} is text")
    y = values.astype(np.float64)
    _refuse(~np.isfinite(y), f"the response {name!r} is infinite", index)
    if method == "anova":
        return (y if offset is None else y - offset), ()

    if method == "exp" and response.kind != "surv":
        raise DataError(f"method exp needs a response Surv(time, status), not {name!r}")
    if y.ndim == 1:
        y = np.column_stack((np.ones(len(y)), y))
    if y.shape[1] != 2:
        raise DataError(f"method poisson needs the events or cbind(time, events), not {name!r}")
    _refuse(y[:, 0] <= 0, f"the time in {name!r} is not positive", index)
    _refuse(y[:, 1] < 0, f"the number of events in {name!r} is negative", index)
    if method == "exp":
        if not y[:, 1].any():
            raise DataError(f"the response {name!r} has no events: every time is censored")
        y[:, 0] = _rescaled_times(y[:, 0], y[:, 1])
    if offset is not None:
        _refuse(np.abs(offset) > 700, "the offset, a logarithm of exposure, is beyond 700", index)
        y[:, 0] *= np.fromiter(map(math.exp, offset), np.float64)  # C's exp, which R uses.
    return y, ()


def _refuse(bad: NDArray[np.bool_], what: str, index: pd.Index) -> None:
    if bad.any():
        raise DataError(f"{what} in row {index[np.nonzero(bad)[0][0]]}")


def _class_codes(name: str, response: Vector) -> tuple[Floats, tuple[str, ...]]:
    if response.coded:
        distinct, codes = np.arange(len(response.levels)), response.values
    else:
        distinct = np.unique(response.values)
    if len(distinct) > MAX_CLASSES:
        raise DataError(
            f"the response {name!r} has {len(distinct):,} classes, above the limit of "
            f"{MAX_CLASSES:,}; for a numeric response use method anova"
        )
    if response.coded:
        return codes.astype(np.float64), response.levels
    if response.kind == "logical":
        labels = ["TRUE" if value else "FALSE" for value in distinct]
    else:
        labels = [as_character(value) for value in distinct.tolist()]
    # Numbers that print alike are one class in R.
    code_of = {label: code for code, label in enumerate(dict.fromkeys(labels), 1)}
    merged = np.array([code_of[label] for label in labels], np.float64)
    return merged[np.searchsorted(distinct, response.values)], tuple(code_of)


def _rescaled_times(time: Floats, status: Floats) -> Floats:
    """Map times through the cumulative hazard, so that the root's rate is 1 throughout."""
    knots = np.concatenate(([0.0], _event_times(time[status == 1])[:-1], [time.max()]))
    lengths = np.diff(knots)
    interval = np.searchsorted(knots, time) - 1
    into = time - knots[interval]
    later = len(time) - np.cumsum(np.bincount(interval, minlength=len(lengths)))
    exposure = lengths * later + extended.group_totals(into, interval, len(lengths))
    steps = np.bincount(interval, status, len(lengths)) / exposure * lengths
    hazard = np.concatenate(([0.0], extended.running_totals(steps)))
    before, after = hazard[interval], hazard[interval + 1]
    between = before + (after - before) * (into / lengths[interval])
    return np.where(time == knots[interval + 1], after, between)


def _event_times(times: Floats) -> Floats:
    """Return the distinct event times, less those that differ by rounding, and at most 1,001."""
    distinct = np.unique(times)
    m = len(distinct)
    tolerance = 2.0**-52 * (distinct[3 * m // 4] - distinct[m // 4])
    if (np.diff(distinct) <= tolerance).any():
        kept = [distinct[0]]
        for value in distinct[1:]:
            if value - kept[-1] > tolerance:
                kept.append(value)
        distinct = np.array(kept)
    if len(distinct) <= _MOST_INTERVALS:
        return distinct
    position = 1 + (len(distinct) - 1) * (np.arange(_MOST_INTERVALS + 1) / _MOST_INTERVALS)
    below, above = np.floor(position).astype(int), np.ceil(position).astype(int)
    fraction = position - below
    return (1 - fraction) * distinct[below - 1] + fraction * distinct[above - 1]
