"""Arrow's tables, from memory or from Parquet, as pandas holds them."""

import re
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from parity.rlang.reading.type_convert import spread
from parity.rlang.text.collate import r_sorted

#: What Arrow calls pandas' index. polars and DuckDB keep the name, and forget what it was.
UNNAMED_INDEX = re.compile("__index_level_[0-9]+__")
_CONVERTED = (
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view),
    *(pa.types.is_floating, pa.types.is_timestamp, pa.types.is_duration, pa.types.is_null),
)


def index_names(schema: Any) -> list[str]:
    """Return the names of the columns that were pandas' index."""
    stated = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name in stated or UNNAMED_INDEX.fullmatch(name)]


def arrow_frame(table: Any) -> pd.DataFrame:
    """Return an Arrow table as a DataFrame, with the index that pandas stored in it."""
    columns = map(arrow_column, table.columns, (field.metadata for field in table.schema))
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(table)), copy=False)
    frame.columns = pd.Index(table.column_names)
    if names := index_names(table.schema):
        frame = frame.set_index(names)
        frame.index.names = [None if UNNAMED_INDEX.fullmatch(name) else name for name in names]
    return frame


def arrow_column(cells: Any, notes: Any = None) -> pd.Series:
    """Convert a column, whose field has these `notes`.

    One that NumPy has no type for stays in Arrow, so none can fail. A polars Categorical comes with
    its levels in the order in which the process met them, and gets them in R's order.
    """
    cells, type = pa.chunked_array(cells), cells.type
    if pa.types.is_integer(type) or pa.types.is_boolean(type):
        return spread(cells.drop_null().to_numpy(), cells.is_valid().to_numpy())
    with suppress(pa.ArrowException, ValueError, LookupError):
        if pa.types.is_dictionary(type):
            # Older pyarrow cannot convert codes without a sign.
            coded = cells.cast(pa.dictionary(pa.int32(), type.value_type, type.ordered)).to_pandas()
            from_polars = "_PL_CATEGORICAL" in str(notes) or type.index_type == pa.uint32()
            if from_polars and not type.ordered and "ENUM" not in str(notes):
                return coded.cat.set_categories(r_sorted(coded.dropna().unique()))
            return coded
        if any(test(type) for test in _CONVERTED):
            return cells.to_pandas()
    return pd.Series(pd.arrays.ArrowExtensionArray(cells))
