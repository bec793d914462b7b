"""Dates, times and durations in text: ISO 8601's spellings, and others by a stated format."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.reading.entries import Entries
from parity.rlang.reading.odd_cells import are_strays, stray_error
from parity.rlang.reading.options import option
from parity.rlang.reading.type_convert import all_match
from parity.rlang.text.decimals import matches

_DAY = r"(?:[1-9][0-9]{3}|0001)-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
_SECONDS = r":[0-5][0-9](?:\.[0-9]{1,9})?"
_CLOCK = rf"(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?:{_SECONDS})?"
_ZONE = r" ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)"
_MOMENT = rf"{_DAY}(?:[T ]{_CLOCK}(?:{_ZONE})?)?"
# As a spreadsheet writes one, or pandas.
_DURATION = rf"-?[0-9]+:[0-5][0-9]{_SECONDS}|-?[0-9]+ days(?: \+?[0-9]{{2}}:[0-5][0-9]{_SECONDS})?"

_WEEKDAY = r"((?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(,? )"
_OTHER_DAY = (
    r"(?:[0-9]{1,4}[-/ ](?:[0-9]{1,2}|[A-Za-z]{3,9})[-/ ][0-9]{1,4}|[0-9]{2}[A-Za-z]{3}[0-9]{2,4}"
    r"|[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{4}|[0-9]{2,4}\.[0-9]{2}\.[0-9]{2}"
    r"|[A-Za-z]{3,9}(?: [0-9]{1,2},?)?[- ][0-9]{4}|(?:19|20)[0-9]{2}-[0-9]{2})"
)
_OTHER_CLOCK = (
    r"(,? |T|^)[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?([.,][0-9]+)?( ?[AaPp][Mm])?"
    r"(Z| ?[-+][0-9]{2}:?[0-9]{2})?( [A-Z]{3,4})?"
)
_OTHER = rf"(?:{_WEEKDAY})?{_OTHER_DAY}(?:{_OTHER_CLOCK})?|[0-9]{{1,2}}(?::[0-9]{{2}})+ ?[AaPp][Mm]"
_DAY_FORMATS = (
    *(
        mark.join(fields)
        for year in ("%Y", "%y")
        for fields in (("%d", "%m", year), ("%m", "%d", year), (year, "%m", "%d"))
        for mark in "/.-"
    ),
    *(
        mark.join(("%d", month, year))
        for year in ("%Y", "%y")
        for month in ("%b", "%B")
        for mark in (" ", "-", "/", "")
    ),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
    *("%b %Y", "%B %Y", "%b-%Y", "%Y-%m", ""),
)
_MOST_FORMATS = 4
_SAMPLE = 2000


def iso_times(column: Entries) -> Any | None:
    """Return the cells as Arrow's dates, date-times, times of day or durations, if they are."""
    cells = column.cells
    if all_match(cells, _DAY):
        return _cast(column, cells, pa.date32())
    if all_match(cells, _MOMENT):
        return _moments(column, cells)
    # 1:10 and 1:20 alone are more likely ratios.
    if all_match(cells, _CLOCK) and not all_match(cells, "[0-9]:[0-9]+"):
        dated = pc.replace_substring_regex(cells, "^(.)", r"1970-01-01 \1")
        moments = _moments(column, dated)
        return moments.cast(pa.time64(moments.type.unit))
    if all_match(cells, _DURATION):
        try:
            return pa.array(pd.to_timedelta(cells.to_pylist()))
        except (ValueError, OverflowError):
            return None
    return None


def _moments(column: Entries, cells: Any) -> Any:
    zoned = matches(cells, f"{_DAY}[T ]{_CLOCK}{_ZONE}")
    if zoned.any() and not zoned.all():
        has, lacks = zoned.argmax(), zoned.argmin()
        raise DataError(
            f"column {column.name!r} has a time zone on {column.line(has)} ({column.shown(has)}) "
            f"and none on {column.line(lacks)} ({column.shown(lacks)}). Give every time a zone"
        )
    for loose, strict in (
        (r"([T ])([0-9]:)", r"\10\2"),
        (r" ?(?:UTC|Z)$", "Z"),
        (r" ([-+])", r"\1"),
        (r"(\.[0-9]{6})0+($|[-+Z])", r"\1\2"),
    ):
        cells = pc.replace_substring_regex(cells, loose, strict)
    unit = "ns" if matches(cells, r".*\.[0-9]{7}.*").any() else "us"
    return _cast(column, cells, pa.timestamp(unit, "UTC" if zoned.any() else None))


def _cast(column: Entries, cells: Any, type: Any) -> Any:
    def fails(last: int) -> bool:
        try:
            cells[: last + 1].cast(type)
        except pa.ArrowInvalid:
            return True
        return False

    try:
        return cells.cast(type)
    except pa.ArrowInvalid:
        at = bisect_left(range(len(cells)), True, key=fails)
        raise stray_error(column, "dates", np.arange(len(cells)) == at) from None


def stated_times(column: Entries, formats: Sequence[str]) -> Any | None:
    """Return the cells read by the first format that fits them all, or else by any that fits."""
    if not formats or not any(parsed(column.cells[:1], form).notna().any() for form in formats):
        return None
    readings = {form: parsed(column.cells, form) for form in formats}
    whole = [form for form, reading in readings.items() if reading.notna().all()]
    used = whole[:1] or [form for form, reading in readings.items() if reading.notna().any()]
    moments = pc.coalesce(*(pa.array(readings[form]).cast(pa.timestamp("us")) for form in used))
    if moments.null_count:
        return None
    fields = "".join(used)
    if "%y" not in fields.lower():
        return moments.cast(pa.time64("us"))
    if re.search("%[zZ]", fields):
        return moments.cast(pa.timestamp("us", "UTC"))
    return moments if re.search("%[HI]", fields) else moments.cast(pa.date32())


def parsed(cells: Any, form: str) -> pd.DatetimeIndex:
    return pd.to_datetime(cells.to_pylist(), format=form, errors="coerce", utc=True)


def check_dates(column: Entries, formats: Sequence[str]) -> None:
    """Refuse a text column that is really one of dates: R would make each date a level."""
    cells = column.cells
    iso = matches(cells, _MOMENT)
    if iso.any() and are_strays(column, ~iso):
        raise stray_error(column, "dates", ~iso)
    timed = matches(cells, rf"[0-9]{{2}}:[0-5][0-9](?:{_SECONDS})?|{_DURATION}")
    if timed.any() and not timed.all() and are_strays(column, ~timed):
        raise stray_error(column, "times", ~timed)
    if formats:
        read = np.any([parsed(cells, form).notna() for form in formats], axis=0)
        if read.any() and are_strays(column, ~read):
            raise stray_error(column, "dates", ~read)
    like = matches(cells, _OTHER)
    if not like.any() or not are_strays(column, ~like):
        return
    rows = np.flatnonzero(like)
    choices = _fitting_formats(cells.take(rows[:: len(rows) // _SAMPLE + 1]))
    if choices:
        at = rows[(~iso[rows]).argmax()]
        ways = " or ".join(option("dates", choice) for choice in choices)
        raise DataError(
            f"column {column.name!r} holds dates such as {column.shown(at)} on {column.line(at)}, "
            f"which are not written as 2024-01-31 or 14:30. Give their format, as with {ways}. "
            f"If the column is text, pass {option('text', column.name)}"
        )


def _fitting_formats(cells: Any) -> list[str] | list[list[str]]:
    """Return each format that fits nearly all the cells, or else one list of several that do."""
    needed: list[str] = []
    left = cells
    while len(left) and len(needed) < _MOST_FORMATS:
        fits = _formats_like(left)
        if not fits:
            break
        most = max(fit.sum() for fit in fits.values())
        best = [form for form, fit in fits.items() if fit.sum() == most]
        if not needed and most >= 0.95 * len(cells):
            # A month's name leaves no doubt, though May fits both its spellings.
            return best[:1] if "%b" in best[0] else best
        needed.append(best[0])
        left = left.filter(~fits[best[0]])
    return [needed] if len(left) <= 0.05 * len(cells) else []


def _formats_like(cells: Any) -> dict[str, NDArray[np.bool_]]:
    """Return the formats that fit the first cell, and for each the cells that it fits."""
    cell, weekday, clock = cells[0].as_py(), "", ""
    if found := re.match(_WEEKDAY, cell):
        weekday = ("%a" if len(found[1]) == 3 else "%A") + found[2]
    if found := re.search(_OTHER_CLOCK, cell):
        gap, seconds, fraction, noon, offset, zone = found.groups()
        clock = gap + ("%I:%M" if noon else "%H:%M")
        clock += (":%S" if seconds else "") + (f"{fraction[0]}%f" if fraction else "")
        clock += f"{noon[:-2]}%p" if noon else ""
        clock += re.sub("[^ ]+", "%z", offset or "")
        clock += zone or ""  # An abbreviation may name several zones, so the time stays local.
    forms = [weekday + day + clock for day in _DAY_FORMATS if day or clock]
    return {f: parsed(cells, f).notna() for f in forms if parsed(cells[:1], f).notna()[0]}
