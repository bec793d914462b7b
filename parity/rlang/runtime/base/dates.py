"""Dates, which are columns of ``datetime64``. The difference of two is a number of days."""

import datetime
import re
from contextlib import suppress
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import choice, text
from parity.rlang.runtime.base.format import format_
from parity.rlang.runtime.base.operators import subtract
from parity.rlang.values.lifting import lift
from parity.rlang.values.times import SECONDS_PER_UNIT
from parity.rlang.values.vectors import NA, RValue, Unsupported, Vec, by_label

_EPOCH = datetime.date(1970, 1, 1)
_USUAL_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
#: By a month's name in lower case, whole or in three letters. The whole one comes first.
MONTH_NUMBERS = {form.lower(): at for at, name in enumerate(MONTHS, 1) for form in (name, name[:3])}
_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
# Unlike Python's strptime, R's ignores what follows the date and never gives a digit back.
_FIELDS = {
    "%Y": r" *(?P<year>\d{1,4}+)",
    "%y": r" *(?P<short>\d{1,2}+)",
    "%m": r" *(?P<month>\d{1,2}+)",
    "%d": r" *(?P<day>\d{1,2}+)",
    "%b": _MONTH,
    "%B": _MONTH,
    "%H": r" *(?:2[0-4]|[01]\d|\d(?!\d))",
    "%M": r" *(?:[0-5]\d|\d(?!\d))",
    "%S": r" *(?:6[01]|[0-5]\d|\d(?!\d))",
    " ": r"\s*",
}


def _pattern(format: str) -> re.Pattern[str]:
    parts = re.findall("%.?|.", format.replace("%F", "%Y-%m-%d"), re.DOTALL)
    for part in parts:
        if part.startswith("%") and part not in _FIELDS:
            raise DataError(f"a date's format cannot use {part}; it can use {' '.join(_FIELDS)}")
    for spellings in (("%Y", "%y"), ("%m", "%b", "%B"), ("%d",)):
        if sum(map(parts.count, spellings)) != 1:
            raise DataError("a date's format needs the year, the month and the day, once each")
    expression = "".join(_FIELDS.get(part) or f"(?-i:{re.escape(part)})" for part in parts)
    return re.compile(expression, re.IGNORECASE | re.ASCII)


def day_number(year: str, month: str, day: str, is_short: bool) -> float:
    """Return the days since 1970, or NA. Two digits are a year from 1969 to 2068."""
    whole = 1969 + (int(year) - 69) % 100 if is_short else int(year)
    with suppress(ValueError):
        date = datetime.date(whole, int(MONTH_NUMBERS.get(month.lower(), month)), int(day))
        return (date - _EPOCH).days
    return NA


def _days(label: str, pattern: re.Pattern[str]) -> float:
    if not (found := pattern.match(label)):
        return NA
    is_short = "short" in pattern.groupindex
    year = found["short" if is_short else "year"]
    return day_number(year, found["month"], found["day"], is_short)


def format_of(x: Vec) -> str:
    """Return the format that R takes for all of the text: the one that reads its first date."""
    first = next(filter(None, x.to("character").data), None)
    for format in _USUAL_FORMATS:
        if first is None or not np.isnan(_days(first, _pattern(format))):
            return format
    raise DataError(
        f"{first!r:.40} is not like '2024-12-31'; give its form, as format = '%d/%m/%Y'"
    )


def dates_of(x: Vec, format: Vec | None = None, *, origin: Vec | None = None) -> Vec:
    """Return `as_date` as a vector, which unlike pandas keeps the fractions of days."""
    if x.is_text:
        if format is not None and len(format) != 1:
            raise DataError("format must be one text, such as '%d/%m/%Y'")
        pattern = _pattern(format_of(x) if format is None else text(format, "format"))
        return Vec("date", by_label(x, lambda label: _days(label, pattern)))
    if x.type == "zoned time":
        raise DataError("releases of R differ on the day of a time in a zone; use .dt.date first")
    if x.type in ("date", "time"):
        return x if x.type == "date" else Vec("date", np.floor(x.data / SECONDS_PER_UNIT["days"]))
    if not (x.is_number or x.missing.all()):
        raise DataError("this needs text, dates or a number of days")
    start = origin if format is None else format  # For numbers R's second argument is origin.
    if start is not None and len(start) != 1:
        raise DataError("origin must be one date")
    return Vec("date", x.numbers() if start is None else x.data + dates_of(start).data)


def as_date(x: RValue, format: RValue = None, *, origin: RValue = None) -> RValue:
    """R's `as.Date`: dates from text or days. One is missing where text does not have the format.

    Examples
    --------
    >>> str(as_date("31/12/2024", "%d/%m/%Y")[0].date())
    '2024-12-31'
    """
    value = lift(x)
    if value.type == "date":
        return x
    form, start = (None if given is None else lift(given) for given in (format, origin))
    try:
        return dates_of(value, form, origin=start).shaped_like(value).python()
    except DataError as error:  # R can read more formats.
        raise Unsupported(f"this as.Date(): {error}") from None


def _written(x: Any, format: str) -> Any:
    if lift(x).is_text:
        raise DataError("this needs dates and was given text; put as.Date() around it")
    return format_(as_date(x), format)


def weekdays(x: RValue, abbreviate: bool = False) -> RValue:
    """R's `weekdays`: the name of each date's day of the week."""
    return _written(x, "%a" if abbreviate else "%A")


def months(x: RValue, abbreviate: bool = False) -> RValue:
    """R's `months`: the name of each date's month."""
    return _written(x, "%b" if abbreviate else "%B")


def difftime(time1: RValue, time2: RValue, *, units: str) -> RValue:
    """R's `difftime`: the days from the second date to the first, as plain numbers."""
    is_in_days = choice(units, "auto", "secs", "mins", "hours", "days", "weeks") == "days"
    if not is_in_days or any(lift(time).type != "date" for time in (time1, time2)):
        raise Unsupported("difftime() but of dates, in days")
    return subtract(time1, time2)
