"""Dates, times and durations, which R holds as numbers of days or seconds."""

import datetime as dt
import re
import warnings
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parity.base.errors import DataError, ParityWarning
from parity.rlang.values.columns import TICKS_PER_SECOND, ticks_as_seconds
from parity.rlang.values.robject import NA_REAL, RObject, doubles, strings

TIME_CLASSES = {"Date", "POSIXct", "difftime"}
DATES = pd.ArrowDtype(pa.date32())

SECONDS_PER_UNIT = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
# Python's dates run from the year 1 to 9999.
_FIRST_DAY, _LAST_DAY = -719162, 2932896
_NANOSECOND_REACH = 9.2e9


def times_from_r(value: RObject) -> Any:
    """Return a Date, POSIXct or difftime vector as a pandas array."""
    if infinite := int(np.isinf(value.data).sum()):
        news = f"pandas has no infinite dates, times or durations, so {infinite:,} became missing"
        warnings.warn(news, ParityWarning, stacklevel=2)
    missing = value.is_na() | ~np.isfinite(value.data)
    numbers = np.where(missing, 0, value.data).astype(np.float64)
    if "Date" in value.classes:
        _check_range(numbers, "Date")
        days = pa.array(np.floor(numbers).astype(np.int32), pa.date32(), mask=missing)
        return pd.array(days, DATES)
    if "difftime" in value.classes:
        seconds = numbers * SECONDS_PER_UNIT[unit_of(value)]
        _check_range(np.abs(seconds) / 86400, "difftime")
        return pd.array(_clock(seconds, missing, "m8"))
    _check_range(numbers / 86400, "POSIXct")
    name = next(iter(value.attr("tzone").data or []), None) or "UTC"
    return pd.array(_clock(numbers, missing, "M8")).tz_localize("UTC").tz_convert(_zone(name))


def unit_of(duration: RObject) -> str:
    """Return the unit of a difftime, as R names it."""
    unit = next(iter(duration.attr("units").data or []), None)
    if unit not in SECONDS_PER_UNIT:
        raise DataError(f"a difftime has the unit {unit!r}, which R does not know either")
    return unit


def _zone(name: str) -> dt.tzinfo:
    if name == "UTC":
        return dt.UTC
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        pass
    # R reads any other name as POSIX does: "UTC+2" is two hours west, and a bare "CEST" is UTC.
    west = re.fullmatch(r"[A-Za-z]{3,}([+-]?)([01]?\d)(?::([0-5]\d))?", name)
    if west is None:
        return dt.UTC
    offset = dt.timedelta(hours=int(west[2]), minutes=int(west[3] or 0))
    return dt.timezone(offset if west[1] == "-" else -offset)


def _check_range(days: NDArray[np.float64], r_class: str) -> None:
    if not ((days >= _FIRST_DAY) & (days < _LAST_DAY + 1)).all():
        raise DataError(
            f"an R value of class {r_class!r} is outside the years 1 to 9999, "
            "so it has no Python form. Use as.numeric() in R."
        )


def _clock(seconds: NDArray[np.float64], missing: NDArray[np.bool_], kind: str) -> NDArray[Any]:
    """Return microseconds if they give back the same doubles, else nanoseconds if they reach."""
    whole = np.floor(seconds)
    for unit in ("us", "ns"):
        fraction = np.rint((seconds - whole) * TICKS_PER_SECOND[unit]).astype(np.int64)
        ticks = whole.astype(np.int64) * TICKS_PER_SECOND[unit] + fraction
        exact = (ticks_as_seconds(ticks, unit) == seconds).all()
        if exact or (np.abs(seconds) > _NANOSECOND_REACH).any():
            break
    values = ticks.view(f"{kind}[{unit}]")
    values[missing] = "NaT"
    return values


def dates_to_r(days: NDArray[np.datetime64]) -> RObject:
    """Return a Date vector."""
    numbers = np.where(np.isnat(days), NA_REAL, days.astype("M8[D]").astype(np.int64))
    return doubles(numbers, **{"class": strings("Date")})


def in_unit(vector: RObject, unit: Any) -> RObject:
    """Return a difftime of seconds in another of R's units. Anything else is left as it is."""
    if "difftime" not in vector.classes or unit not in SECONDS_PER_UNIT:
        return vector
    numbers = np.where(vector.is_na(), NA_REAL, vector.data / SECONDS_PER_UNIT[unit])
    return RObject("double", numbers, {**vector.attributes, "units": strings(unit)})


def times_to_r(values: Any) -> RObject:
    """Return pandas' timedeltas as difftime, or its datetimes as POSIXct, by default in UTC."""
    seconds = np.where(values.isna(), NA_REAL, ticks_as_seconds(values.view("i8"), values.unit))
    if values.dtype.kind == "m":
        return doubles(seconds, **{"class": strings("difftime")}, units=strings("secs"))
    classes = strings(["POSIXct", "POSIXt"])
    return doubles(seconds, **{"class": classes}, tzone=strings(_zone_name(values.tz)))


def _zone_name(zone: dt.tzinfo | None) -> str:
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name or zone is None:
        return name or "UTC"
    # R has names only for offsets of whole hours, whose sign it reverses.
    hours, rest = divmod(zone.utcoffset(None) or dt.timedelta(), dt.timedelta(hours=1))
    return f"Etc/GMT{-hours:+d}" if hours and not rest and -12 <= hours <= 14 else "UTC"
