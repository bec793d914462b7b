"""Dates, which are columns of ``datetime64``. The difference of two is a number of days."""

from typing import Any

from parity.rlang.runtime import as_date as reading
from parity.rlang.runtime.arguments import choice
from parity.rlang.runtime.base.format import format_
from parity.rlang.runtime.base.operators import subtract
from parity.rlang.values.coercion import Refusal
from parity.rlang.values.vectors import Unsupported, Vec, lift

__all__ = ["as_date", "difftime", "months", "weekdays"]


def as_date(x: Any, format: Any = None, *, origin: Any = None) -> Any:
    """Return R's ``as.Date``, which is missing where text does not have the format.

    Examples
    --------
    >>> str(as_date("31/12/2024", "%d/%m/%Y")[0].date())
    '2024-12-31'
    """
    value = lift(x)
    if value.type == "date":
        return x
    form, start = (None if given is None else lift(given).kernel() for given in (format, origin))
    try:
        days = reading.as_date(value.kernel(), form, origin=start).values
    except Refusal as refusal:
        raise Unsupported(f"this as.Date(): {refusal}") from None
    return Vec("date", days).shaped_like(value).python()


def weekdays(x: Any, abbreviate: bool = False) -> Any:
    return format_(as_date(x), "%a" if abbreviate else "%A")


def months(x: Any, abbreviate: bool = False) -> Any:
    return format_(as_date(x), "%b" if abbreviate else "%B")


def difftime(time1: Any, time2: Any, *, units: str) -> Any:
    is_in_days = choice(units, "auto", "secs", "mins", "hours", "days", "weeks") == "days"
    if not is_in_days or any(lift(time).type != "date" for time in (time1, time2)):
        raise Unsupported("difftime() but of dates, in days")
    return subtract(time1, time2)
