"""survival's ``Surv``."""

import numpy as np

from parity.base.errors import DataError
from parity.rlang.values.vectors import NA, Vec, doubles, matrix_of, warn


def surv(time: Vec, time2: Vec | None = None, event: Vec | None = None, type: str = "right") -> Vec:
    """Return right-censored times as a matrix: the time, and a status of 0 or 1."""
    if (time2 is not None and event is not None) or type != "right":
        raise DataError(
            "rpart fits only right-censored times, Surv(time, status); "
            "start and stop times are not supported"
        )
    given = event if time2 is None else time2
    status = np.ones(len(time)) if given is None else given.numbers()
    if len(status) != len(time):
        raise DataError("time and status have different lengths")
    present = status[~np.isnan(status)]
    status = status - (present.max(initial=0) == 2)
    valid = (status == 0) | (status == 1)
    if (invalid := len(present) - valid.sum()) > 0:
        warn(
            f"a status is 0/1, 1/2 or logical, so {invalid} other values count as missing; "
            "name the event, as in Surv(time, status == 2)"
        )
    return matrix_of(doubles([time.numbers(), np.where(valid, status, NA)]), len(time), 2)
