"""Make a new column what it was when the model was fitted."""

import datetime
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.base.errors import DataError
from parity.models.common.inputs.column_types import spellings, type_of
from parity.rlang.reading.expected import SECONDS, Column, ColumnType
from parity.rlang.text.decimals import NUMBER, matches, read_doubles, trimmed
from parity.rlang.text.number_format import as_character
from parity.rlang.values.columns import MAX_INTEGER, as_vector
from parity.rlang.values.vector import Vector

_LABELLED = ("text", "factor", "ordered")
_NUMBERS = ("number", "integer")
_IN_DOUBT = ("moment", "unknown")
_WORDS = dict.fromkeys(_LABELLED, "text or categories") | dict.fromkeys(_NUMBERS, "numeric")
_WORDS |= {"date": "dates", "datetime": "date-times", "time": "times", "duration": "durations"}
_WORDS |= {"moment": "dates, times or durations"}
_TRUTHS = dict.fromkeys(("TRUE", "T", "1", "1.0"), 1.0)
_TRUTHS |= dict.fromkeys(("FALSE", "F", "0", "0.0"), 0.0)
_DATES = pd.ArrowDtype(pa.date32())


def conformed(series: pd.Series, column: Column, unit: str | None) -> Any:
    """Return the values as `column` describes them. `unit` is the one that R gave a duration."""
    found = type_of(series)
    if column.na:
        series = series.mask(marked(series, column.na))
    if found == "unknown" and series.notna().any():
        as_vector(series)  # It names what the column mixes.
    elif found != column.type and not column.labelled and series.isna().all():
        series, found = pd.Series(np.nan, series.index), "number"
    if column.labelled:
        return _as_labels(series, found, column)
    if column.type == "logical":
        return series if found == "logical" else _as_truths(series, found, column)
    if column.type in _NUMBERS:
        return _as_numbers(series, found, column)
    if found in _LABELLED and column.type not in _IN_DOUBT:
        series = _parsed_times(series, found, column)
        found = type_of(series)
    elif found == "text" and column.type == "moment":
        series = _parsed_moments(series, column)
        found = type_of(series)
    if found in ("date", "datetime") and column.type in ("date", "datetime", *_IN_DOUBT):
        return _as_moments(series, found, column)
    if found in ("time", "duration") and column.type in ("time", "duration", *_IN_DOUBT):
        unit = column.unit or ("secs" if found == "time" else unit)
        return as_vector(series).values / SECONDS[unit or _ask(column, found)]
    if found in _NUMBERS and column.type in ("date", "datetime") and series.notna().any():
        raise DataError(
            f"{column.name!r} was {_WORDS[column.type]} when the model was fitted, but has numbers "
            f"such as {series.dropna().iloc[0]:g}, which a spreadsheet counts from 1900 and R from "
            "1970; give it as dates, such as 2024-12-31"
        )
    if found in _NUMBERS or column.type == "unknown":
        return series  # Numbers are counts of the model's own unit.
    _refuse(column, found)


def marked(series: pd.Series, marks: tuple[str, ...]) -> Any:
    """Say which cells are one of these missing marks, as text or by value."""
    texts = [mark.strip() for mark in marks]
    values = _numerals(texts)
    values = values[~np.isnan(values)]
    if type_of(series) not in (*_LABELLED, *_NUMBERS):
        return np.zeros(len(series), bool)
    vector = as_vector(series)
    if not vector.coded:
        return np.isin(vector.values, values)
    stripped = [level.strip() for level in vector.levels]
    hits = np.isin(_numerals(stripped), values) | np.isin(np.array(stripped, object), texts)
    return np.append(False, hits)[vector.values]


def level_of(label: str, levels: tuple[str, ...]) -> int | None:
    """Return the position of the level that a label stands for, or None if there is none."""
    known = spellings(levels)
    if label in known:
        return known[label]
    with suppress(ValueError):
        if label == repr(float(label)):  # Python writes 17 digits where R's label has 15.
            return known.get(as_character(float(label)))
    return None


def _refuse(column: Column, found: ColumnType, example: str | None = None) -> NoReturn:
    then, now = (_WORDS.get(each, each) for each in (column.type, found))
    if example is not None:
        now = f"text, such as {example[:40]!r}"
    raise DataError(f"{column.name!r} was {then} when the model was fitted, but is now {now}")


def _ask(column: Column, found: ColumnType) -> NoReturn:
    units = "days for a Date, secs for a POSIXct" if found == "datetime" else ", ".join(SECONDS)
    raise DataError(
        f"{column.name!r} holds {_WORDS[found]}, and the model does not say in which unit it "
        f"counts them ({units}). Say which, as in .with_units({{{column.name!r}: 'days'}}) "
        f"or --unit {column.name}=days, or give the column as numbers in that unit"
    )


def _numerals(texts: Any) -> Any:
    """Return the numbers that texts spell, with NaN for the others."""
    cells = trimmed(pa.array(texts, pa.string()))
    valid = matches(cells, NUMBER)
    values = np.full(len(cells), np.nan)
    values[valid] = read_doubles(cells.filter(valid))
    return values


def _by_level(vector: Vector, values: Any, column: Column) -> Any:
    """Spread a value per level over the rows. A level that occurs must have one."""
    spread = np.append(np.nan, values)[vector.values]
    for code in np.unique(vector.values[np.isnan(spread) & ~vector.missing]):
        if vector.levels[code - 1].strip() not in ("", "NA", "NaN", "nan"):
            _refuse(column, "text", vector.levels[code - 1])
    return spread


def _as_numbers(series: pd.Series, found: ColumnType, column: Column) -> Any:
    if found not in (*_NUMBERS, "text"):
        _refuse(column, found)
    vector = as_vector(series)
    values = _by_level(vector, _numerals(vector.levels), column) if vector.coded else vector.values
    present = values[~np.isnan(values)]
    if column.type == "integer" and (np.abs(present) <= MAX_INTEGER).all():
        with suppress(TypeError):  # Some are not whole.
            return pd.array(values, "Int64")
    return values


def _as_truths(series: pd.Series, found: ColumnType, column: Column) -> Any:
    vector = as_vector(series)
    values = vector.values
    if vector.coded:
        truths = [_TRUTHS.get(level.strip().upper(), np.nan) for level in vector.levels]
        values = _by_level(vector, truths, column)
    elif found not in _NUMBERS or not np.isin(values[~vector.missing], (0, 1)).all():
        _refuse(column, found)
    return pd.arrays.BooleanArray(values == 1, np.isnan(values))


def _as_labels(series: pd.Series, found: ColumnType, column: Column) -> Any:
    """Return text or a categorical, in which labels that are no level follow the levels."""
    vector = as_vector(series if found in _LABELLED else series.astype("category"))
    positions = [level_of(label, column.levels) for label in vector.levels]
    if found in (*_NUMBERS, "logical") and positions and column.type != "text":
        truths = {"TRUE", "FALSE"}.issuperset(column.levels)
        if not truths and np.isnan(_numerals(column.levels)).all():
            _refuse(column, found)
    labels, codes = list(column.levels), [-1]
    for label, position in zip(vector.levels, positions, strict=True):
        codes.append(len(labels) if position is None else position)
        if position is None:
            labels.append(label)
    # A column of None alone has no levels, and no codes either.
    rows = np.array(codes, np.int32)[vector.values if vector.coded else np.zeros(len(series), int)]
    if column.type == "text":
        return pd.array(np.array([*labels, None], object)[rows], pd.StringDtype())
    return pd.Categorical.from_codes(rows, labels, column.type == "ordered", validate=False)


def _parsed_times(series: pd.Series, found: ColumnType, column: Column) -> pd.Series:
    """Read ISO dates and times, durations as pandas writes them, or plain numbers."""
    vector = as_vector(series)
    texts = [level.strip() for level in vector.levels]
    present = np.array([text not in ("", "NA", "NaT") for text in texts], bool)
    numbers = _numerals(texts)
    if not np.isnan(numbers[present]).any():
        return pd.Series(np.append(np.nan, numbers)[vector.values], series.index)
    parsed: list[Any] = [pd.NaT]
    for text, filled in zip(texts, present, strict=True):
        try:
            parsed.append(_parsed_time(text, column) if filled else pd.NaT)
        except DataError:
            raise
        except (ValueError, OverflowError):
            _refuse(column, found, text)
    return pd.Series(pd.Index(parsed).take(vector.values), series.index)


def _parsed_moments(series: pd.Series, column: Column) -> pd.Series:
    """Read text as what it spells, when the model does not say."""
    with suppress(DataError):
        return _parsed_times(series, "text", replace(column, type="duration"))
    if series.dropna().str.strip().str.len().max() > len("2024-12-31"):
        return _parsed_times(series, "text", replace(column, type="datetime"))
    days = _parsed_times(series, "text", replace(column, type="date"))
    return pd.Series(_as_moments(days, "datetime", replace(column, unit="days")), series.index)


def _parsed_time(text: str, column: Column) -> Any:
    if column.type in ("time", "duration"):
        if ":" not in text and not text[-1].isalpha():
            raise ValueError("pandas would take a bare number for nanoseconds")
        return pd.Timedelta(text)
    datetime.datetime.fromisoformat(text)  # pandas alone would guess at 01/02/2024.
    moment = pd.Timestamp(text)
    if column.type == "date":
        return moment.tz_localize(None)
    if moment.tzinfo is None:
        moment = _localized(pd.Series([moment]), column).iloc[0]
    return moment.tz_convert("UTC")


def _localized(times: pd.Series, column: Column) -> pd.Series:
    """Read clock times in the zone that the column had."""
    local = times.dt.tz_localize(column.zone or "UTC", ambiguous="NaT", nonexistent="NaT")
    if len(lost := times[local.isna().to_numpy() & times.notna().to_numpy()]):
        raise DataError(
            f"{column.name!r} has the time {lost.iloc[0]}, which the clocks of {column.zone} skip "
            "or repeat; give the times with their offset from UTC"
        )
    return local


def _as_moments(series: pd.Series, found: ColumnType, column: Column) -> Any:
    if found == "date" and column.unit in ("days", None):
        return series
    if found == "date":
        days = as_vector(series).values
        series = pd.Series(pd.to_datetime(days * SECONDS["days"], unit="s"), series.index)
    elif column.unit is None:
        _ask(column, found)
    times = pa.array(series, from_pandas=True).to_pandas()
    if column.unit == "days":
        days = times.dt.tz_localize(None).to_numpy().astype("M8[D]")
        return pd.array(pa.array(days, pa.date32(), mask=np.isnat(days)), _DATES)
    if column.unit != "secs":
        _refuse(column, found)
    local = _localized(times, column) if times.dt.tz is None else times
    return local.dt.tz_convert(column.zone or "UTC").array
