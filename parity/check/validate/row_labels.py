"""Whether whole numbers that label a table's rows are mere row numbers, or identifiers.

No row has a higher number than the R script's longest table has `rows`. Identifiers become text,
since `assert_same` passes over numbers.
"""

import numpy as np
import pandas as pd

from parity.rlang.values.to_r import is_default, is_row_numbers


def _is_numbered(table: pd.DataFrame) -> bool:
    return is_row_numbers(table.index)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    has_labels = _is_numbered(table) and not is_default(table.index)
    return table.set_axis(table.index.map(str)) if has_labels else table


def as_written(ours: pd.DataFrame, theirs: pd.DataFrame, rows: float) -> list[pd.DataFrame]:
    """In files, row numbers count from the top on one side, or are R's less 1 on ours."""
    tables, most = [ours, theirs], max(rows, len(theirs))
    if all(map(_is_numbered, tables)):
        a, b = (np.sort(table.index.to_numpy()) for table in tables)
        counts = any(np.array_equal(x - x[:1].clip(0, 1), np.arange(len(x))) for x in (a, b))
        small = all(((x >= 0) & (x <= most)).all() for x in (a, b))
        if len(a) != len(b) or (small and (counts or np.array_equal(a + 1, b))):
            return [table.reset_index(drop=True) for table in tables]
    return [*map(_as_text, tables)]


def with_identifiers(ours: pd.DataFrame, theirs: pd.DataFrame, rows: float) -> list[pd.DataFrame]:
    """In variables, labels count only if both sides have some that are too high for row numbers."""
    tables, most = [ours, theirs], max(rows, len(theirs))
    high = all(_is_numbered(table) and (table.index > most).any() for table in tables)
    return [*map(_as_text, tables)] if high and set(ours.index + 1) != set(theirs.index) else tables
