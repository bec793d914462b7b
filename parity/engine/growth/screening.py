"""Cheap bounds that rule out most columns and cuts before the exact search.

A group's loss never falls when rows join it. So a cut inside a block of sorted rows gains at most
what is gained by a cut that separates the rows before the block from those after it, and fits the
block's own rows perfectly. That needs only each block's sums, added in any order. A margin covers
every rounding, here and in the exact search, so nothing that R would choose is ever ruled out.
"""

import math
from typing import Any

from parity.engine.criteria.criterion import Criterion, blur, merit, rounding_margin, tally
from parity.engine.criteria.cuts import differ
from parity.engine.records import Floats, Rows

_SMALLEST_BLOCK = 16


def worth_bounding(column: Any, n: int) -> bool:
    """Tell whether bounds pay. On few rows they are loose, and few cuts are quickly tried."""
    return n >= 2000 or (n >= 192 and column.distinct >= n)


def block_size(n: int) -> int:
    """Balance the cost of a bound per block against the exact search of the blocks that remain."""
    return max(_SMALLEST_BLOCK, int(0.75 * math.sqrt(n)))


def most_blocks(n: int) -> int:
    """Bound the number of blocks for any number of rows up to `n`."""
    return int(1.5 * math.sqrt(n)) + 2


def bound_gains(
    crit: Criterion,
    rows: Rows,
    ties: bool,
    frame: Any,
    minbucket: int,
    groups: Floats,
    ceilings: Floats,
) -> tuple[float, float]:
    """Write each block's ceiling. Return the highest, and a gain that some cut probably reaches."""
    n, width = len(rows), groups.shape[1]
    size = block_size(n)
    blocks = (n + size - 1) // size
    total, centre = groups[blocks], frame.value
    moved = blur(crit, frame.weight, frame.risk)

    tally(crit, rows[:minbucket], centre, False, total)
    edge = total[0]
    tally(crit, rows[n - minbucket :], centre, False, total)
    edge = min(edge, total[0])

    for k in range(width):
        total[k] = 0.0
    for block in range(blocks):
        ceilings[block] = merit(crit, total) if block > 0 else 0.0
        tally(crit, rows[block * size : block * size + size], centre, moved > 0, groups[block])
        for k in range(width):
            total[k] += groups[block, k]
    whole, total_mass = merit(crit, total), total[0]
    margin = math.inf
    if edge > 1e-100 and total[0] < 1e100:
        margin = rounding_margin(crit, total, centre, n * 2.0**-49, edge)

    for k in range(width):
        total[k] = 0.0
    # The root of a gain is the length of a projection of the responses, so it moves no further
    # than they do.
    slack = moved * math.sqrt(total_mass)
    highest = guess = after = 0.0
    for block in range(blocks - 1, -1, -1):
        before = ceilings[block]
        ceiling = before + groups[block, width - 1] + after - whole + margin
        if slack > 0:
            ceiling = (math.sqrt(abs(ceiling)) + slack) ** 2 + margin
        ceilings[block] = ceiling if ceiling < math.inf else math.inf  # NaN rules out nothing.
        highest = max(highest, ceilings[block])
        for k in range(width):
            total[k] += groups[block, k]
        after = merit(crit, total)
        if minbucket <= block * size <= n - minbucket:
            guess = max(guess, before + after - whole - margin)
    if slack > 0:
        guess = max(math.sqrt(guess) - slack, 0.0) ** 2
    # A boundary inside a run of equal values is no cut, but one end of the run is about as good.
    return highest, guess * 0.95 if ties else guess


def rule_out_runs(column: Any, rows: Rows, ceilings: Floats, floor: float) -> None:
    """Lower the ceiling of each block that reaches `floor` but lies within a run of one value."""
    n, size = len(rows), block_size(len(rows))
    for start in range(0, n, size):
        after = rows[min(start + size, n - 1)]
        if ceilings[start // size] >= floor and not differ(column, rows[start], after):
            ceilings[start // size] = -math.inf
