"""lubridate's functions of dates."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import count
from parity.rlang.runtime.base.dates import MONTH_NUMBERS, MONTHS, dates_of, day_number
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import (
    MOMENTS,
    NA,
    RValue,
    Unsupported,
    Vec,
    by_label,
    doubles,
    integers,
)

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FIELDS = {
    "y": r"(?P<y>\d{4}|\d\d)",
    "m": r"(?P<m>\d\d?|[a-z]+)",
    "d": r"(?P<d>\d\d?)(?:st|nd|rd|th)?",
}


def _day(cell: str, order: str) -> float:
    if not re.search(r"\d", cell):
        return float(NA)
    gap = "" if re.fullmatch(r"\d{8}|\d{6}", cell) else r"[-/., ]+"
    found = re.fullmatch(gap.join(_FIELDS[letter] for letter in order), cell.strip().lower())
    if not found or not (found["m"].isdigit() or found["m"] in MONTH_NUMBERS):
        raise Unsupported("a date in this form")
    if len(cell) == 6 and not gap:
        fields = {letter: cell[2 * at : 2 * at + 2] for at, letter in enumerate(order)}
    else:
        fields = found.groupdict()
    return day_number(fields["y"], fields["m"], fields["d"], len(fields["y"]) == 2)


def _parsed(x: Any, order: str) -> Any:
    return Vec("date", by_label(lift(x), lambda cell: _day(cell, order))).python()


def ymd(x: RValue) -> RValue:
    """lubridate's `ymd`: dates from text that has the year, the month and then the day."""
    return _parsed(x, "ymd")


def mdy(x: RValue) -> RValue:
    """lubridate's `mdy`: dates from text that has the month, the day and then the year."""
    return _parsed(x, "mdy")


def dmy(x: RValue) -> RValue:
    """lubridate's `dmy`: dates from text that has the day, the month and then the year."""
    return _parsed(x, "dmy")


def _part(x: Any, part: Callable[[pd.DatetimeIndex], Any]) -> Any:
    value = lift(x)
    if value.type in MOMENTS:
        value = dates_of(value)
    else:
        if not all(re.fullmatch(r"\d{4}-\d\d-\d\d", w) for w in value.texts() if w is not None):
            raise Unsupported("a part of what is not a date")
        value = lift(ymd(value))
    return np.where(value.missing, NA, part(pd.DatetimeIndex(value.array())))


def _labelled(numbers: Any, names: tuple[str, ...], label: bool, abbr: bool) -> Any:
    if not label:
        return doubles(numbers).python()
    return Vec("factor", numbers, tuple(n[:3] if abbr else n for n in names), True).python()


def year(x: RValue) -> RValue:
    """lubridate's `year`: each date's year."""
    return doubles(_part(x, lambda days: days.year)).python()


@row_by_row("x")
def month(x: RValue, label: bool = False, abbr: bool = True) -> RValue:
    """lubridate's `month`: each date's month: from 1 to 12 or, with `label`, as an
    ordered factor.
    """
    numbers = lift(x).data if lift(x).is_number else _part(x, lambda days: days.month)
    return _labelled(numbers, MONTHS, label, abbr)


def mday(x: RValue) -> RValue:
    """lubridate's `day` and `mday`: each date's day of the month."""
    return integers(_part(x, lambda days: days.day)).python()


def yday(x: RValue) -> RValue:
    """lubridate's `yday`: each date's day of the year, from 1."""
    return doubles(_part(x, lambda days: days.day_of_year)).python()


def week(x: RValue) -> RValue:
    """lubridate's `week`: each date's week, from 1, counted in sevens from the first of January."""
    return doubles(_part(x, lambda days: (days.day_of_year - 1) // 7 + 1)).python()


def quarter(x: RValue) -> RValue:
    """lubridate's `quarter`: each date's quarter of the year, from 1 to 4."""
    return integers(_part(x, lambda days: days.quarter)).python()


def wday(x: RValue, label: bool = False, abbr: bool = True, week_start: RValue = 7) -> RValue:
    """lubridate's `wday`: each date's day of the week, by default from 1 for Sunday, or as an
    ordered factor.
    """
    first = count(week_start) - 1
    numbers = _part(x, lambda days: (days.day_of_week - first) % 7 + 1)
    return _labelled(numbers, _DAYS[first:] + _DAYS[:first], label, abbr)
