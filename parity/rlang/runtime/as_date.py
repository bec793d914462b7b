"""R's ``as.Date``."""

import datetime
import re
from contextlib import suppress

import numpy as np

from parity.rlang.values.coercion import Refusal, Value, as_text, by_level, texts
from parity.rlang.values.robject import NA_REAL

_EPOCH = datetime.date(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
_USUAL_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")
_MONTHS = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
_MONTH = f"(?P<name>{'|'.join(_MONTHS + [month[:3] for month in _MONTHS])})"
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
            raise Refusal(f"a date's format cannot use {part}; it can use {' '.join(_FIELDS)}")
    for spellings in (("%Y", "%y"), ("%m", "%b", "%B"), ("%d",)):
        if sum(map(parts.count, spellings)) != 1:
            raise Refusal("a date's format needs the year, the month and the day, once each")
    expression = "".join(_FIELDS.get(part) or f"(?-i:{re.escape(part)})" for part in parts)
    return re.compile(expression, re.IGNORECASE | re.ASCII)


def _days(text: str, pattern: re.Pattern[str]) -> float:
    if match := pattern.match(text):
        found = match.groupdict()
        # Two digits are a year from 1969 to 2068.
        year = int(found["year"]) if "year" in found else 1969 + (int(found["short"]) - 69) % 100
        if "name" in found:
            found["month"] = 1 + [month[:3] for month in _MONTHS].index(found["name"][:3].lower())
        with suppress(ValueError):
            return (datetime.date(year, int(found["month"]), int(found["day"])) - _EPOCH).days
    return NA_REAL


def format_of(x: Value) -> str:
    """Return the format that R takes for all of the text: the one that reads its first date."""
    text = as_text(x)
    first = next(filter(None, (text.levels[code - 1] for code in text.values if code)), None)
    for format in _USUAL_FORMATS:
        if first is None or not np.isnan(_days(first, _pattern(format))):
            return format
    raise Refusal(f"{first!r:.40} is not like '2024-12-31'; give its form, as format = '%d/%m/%Y'")


def as_date(x: Value, format: Value | None = None, *, origin: Value | None = None) -> Value:
    if x.coded:
        given = [format_of(x)] if format is None else texts(format)
        if len(given) != 1 or given[0] is None:
            raise Refusal("format must be one text, such as '%d/%m/%Y'")
        pattern = _pattern(given[0])
        days = by_level(x, [_days(level, pattern) for level in x.levels])
    elif isinstance(x.moment, datetime.datetime | np.datetime64):
        if str(getattr(x.moment, "tzinfo", None)) not in ("None", "UTC"):
            raise Refusal("releases of R differ on the day of a time in a zone; use .dt.date first")
        days = np.floor(x.values / _SECONDS_PER_DAY)
    elif isinstance(x.moment, datetime.date):
        days = x.values
    elif x.moment is not None or (x.kind == "logical" and not x.missing.all()):
        raise Refusal("this needs text, dates or a number of days")
    else:
        start = origin if format is None else format  # For numbers R's second argument is origin.
        if start is not None and len(start) != 1:
            raise Refusal("origin must be one date")
        days = x.values if start is None else x.values + as_date(start).values
    return Value("numeric", days, moment=_EPOCH)
