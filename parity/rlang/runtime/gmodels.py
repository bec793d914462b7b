"""gmodels' ``CrossTable``."""

from parity.rlang.runtime.base.printing import Overview, show
from parity.rlang.runtime.base.tables import prop_table, table
from parity.rlang.runtime.stats.tables import add_margins
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported


def cross_table(x: RValue, y: RValue = None, *, dnn: RValue = None) -> RValue:
    """gmodels' `CrossTable`: print counts with their totals, and their shares, in
    pandas' layout.
    """
    if lift(x).dim and (y is not None or dnn is not None):
        raise Unsupported("CrossTable() of a table, with y= or dnn=")
    counts = x if lift(x).dim else table(*([x] if y is None else [x, y]), names=dnn)
    totals = add_margins(counts) if len(lift(counts).dim) == 2 else counts
    return show(Overview(f"{totals}\n\n{prop_table(counts).round(3)}"))
