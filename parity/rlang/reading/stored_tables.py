"""Tables from files that store their types: Parquet, and R's .rds and .RData."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from parity.base.errors import DataError, ModelFileError
from parity.rlang.reading.type_convert import spread
from parity.rlang.serial.r_bytes import from_bytes
from parity.rlang.values.from_r import from_r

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
    for name, column in frame.items():
        if column.type not in ("logical", "integer", "double", "character"):
            advice = "In R, make plain columns of it or drop it"
            raise DataError(f"column {name!r} is of the type {column.type}. {advice}")
    try:
        return from_r(frame)
    except DataError:
        raise
    except (ValueError, TypeError, OverflowError, LookupError, pa.ArrowException) as error:
        raise DataError(f"its data frame cannot be read ({error})") from None
