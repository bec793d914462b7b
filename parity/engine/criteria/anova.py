"""Method anova: squared error about the mean. `criterion` says what each function must do."""

import math
from typing import Any, NamedTuple

from parity.engine.criteria.cuts import differ
from parity.engine.criteria.level_order import clear_levels, direct_levels, level_of, order_levels
from parity.engine.jit import inner, unweighted, weight
from parity.engine.prefetch import ask_ahead, fetch_ahead
from parity.engine.records import LEFT, RIGHT, Floats, Rows, Sums


class Anova(NamedTuple):
    y: Floats
    w: Floats | None


# The running sums: weight, weighted deviation, weighted squared deviation.
MASS, SUM, SQUARES = 0, 1, 2


@inner
def _mean(crit: Anova, rows: Rows) -> tuple[float, float]:
    total = mass = 0.0
    for i in range(len(rows)):
        row = fetch_ahead(crit.y, rows, i)
        w = weight(crit.w, row)
        total += crit.y[row] * w
        mass += w
    mass = len(rows) if unweighted(crit.w) else mass
    return total / mass, mass


def summarise(crit: Anova, rows: Rows, detail: Floats) -> tuple[float, float, float]:
    mean, mass = _mean(crit, rows)
    risk = 0.0
    for row in rows:
        deviation = crit.y[row] - mean
        risk += deviation * deviation * weight(crit.w, row)
    return mass, risk, mean


def improvement(crit: Anova, gain: float, risk: float) -> float:
    return gain / risk


def tally(crit: Anova, rows: Rows, centre: float, out: Floats) -> None:
    mass = total = squares = 0.0
    for i in range(len(rows)):
        row = fetch_ahead(crit.y, rows, i)
        w = weight(crit.w, row)
        deviation = crit.y[row] - centre
        mass += w
        total += deviation * w
        squares += deviation * deviation * w
    out[MASS] = len(rows) if unweighted(crit.w) else mass
    out[SUM], out[SQUARES] = total, squares


def merit(crit: Anova, sums: Floats) -> float:
    return sums[SUM] * sums[SUM] / sums[MASS]


def rounding_margin(crit: Anova, sums: Floats, centre: float, error: float, edge: float) -> float:
    mass, squares = sums[MASS], sums[SQUARES]
    drift = error if unweighted(crit.w) else error * mass / edge
    if not (drift < 0.25 and 1e-100 < squares < 1e100):
        return math.inf
    # The root of a score is off by the error of a group's sum over the root of its weight.
    shift = error * mass * (abs(centre) + 2 * math.sqrt(squares / mass)) * math.sqrt(2 / edge)
    return (2 * math.sqrt(squares) + shift) * shift * 2 + drift * squares


def scan_sorted(
    crit: Anova,
    rows: Rows,
    column: Any,
    first: int,
    stop: int,
    ceilings: Floats,
    size: int,
    floor: float,
    sums: Sums,
) -> tuple[float, int, int]:
    mean, mass_b = _mean(crit, rows)
    tame = 1e-50 < mass_b < 1e50
    mass_a = sum_a = best = 0.0
    where, side = 0, LEFT
    limit = floor * (1 - 1e-12) if tame and 1e-100 < floor < 1e100 else 0.0
    for start in range(0, stop, size):
        hopeful = ceilings[start // size] >= max(best, floor)
        for i in range(start, min(start + size, stop)):
            row = fetch_ahead(crit.y, rows, i)
            w = weight(crit.w, row)
            sum_a += (crit.y[row] - mean) * w
            mass_a += w
            mass_b -= w
            # B's sum is exactly -sum_a. Most candidates fail here, without a division.
            square = sum_a * sum_a
            if not hopeful or square * (mass_a + mass_b) < limit * mass_a * mass_b:
                continue
            if i >= first and (i + 1 == len(rows) or differ(column, row, rows[i + 1])):
                score = square / mass_a + square / mass_b
                if score > best:  # Strict: on a tie, R keeps the earlier cut.
                    best, where, side = score, i, LEFT if sum_a < 0 else RIGHT
                    if tame and 1e-100 < best < 1e100:
                        limit = max(limit, best * (1 - 1e-12))
    return best, where, side


def scan_levels(
    crit: Anova, rows: Rows, codes: Any, levels: int, minbucket: int, sums: Sums, out: Any
) -> float:
    mean, mass_b = _mean(crit, rows)
    table, counts = sums.levels, sums.counts
    clear_levels(sums, levels)
    for i in range(len(rows)):
        row = fetch_ahead(crit.y, rows, i)
        ask_ahead(codes, rows, i)
        level = level_of(codes, row)
        w = weight(crit.w, row)
        counts[level] += 1
        table[level, SUM] += (crit.y[row] - mean) * w
        if not unweighted(crit.w):
            table[level, MASS] += w
    for level in range(levels):
        if unweighted(crit.w):
            table[level, MASS] = counts[level]
        sums.keys[level] = table[level, SUM] / table[level, MASS]
    present = order_levels(sums, levels)

    mass_a = sum_a = best = 0.0
    n_a, moved, side = 0, 0, LEFT
    for i in range(present):
        level = sums.order[i]
        n_a += counts[level]
        sum_a += table[level, SUM]
        mass_a += table[level, MASS]
        mass_b -= table[level, MASS]
        if n_a >= minbucket and len(rows) - n_a >= minbucket:
            score = sum_a * sum_a / mass_a + sum_a * sum_a / mass_b
            if score > best:
                best, moved = score, i + 1
                side = RIGHT if sum_a / mass_a > -sum_a / mass_b else LEFT
    direct_levels(sums, levels, present, moved, side, out)
    return best


def row_error(crit: Anova, row: int, value: float) -> float:
    deviation = crit.y[row] - value
    return deviation * deviation
