"""R's ``stack``."""

import pandas as pd

from parity.rlang.runtime.base.factors import factor
from parity.rlang.values.frames import frame_of
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, joined, strings


def stack(x: RValue) -> pd.DataFrame:
    """utils' `stack`: the vectors of a list or a table as one column, with their names as
    a factor.
    """
    given = lift(x)
    pairs = zip(given.names or [], map(lift, given.items()), strict=True)
    parts = [(name, part) for name, part in pairs if part.type not in ("factor", "date")]
    names = strings(name for name, part in parts for _ in range(len(part)))
    levels = list(dict.fromkeys(name for name, _ in parts))
    values = joined([part for _, part in parts])
    return frame_of([("values", values), ("ind", lift(factor(names, strings(levels))))])
