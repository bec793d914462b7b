"""R's ``split``."""

import numpy as np

from parity.rlang.runtime.base.apply import grouping
from parity.rlang.values.frames import take_rows
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import Names, RValue, Unsupported, as_list


def split(x: RValue, f: RValue, drop: bool = False) -> RValue:
    """R's `split`: a list with the elements, or the rows, of each group."""
    if isinstance(f, str) and f.startswith("~"):
        raise Unsupported("split() by a formula")
    cells, sides, _ = grouping(f)
    cells = np.resize(cells, len(x if is_frame(x) else lift(x)))
    names: Names = sides[0]
    for side in sides[1:]:
        names = [f"{first}.{second}" for second in side for first in names]
    groups = [(name, np.flatnonzero(cells == cell)) for cell, name in enumerate(names)]
    groups = [(name, rows) for name, rows in groups if len(rows) or not drop]
    parts = [
        take_rows(x, rows) if is_frame(x) else lift(x).take(rows).python() for _, rows in groups
    ]
    return as_list(parts, [name for name, _ in groups])
