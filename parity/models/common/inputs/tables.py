"""Any table as a pandas DataFrame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from parity.base.errors import DataError
from parity.rlang.reading.expected import SECONDS
from parity.rlang.values.columns import as_vector


def as_table(data: Any) -> pd.DataFrame:
    """Return a pandas, polars or Arrow table, a dict, a list of records or one row as a DataFrame.

    It is ready to fit on; see `in_units`.

    Examples
    --------
    >>> as_table({"x": 1, "g": "a"}).equals(as_table([{"x": 1, "g": "a"}]))
    True
    """
    return in_units(as_data_frame(data))


def as_data_frame(data: Any) -> pd.DataFrame:
    """Return any table as a DataFrame, and leave its durations as they are."""
    if isinstance(data, pd.DataFrame):
        return data
    try:
        if isinstance(data, pd.Series):
            label = 0 if data.name is None else data.name
            return pd.DataFrame([data.tolist()], [label], data.index)
        if isinstance(data, Mapping):
            one_row = not any(map(pd.api.types.is_list_like, data.values()))
            return pd.DataFrame([dict(data)] if one_row else dict(data))
        if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
            return pd.DataFrame([dict(row) for row in data])
        if hasattr(data, "__arrow_c_stream__"):
            table = pa.table(data)
            return table.cast(pa.schema(map(_signed, table.schema))).to_pandas(
                types_mapper=_kept_in_arrow
            )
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


def _signed(field: pa.Field) -> pa.Field:
    """polars numbers its categories without a sign, which older pyarrow cannot convert."""
    if not pa.types.is_dictionary(field.type):
        return field
    return field.with_type(pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered))


def _kept_in_arrow(type: pa.DataType) -> pd.ArrowDtype | None:
    """numpy has no dates, and no missing value among truth values or whole numbers."""
    kept = pa.types.is_date(type) or pa.types.is_boolean(type) or pa.types.is_integer(type)
    return pd.ArrowDtype(type) if kept else None
