"""R's ``type.convert``: the type and the values of a column of text."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.rlang.text.decimals import NUMBER, matches, read_doubles, trimmed
from parity.rlang.values.columns import MAX_INTEGER

LOGICAL = "T|F|TRUE|FALSE"
# Longer ones may not fit 64 bits.
INTEGER = r"[-+]?0*[0-9]{1,18}"


def type_convert(
    cells: Iterable[str | None], na: Iterable[str] = ("NA",), dec: str = "."
) -> pd.Series:
    """Type a column of text as R's ``read.table`` does, with no check of its own.

    The first type that fits every cell is taken: logical, integer, double, text. Two cases differ
    from R: complex numbers stay text, and "NAN" in capitals is always NaN.

    Parameters
    ----------
    cells
        The column, with None for a cell that is already missing.
    na
        The cells that are missing. A blank cell is missing too, except in a text column.
    dec
        The decimal mark.

    Returns
    -------
    Series
        Of dtype bool, int64, float64 or str; boolean or Int64 if any of those is missing.

    Examples
    --------
    >>> type_convert(["1", "", "NA"]).tolist()
    [1, <NA>, <NA>]
    >>> type_convert(["1", "", "NA", "?"]).dropna().tolist()
    ['1', '', '?']
    """
    column = without(pa.array(list(cells), pa.large_string(), from_pandas=True), na)
    present = matches(trimmed(column), "(?s).+")
    given = column.filter(present)
    if matches(given, LOGICAL).all():
        return spread(logicals(given), present)
    numerals = with_point(trimmed(given), dec)
    if not matches(numerals, NUMBER).all():
        return column.to_pandas()
    if matches(given, r"[\s\v]*" + INTEGER).all():
        whole = integers(numerals)
        if (np.abs(whole) <= MAX_INTEGER).all():
            return spread(whole, present)
    return spread(read_doubles(numerals), present)


def without(cells: Any, markers: Iterable[str]) -> Any:
    """Return Arrow text with the cells that equal a marker made missing."""
    # Not by if_else, which garbles sliced text in pyarrow 18.
    return cells.take(pa.array(np.arange(len(cells)), mask=is_among(cells, markers)))


def is_among(cells: Any, texts: Iterable[str]) -> NDArray[np.bool_]:
    return pc.is_in(cells, pa.array(list(texts), cells.type)).to_numpy(zero_copy_only=False)


def all_match(cells: Any, pattern: str) -> bool:
    """The first cell usually settles it, which spares a pass over the column."""
    return bool(matches(cells[:1], pattern).all() and matches(cells, pattern).all())


def is_filled(cells: Any) -> NDArray[np.bool_]:
    """Return which cells are neither missing nor blank."""
    blank = pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))
    return ~blank.fill_null(True).to_numpy(zero_copy_only=False)


def with_point(cells: Any, dec: str) -> Any:
    """Rewrite the decimal mark as a point. A cell that had a point is then no number."""
    if dec == ".":
        return cells
    return pc.replace_substring(pc.replace_substring(cells, ".", "?"), dec, ".")


def logicals(cells: Any) -> NDArray[np.bool_]:
    return pc.starts_with(cells, "T").to_numpy(zero_copy_only=False)


def integers(cells: Any) -> NDArray[np.int64]:
    return pc.ascii_ltrim(cells, "+").cast(pa.int64()).to_numpy()


def spread(values: NDArray[Any], present: NDArray[np.bool_]) -> pd.Series:
    """Return a column with the values in the rows that are present, and missing elsewhere."""
    full = np.full(len(present), np.nan if values.dtype.kind == "f" else 0, values.dtype)
    full[present] = values
    if present.all() or values.dtype.kind == "f":
        return pd.Series(full, copy=False)
    masked = pd.arrays.BooleanArray if values.dtype.kind == "b" else pd.arrays.IntegerArray
    return pd.Series(masked(full, ~present))
