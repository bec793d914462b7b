"""`expect_plain`: the one assumption under which a port's pandas gives R's results."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.text.collate import r_sorted

_ADVICE = (
    "On such a table pandas and R give different results. Port the lab again with this file, "
    "or with --any-data"
)


class NotPlainError(DataError):
    """A table is not as the port assumed."""


def expect_plain(
    table: pd.DataFrame, *columns: str, rows: int | None = None, min_rows: int = 1
) -> None:
    """Stop unless pandas will treat these columns as R does.

    `parity port` writes this line where the pandas below it relies on that.

    Parameters
    ----------
    columns
        Each must have no missing or infinite value, and no labels that R sorts in another order
        than Python does, such as "apple" and "Banana".
    rows, min_rows
        The number of rows, exactly or at least, for a lab that has row numbers in its code.

    Raises
    ------
    DataError
        With the column and the cause.

    Examples
    --------
    >>> import parity
    >>> expect_plain(parity.load_dataset("titanic_train"), "Sex", "Fare")
    """
    if len(table) < min_rows or rows not in (None, len(table)):
        wanted = f"at least {min_rows:,}" if rows is None else f"{rows:,}"
        raise NotPlainError(
            f"the table has {len(table):,} rows, and the lab needs {wanted}. {_ADVICE}"
        )
    for name in columns:
        if name not in table.columns:
            raise NotPlainError(f"the table has no column {name!r}")
        if fault := fault_of(table[name]):
            raise NotPlainError(f"the column {name!r} has {fault}. {_ADVICE}")


def fault_of(column: pd.Series) -> str:
    """Say what keeps a column from being plain; nothing if it is."""
    gaps = column.isna().to_numpy()
    if column.dtype.kind == "f":
        gaps = ~np.isfinite(column.to_numpy(float, na_value=np.nan))
    if gaps.any():
        return f"a missing or infinite value, in row {gaps.argmax() + 1:,}"
    if pd.api.types.infer_dtype(column) == "string" and (pair := unlike_order(column.unique())):
        return f"{pair[0]!r} and {pair[1]!r}, which R sorts in that order and Python in the other"
    return ""


def unlike_order(labels: Iterable[str]) -> tuple[str, str] | None:
    """Return two labels that R and Python sort differently, if there are any."""
    return next((pair for pair in pairwise(r_sorted(labels)) if pair[0] > pair[1]), None)
