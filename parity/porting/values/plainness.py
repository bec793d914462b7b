"""`expect_plain`: the one assumption under which a port's pandas gives R's results."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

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
    table: pd.DataFrame | pd.Series | np.ndarray | pd.Categorical,
    *columns: str,
    numbers: Iterable[str] = (),
    not_empty: Iterable[str] = (),
    rows: int | None = None,
    min_rows: int = 1,
    gaps: bool = False,
) -> None:
    """Stop unless pandas will treat these columns, or this vector, as R does.

    `parity port` writes this line where the pandas below it relies on that.

    Parameters
    ----------
    columns
        Each must have no missing or infinite value, and no labels that R sorts in another order
        than Python does, such as "apple" and "Banana". The same holds for a vector.
    numbers
        Columns that must not be text, as one cell such as "?" makes them.
    not_empty
        Columns that must have some text in every row.
    rows, min_rows
        The number of rows, exactly or at least, for a lab that has row numbers in its code.
    gaps
        Check only a vector's length.

    Raises
    ------
    DataError
        With the column and the cause.

    Examples
    --------
    >>> import parity
    >>> expect_plain(parity.load_dataset("titanic_train"), "Sex", "Fare")
    """
    is_table = isinstance(table, pd.DataFrame)
    what, unit = ("table", "rows") if is_table else ("vector", "elements")
    data: Any = table
    if not is_table and (np.ndim(data) != 1 or isinstance(data, list | dict)):
        raise NotPlainError(f"the lab needs a vector here, and has {data!r:.40}. {_ADVICE}")
    if len(data) < min_rows or rows not in (None, len(data)):
        wanted = f"at least {min_rows:,}" if rows is None else f"{rows:,}"
        raise NotPlainError(
            f"the {what} has {len(data):,} {unit}, and the lab needs {wanted}. {_ADVICE}"
        )
    if not is_table and not gaps and (fault := fault_of(pd.Series(data))):
        raise NotPlainError(f"the vector has {fault}. {_ADVICE}")
    for names, check in ((numbers, _text_in), (not_empty, empty_in), (columns, fault_of)):
        for name in names:
            if name not in getattr(data, "columns", ()):
                raise NotPlainError(f"the {what} has no column {name!r}")
            if fault := check(data[name]):
                raise NotPlainError(f"the column {name!r} has {fault}. {_ADVICE}")


def _text_in(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        return ""
    words = column[pd.to_numeric(column.astype(object), errors="coerce").isna()].dropna()
    return "text in the place of numbers" + "".join(f", such as {word!r}" for word in words[:1])


def empty_in(column: pd.Series) -> str:
    empty = (column.astype(object).fillna("") == "").to_numpy()
    return f"no text in row {empty.argmax() + 1:,}" if empty.any() else ""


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
