"""Any table as a pandas DataFrame."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like

from parity.base.errors import DataError
from parity.rlang.formula.evaluate import column_names
from parity.rlang.reading.arrow_tables import UNNAMED_INDEX, arrow_column, arrow_frame
from parity.rlang.reading.expected import SECONDS
from parity.rlang.text.names import ColumnNames
from parity.rlang.values.columns import as_vector


def as_table(data: Any) -> pd.DataFrame:
    """Return a pandas, polars or Arrow table, a dict, a list of records or one row as a DataFrame.

    It is ready to fit on; see `in_units`.

    Examples
    --------
    >>> as_table({"x": 1, "g": "a"}).equals(as_table([{"x": 1, "g": "a"}]))
    True
    """
    table = as_data_frame(data)
    stray = [*filter(UNNAMED_INDEX.fullmatch, column_names(table).own)]
    return in_units(table.drop(columns=stray) if stray else table)


def as_series(values: Any, name: str | None = None) -> pd.Series:
    """Return a flat sequence as a Series. One of polars or Arrow keeps its levels."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return arrow_column(values).rename(name)
    if not hasattr(values, "to_arrow"):
        return pd.Series(values, name=name)
    column = None
    # polars has types that Arrow lacks, and its older releases crash on being asked for an Object.
    with suppress(pa.ArrowException):
        column = None if str(values.dtype) == "Object" else pa.table(values.to_frame())
    if column is None:
        return pd.Series(values.to_list(), dtype=object, name=name or values.name)
    return arrow_column(column[0], column.field(0).metadata).rename(name or values.name or None)


def as_data_frame(data: Any, used: Iterable[str] = ()) -> pd.DataFrame:
    """Return any table as a DataFrame, and leave its durations as they are.

    Of a dict, the `used` columns alone tell whether it is one row.
    """
    if isinstance(data, pd.DataFrame):
        return data
    try:
        if isinstance(data, pd.Series):
            label = 0 if data.name is None else data.name
            return pd.DataFrame([data.tolist()], [label], data.index)
        if hasattr(data, "get_columns"):
            data = data.to_dict()  # One column that Arrow cannot take would stop them all.
        if isinstance(data, Mapping):
            names = ColumnNames(data)
            keys = [names.labels[at] for name in used for at in names.find(name)] or data
            if not any(is_list_like(data[key]) for key in keys):
                return pd.DataFrame([dict(data)])
            return pd.DataFrame({key: _converted(values) for key, values in data.items()})
        if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
            return pd.DataFrame([dict(row) for row in data])
        if hasattr(data, "__arrow_c_stream__"):
            return arrow_frame(pa.table(data))
    except (ValueError, TypeError, pa.ArrowException) as error:
        raise DataError(f"this {type(data).__name__} is not a table: {error}") from None
    if hasattr(data, "map_partitions"):
        advice = "score it with data.map_partitions(fit.predict), or call .compute() first"
    elif hasattr(data, "collect"):
        advice = "call .collect() first"
    else:
        advice = "parity.read_table reads one from a file"
    raise DataError(
        "the data must be a table with named columns (pandas, polars, Arrow, a dict or a list of "
        f"dicts), not {type(data).__name__}; {advice}"
    )


def in_units(data: pd.DataFrame) -> pd.DataFrame:
    """Return a table with each duration from R as R counts it: a number of its own unit.

    ``attrs["counted"]`` then has those columns' units.
    """
    counted = data
    for name, unit in data.attrs.get("units", {}).items():
        if unit != "secs" and name in data.columns and data[name].dtype.kind == "m":
            counted = counted.copy(deep=False)
            counted[name] = as_vector(data[name]).values / SECONDS[unit]
            counted.attrs["counted"] = counted.attrs.get("counted", {}) | {name: unit}
    return counted


def snapshot(data: pd.DataFrame) -> pd.DataFrame:
    """Return a table that no later change to this one reaches. pandas 3 copies only on a change."""
    return data.copy(deep=pd.__version__.startswith("2."))


def _converted(values: Any) -> Any:
    foreign = hasattr(values, "to_arrow") or isinstance(values, pa.Array | pa.ChunkedArray)
    return as_series(values).array if foreign else values
