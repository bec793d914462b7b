"""The search for splits that mimic the primary one, for rows that lack its variable."""

from typing import Any

from parity.engine.jit import codes_at, floats_at, inner, unweighted, weight
from parity.engine.layout import LEFT, RIGHT, STAY, Floats, Lanes, Records, Rows, Search, Sums
from parity.engine.levels import clear_levels
from parity.engine.ranking import enlist
from parity.engine.search import midpoint

_LEAST_ADJ = 1e-10
_CHUNK = 32


@inner
def _mimic_sorted(
    w: Floats | None, rows: Rows, x: Any, side: Any, mend: bool, found: Any
) -> tuple[float, float, float]:
    """Return the best cut's agreement (0 for none), and the weights sent left and right."""
    n = len(rows)
    upper_left = upper_right = 0.0
    counting = lefts = 0
    for i in range(n - 1, -1, -1):
        row = rows[i]
        left, right, wt = side[row] & LEFT, (side[row] & RIGHT) >> 1, weight(w, row)
        counting += (left + right) * (wt > 0)
        if unweighted(w):
            lefts += left
        else:
            upper_left += wt * left
            upper_right += wt * right
    if unweighted(w):
        upper_left, upper_right = float(lefts), float(counting - lefts)
    total_left, total_right = upper_left, upper_right

    best, where = max(upper_left, upper_right), -1
    lower_left = lower_right = 0.0
    below = 0
    for start in range(0, n - 1, _CHUNK):
        chunk = rows[start : min(start + _CHUNK, n - 1)]
        if unweighted(w):
            # Counts are exact in any order, so a chunk that cannot win is passed in one step.
            lefts = rights = 0
            for row in chunk:
                lefts += side[row] & LEFT
                rights += (side[row] & RIGHT) >> 1
            if max(upper_left + lower_right + rights, lower_left + upper_right + lefts) <= best:
                lower_left, upper_left = lower_left + lefts, upper_left - lefts
                lower_right, upper_right = lower_right + rights, upper_right - rights
                below += lefts + rights
                continue
        for i in range(len(chunk)):
            row = chunk[i]
            left, right, wt = side[row] & LEFT, (side[row] & RIGHT) >> 1, weight(w, row)
            below += (left + right) * (wt > 0)
            lower_left, upper_left = lower_left + wt * left, upper_left - wt * left
            lower_right, upper_right = lower_right + wt * right, upper_right - wt * right
            crossed, straight = upper_left + lower_right, lower_left + upper_right
            better = crossed > best or straight > best
            if better and 2 <= below <= counting - 2 and x[row] != x[rows[start + i + 1]]:
                where = start + i
                best, found.lower = (crossed, RIGHT) if crossed > best else (straight, LEFT)
    if where < 0:
        return 0.0, total_left, total_right
    found.cut = midpoint(x[rows[where]], x[rows[where + 1]], mend)
    return best, total_left, total_right


@inner
def _mimic_levels(
    w: Floats | None, rows: Rows, codes: Any, levels: int, side: Any, sums: Sums, out: Any
) -> tuple[float, float, float]:
    """Return the levels' agreement (0 for none), and the weights sent left and right."""
    # Per level: the weight sent left and right, and in `counts` and `order` the rows likewise.
    table, lefts, rights = sums.levels, sums.counts, sums.order
    clear_levels(sums, levels)
    for level in range(levels):
        rights[level] = 0
    for row in rows:
        level, wt = codes[row] - 1, weight(w, row)
        if level >= 0 and wt > 0:
            left, right = side[row] & LEFT, (side[row] & RIGHT) >> 1
            lefts[level] += left
            rights[level] += right
            if not unweighted(w):
                table[level, 0] += wt * left
                table[level, 1] += wt * right

    total_left = total_right = agreement = 0.0
    for level in range(levels):
        if unweighted(w):
            table[level, 0], table[level, 1] = lefts[level], rights[level]
        total_left += table[level, 0]
        total_right += table[level, 1]
    agreeing = disagreeing = 0
    for level in range(levels):
        left_weight, right_weight = table[level, 0], table[level, 1]
        goes_left = left_weight > right_weight
        if left_weight == right_weight:
            goes_left = total_left > total_right
        out[level] = STAY if lefts[level] + rights[level] == 0 else LEFT if goes_left else RIGHT
        agreement += left_weight if goes_left else right_weight
        agreeing += lefts[level] if goes_left else rights[level]
        disagreeing += rights[level] if goes_left else lefts[level]
    # R asks for two disagreeing rows as well, and so rejects the very best factor surrogates.
    return agreement if min(agreeing, disagreeing) >= 2 else 0.0, total_left, total_right


@inner
def find_surrogates(
    w: Floats | None,
    columns: Records,
    rules: Any,
    at: int,
    primary: int,
    sent_left: float,
    sent_right: float,
    lanes: Lanes,
    search: Search,
    sums: Sums,
) -> int:
    """Leave the best surrogates in `search.ranking`; return their number."""
    length = 0
    for j in range(len(columns)):
        if j == primary:
            continue
        column, found = columns[j], search.found[j]
        rows = lanes.rows[
            column.lane, lanes.spans[at, column.lane, 0] : lanes.spans[at, column.lane, 1]
        ]
        if column.levels > 0:
            out = search.sides[column.first_level :]
            codes = codes_at(column.address)
            agreement, left, right = _mimic_levels(
                w, rows, codes, column.levels, lanes.side, sums, out
            )
        else:
            x = floats_at(column.address)
            agreement, left, right = _mimic_sorted(w, rows, x, lanes.side, rules.mend_cuts, found)
        if agreement > 0:
            if rules.surrogatestyle == 0:
                left, right = sent_left, sent_right
            base = max(left, right) / (left + right)
            found.merit, found.count = agreement / (left + right), 0
            found.adj = (found.merit - base) / (1 - base)
            if not found.adj <= _LEAST_ADJ:
                length = enlist(search, length, rules.maxsurrogate, j)
    return length
