"""dplyr's own summaries of a column."""

import numpy as np

from parity.rlang.runtime.dplyr.groups import as_cells
from parity.rlang.values.frames import columns_of
from parity.rlang.values.lifting import is_frame
from parity.rlang.values.ordering import identities
from parity.rlang.values.vectors import RValue


def n_distinct(*parts: RValue, skipna: bool = False) -> np.int64:
    """dplyr's `n_distinct`, and data.table's `uniqueN`: the number of distinct values, or rows.

    `skipna` is ``na.rm``.
    """
    columns = [x for p in parts for _, x in (columns_of(p) if is_frame(p) else [("", as_cells(p))])]
    numbers = identities(columns)
    if skipna:
        numbers = numbers[~np.any([x.missing for x in columns], axis=0)]
    return np.int64(len(np.unique(numbers)))
