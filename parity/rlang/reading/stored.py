"""Tables from files that store their types: Parquet, and R's .rds and .RData."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.base.errors import DataError, ModelFileError
from parity.rlang.conversion import spread
from parity.rlang.robject import RObject

#: The most that an R file may decompress to.
MAX_R_BYTES = 2**32


def parquet_table(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        try:
            stored = pq.read_table(file)
            table = stored.to_pandas()
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise DataError(f"it is not a readable Parquet file ({error})") from None
    # Integers and logicals stay so where some are missing, as they do in text files.
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        whole = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
        if whole and column.null_count and list(table.columns).count(name) == 1:
            present = column.is_valid().to_numpy(zero_copy_only=False)
            table[name] = spread(column.drop_null().to_numpy(zero_copy_only=False), present).array
    return table


def r_table(path: Path) -> pd.DataFrame:
    from parity.rlang.serial import from_bytes  # It loads rdata and xarray, which are slow.

    try:
        value = from_bytes(path.read_bytes(), MAX_R_BYTES)
    except ModelFileError as error:
        raise DataError(str(error)) from None
    objects = value.items() if value.type == "pairlist" else [(None, value)]
    frames = {name: held for name, held in objects if "data.frame" in held.classes}
    if len(frames) != 1:
        found = f"the data frames {', '.join(map(str, frames))}" if frames else "no data frame"
        raise DataError(f"it holds {found}. In R, write one with saveRDS(table, file)")
    (frame,) = frames.values()
    try:
        columns = [_column(str(name), column) for name, column in frame.items()]
        if len(set(map(len, columns))) > 1:
            raise ValueError("its columns differ in length")
        table = pd.DataFrame(dict(enumerate(columns)), copy=False)
        table.columns = pd.Index([name or "" for name, _ in frame.items()], dtype="str")
        return table.set_axis(_row_names(frame.attr("row.names"), len(table)))
    except DataError:
        raise
    except (ValueError, TypeError, OverflowError, LookupError, pa.ArrowException) as error:
        raise DataError(f"its data frame cannot be read ({error})") from None


def _row_names(names: RObject, rows: int) -> pd.Index:
    # R stores 1..n as NA and the count.
    if names.type not in ("character", "integer") or names.is_na().any() or not rows:
        return pd.RangeIndex(rows)
    return pd.Index(names.data, dtype="str" if names.type == "character" else np.int64)


def _column(name: str, column: RObject) -> pd.Series:
    shape: Any = column.attr("dim").data
    flat = shape is None or all(size == 1 for size in shape[1:])
    if not flat or column.type not in ("logical", "integer", "double", "character"):
        raise DataError(
            f"column {name!r} is {'a matrix' if not flat else f'of the type {column.type}'}. "
            "In R, make plain columns of it or drop it"
        )
    if column.type == "character":
        return pd.Series(column.data, dtype="str")
    present = ~column.is_na()
    if "factor" in column.classes:
        return _factor(column)
    if "integer64" in column.classes:
        whole = np.ascontiguousarray(column.data, np.float64).view(np.int64)
        present = whole != np.iinfo(np.int64).min
        return spread(whole[present], present)
    if column.type == "logical":
        return spread(column.data[present] != 0, present)
    numbers = np.where(present, column.data, np.nan)
    if "Date" in column.classes:
        days = pa.array(np.floor(numbers), from_pandas=True).cast(pa.int32()).cast(pa.date32())
        return pd.Series(days, dtype=pd.ArrowDtype(pa.date32()))
    if "POSIXct" in column.classes:
        zone = next(iter(column.attr("tzone").data or []), None) or "UTC"
        ticks = pa.array(np.rint(numbers * 1e6), from_pandas=True).cast(pa.int64())
        return ticks.cast(pa.timestamp("us", zone)).to_pandas()
    if column.type == "integer":
        return spread(column.data[present].astype(np.int64), present)
    return pd.Series(numbers)


def _factor(column: RObject) -> pd.Series:
    """Return a categorical. R's level NA, which pandas cannot have, becomes missing."""
    levels = pd.Index(column.attr("levels").data, dtype="str")
    codes = np.where(column.is_na(), 0, column.data)
    kept = levels.dropna()
    positions = np.append(-1, kept.get_indexer(levels))[codes]
    return pd.Series(pd.Categorical.from_codes(positions, kept, "ordered" in column.classes))
