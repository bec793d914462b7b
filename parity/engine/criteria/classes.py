"""Method class: Gini or information. `criterion` says what each function must do."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.engine.criteria.cuts import differ, next_cut
from parity.engine.criteria.level_order import clear_levels, direct_levels, level_of, order_levels
from parity.engine.prefetch import fetch_ahead
from parity.engine.primitives import floats_at
from parity.engine.records import BOTH, LEFT, RIGHT, STAY, Floats, Rows, Sums
from parity.engine.weights import unweighted, weight


class Classes(NamedTuple):
    #: Class codes from 0.
    y: NDArray[np.uint16]
    w: Floats | None
    #: Per class, its prior over its frequency.
    ratio: Floats
    #: Per class, the same for the prior altered by the loss.
    altered: Floats
    loss: Floats
    information: bool
    #: Unweighted counts are exact in any order, so a few classes can be counted in one register,
    #: with this many bits each. 0 if they cannot.
    bits: int
    #: Every weight and altered prior factor is exactly 1, so a group's mass is its size.
    plain: bool


def classes(
    y: NDArray[np.uint16], w: Floats | None, prior: Floats, loss: Floats, information: bool
) -> Classes:
    """Compute the constants that the fit and all its folds share."""
    mass = len(y) if w is None else np.cumsum(w)[-1]
    frequency = np.bincount(y, w, len(prior)) / mass
    expected = loss * prior[:, None]
    seen = frequency > 0
    ratio, altered = prior.copy(), np.cumsum(expected, axis=1)[:, -1].copy()
    with np.errstate(invalid="ignore"):  # A single class has no loss to share out.
        ratio[seen] /= frequency[seen]
        altered[seen] /= np.cumsum(expected)[-1] * frequency[seen]
    bits = 63 // max(len(prior), 2) if w is None and len(prior) <= 9 else 0
    plain = w is None and bool((altered == 1).all())
    return Classes(y, w, ratio, altered, np.array(loss, order="C"), information, bits, plain)


# The running sums: the weight under the altered priors, then the plain weight of each class.
MASS, COUNTS = 0, 1
# The rows of `Sums.groups`: the two groups, and the rows that move between them in one step.
A, B, MOVED = 0, 1, 2


def _contribution(information: bool, altered_count: float, mass: float) -> float:
    share = altered_count / mass
    if information:
        return mass * (0.0 if share == 0 else -share * math.log(share))
    return mass * (share * (1 - share))


def _impurity(crit: Classes, groups: Floats, mass_a: float, mass_b: float) -> float:
    total = 0.0
    for k in range(len(crit.altered)):
        total += _contribution(crit.information, crit.altered[k] * groups[A, COUNTS + k], mass_a)
        total += _contribution(crit.information, crit.altered[k] * groups[B, COUNTS + k], mass_b)
    return total


def _side_of_a(crit: Classes, groups: Floats, mass_a: float, mass_b: float) -> int:
    mean_a = mean_b = 0.0
    for k in range(len(crit.altered)):
        mean_a += crit.altered[k] * groups[A, COUNTS + k] / mass_a * k
        mean_b += crit.altered[k] * groups[B, COUNTS + k] / mass_b * k
    return LEFT if mean_a < mean_b else RIGHT


def _packing(crit: Classes) -> bool:
    return unweighted(crit.w) and crit.bits > 0


def _one(crit: Classes, row: int) -> int:
    """Return a count of one in the bits of a row's class."""
    return 1 << (crit.bits * crit.y[row])


def _unpacked(crit: Classes, packed: int, k: int) -> int:
    return (packed >> (crit.bits * k)) & ((1 << crit.bits) - 1)


def _seconds(crit: Classes, rows: Rows) -> int:
    """Count the rows of the second of two classes."""
    count = 0
    for i in range(len(rows)):
        count += crit.y[fetch_ahead(crit.y, rows, i)]
    return count


def _count(crit: Classes, rows: Rows, sums: Floats) -> None:
    """Write the weight of each class."""
    for k in range(len(crit.altered)):
        sums[COUNTS + k] = 0.0
    if not _packing(crit):
        for row in rows:
            sums[COUNTS + crit.y[row]] += weight(crit.w, row)
        return
    if len(crit.altered) == 2:
        sums[COUNTS + 1] = seconds = _seconds(crit, rows)
        sums[COUNTS] = len(rows) - seconds
        return
    start, most = 0, (1 << crit.bits) - 1
    while start < len(rows):
        packed = 0
        for row in rows[start : start + most]:
            packed += _one(crit, row)
        for k in range(len(crit.altered)):
            sums[COUNTS + k] += _unpacked(crit, packed, k)
        start += most


def _mass(crit: Classes, rows: Rows, factors: Floats) -> float:
    mass = 0.0
    for row in rows:
        mass += factors[crit.y[row]] * weight(crit.w, row)
    return mass


def _baseline(crit: Classes, groups: Floats, mass: float) -> float:
    """Start a search with every row in group B, which has been counted. Return its impurity."""
    baseline = 0.0
    for k in range(len(crit.altered)):
        groups[A, COUNTS + k] = 0.0
        baseline += _contribution(crit.information, crit.altered[k] * groups[B, COUNTS + k], mass)
    return baseline


def _all_in_b(crit: Classes, rows: Rows, groups: Floats) -> tuple[float, float]:
    """Count the rows into group B; return its mass and its impurity."""
    _count(crit, rows, groups[B])
    mass = len(rows) if crit.plain else _mass(crit, rows, crit.altered)
    return mass, _baseline(crit, groups, mass)


def summarise(crit: Classes, rows: Rows, detail: Floats) -> tuple[float, float, float]:
    n_classes, mass = len(crit.ratio), 0.0
    _count(crit, rows, detail)
    for k in range(n_classes):
        detail[k] = detail[COUNTS + k]
    detail[n_classes] = _mass(crit, rows, crit.ratio)
    if unweighted(crit.w):
        mass = len(rows)
    else:
        for row in rows:
            mass += weight(crit.w, row)
    risk, value = 0.0, 0
    for predicted in range(n_classes):
        cost = 0.0
        for k in range(n_classes):
            cost += detail[k] * crit.loss[k, predicted] * crit.ratio[k]
        if predicted == 0 or cost < risk:
            risk, value = cost, predicted
    return mass, risk, value + 1.0


def improvement(crit: Classes, gain: float, risk: float) -> float:
    return gain


def blur(crit: Classes, mass: float, risk: float) -> float:
    return 0.0


def tally(crit: Classes, rows: Rows, centre: float, coarsely: bool, out: Floats) -> None:
    _count(crit, rows, out)
    out[MASS] = out[len(out) - 1] = 0.0
    for k in range(len(crit.altered)):
        out[MASS] += crit.altered[k] * out[COUNTS + k]


def bound_levels(
    crit: Classes, rows: Rows, codes: Any, levels: int, frame: Any, sums: Sums
) -> float:
    return math.inf


def merit(crit: Classes, sums: Floats) -> float:
    total = 0.0
    for k in range(len(crit.altered)):
        total -= _contribution(crit.information, crit.altered[k] * sums[COUNTS + k], sums[MASS])
    return total


def rounding_margin(crit: Classes, sums: Floats, centre: float, error: float, edge: float) -> float:
    if not error * sums[MASS] < 0.25 * edge:
        return math.inf
    # A contribution moves by less than 64 times the error of its sums, even near a share of 0.
    return 64 * error * sums[MASS] * len(crit.altered)


def _divide_two(groups: Floats, firsts: float, seconds: float, n_a: int, seconds_a: int) -> None:
    groups[A, COUNTS], groups[A, COUNTS + 1] = n_a - seconds_a, seconds_a
    groups[B, COUNTS], groups[B, COUNTS + 1] = firsts - (n_a - seconds_a), seconds - seconds_a


def _scan_two(
    crit: Classes,
    rows: Rows,
    column: Any,
    first: int,
    stop: int,
    ceilings: Floats,
    size: int,
    floor: float,
    groups: Floats,
    mass_b: float,
    baseline: float,
) -> tuple[float, int, int]:
    """`scan_sorted` for the commonest case: Gini with two classes and no weights.

    A cut gains 2 d^2 / (mass * mass_a * mass_b), where d is the cross product of the classes'
    masses in A and in all. That rules out most cuts with no division, given a margin for rounding.
    """
    n, firsts, seconds = len(rows), groups[B, COUNTS], groups[B, COUNTS + 1]
    mass, both = mass_b, crit.altered[0] * crit.altered[1]
    error, edge = n * 2.0**-49, min(crit.altered[0], crit.altered[1])
    sound = edge > 1e-50 and mass < 1e50 and error * mass < 0.25 * edge
    margin = 256 * error * mass
    scale = mass / (2 * both * both) * (1 - 4 * error * mass / edge)
    mass_a, best, where, side, seconds_a = 0.0, baseline, 0, LEFT, 0
    limit = (floor - margin) * scale
    for start in range(0, stop, size):
        end = min(start + size, stop)
        hopeful = ceilings[start // size] >= max(baseline - best, floor)
        if crit.plain and not hopeful:
            seconds_a += _seconds(crit, rows[start:end])
            mass_a, mass_b = end, n - end
            continue
        for i in range(start, end):
            row = fetch_ahead(crit.y, rows, i)
            seconds_a += crit.y[row]
            mass_a += crit.altered[crit.y[row]]
            mass_b -= crit.altered[crit.y[row]]
            cross = seconds_a * float(n) - seconds * (i + 1)
            if not hopeful or (sound and cross * cross < limit * mass_a * mass_b):
                continue
            if i >= first and differ(column, row, rows[i + 1]):
                _divide_two(groups, firsts, seconds, i + 1, seconds_a)
                impurity = _impurity(crit, groups, mass_a, mass_b)
                if impurity < best:
                    best, where, side = impurity, i, _side_of_a(crit, groups, mass_a, mass_b)
                    limit = (max(floor, baseline - best) - margin) * scale
    return baseline - best, where, side


def _scan_few(
    crit: Classes, rows: Rows, column: Any, first: int, stop: int, floor: float, sums: Sums
) -> tuple[float, int, int]:
    """`_scan_two` for few rows of plain mass, where a wrongly guessed branch costs the most.

    It lists the cuts and their rough gains with no branch, and tries only the very best exactly.
    """
    n, groups, cuts, gains = len(rows), sums.groups, sums.cuts, sums.gains
    x = floats_at(column.address)
    count, seconds, before = 0, crit.y[rows[0]], x[rows[0]]
    for i in range(n - 1):
        row = rows[i + 1]
        value, cuts[count] = x[row], seconds << 16 | i
        count, seconds, before = count + (value != before), seconds + crit.y[row], value
    for k in range(count):
        i = cuts[k] & 0xFFFF
        cross = (cuts[k] >> 16) * n - seconds * (i + 1)
        gains[k] = 2 * cross * cross * (first <= i < stop) / (n * (i + 1) * (n - i - 1))
        floor = max(floor, gains[k])
    groups[B, COUNTS], groups[B, COUNTS + 1] = n - seconds, seconds
    baseline = best = _baseline(crit, groups, n)
    where, side, least = 0, LEFT, floor - n * n * 2.0**-40
    for k in range(count):
        i, seconds_a = cuts[k] & 0xFFFF, cuts[k] >> 16
        if gains[k] >= least and first <= i < stop:
            _divide_two(groups, n - seconds, seconds, i + 1, seconds_a)
            impurity = _impurity(crit, groups, i + 1, n - i - 1)
            if impurity < best:
                best, where, side = impurity, i, _side_of_a(crit, groups, i + 1, n - i - 1)
    return baseline - best, where, side


def scan_sorted(
    crit: Classes,
    rows: Rows,
    column: Any,
    first: int,
    stop: int,
    ceilings: Floats,
    size: int,
    floor: float,
    sums: Sums,
) -> tuple[float, int, int]:
    groups = sums.groups
    two = _packing(crit) and len(crit.altered) == 2 and not crit.information and stop < len(rows)
    if two and crit.plain and len(rows) <= len(sums.cuts):
        return _scan_few(crit, rows, column, first, stop, floor, sums)
    mass_b, baseline = _all_in_b(crit, rows, groups)
    if two:
        return _scan_two(
            crit, rows, column, first, stop, ceilings, size, floor, groups, mass_b, baseline
        )
    mass_a, best = 0.0, baseline
    where, side = 0, LEFT
    for start in range(0, stop, size):
        block = rows[start : min(start + size, stop)]
        hopeful = ceilings[start // size] >= max(baseline - best, floor)
        done = 0
        while done < len(block):
            # Move the rows up to the next cut that is worth trying, or else to the block's end.
            end = (
                next_cut(column, rows, max(start + done, first), start + len(block))
                if hopeful
                else stop
            )
            moving = block[done : end + 1 - start]
            done += len(moving)
            if _packing(crit) and len(moving) > 2:
                _count(crit, moving, groups[MOVED])
                for k in range(COUNTS, COUNTS + len(crit.altered)):
                    groups[A, k] += groups[MOVED, k]
                    groups[B, k] -= groups[MOVED, k]
            else:
                for row in moving:
                    groups[A, COUNTS + crit.y[row]] += weight(crit.w, row)
                    groups[B, COUNTS + crit.y[row]] -= weight(crit.w, row)
            if crit.plain:
                mass_a, mass_b = mass_a + len(moving), mass_b - len(moving)
            else:
                for row in moving:
                    mass_a += crit.altered[crit.y[row]] * weight(crit.w, row)
                    mass_b -= crit.altered[crit.y[row]] * weight(crit.w, row)
            if end < start + len(block):
                impurity = _impurity(crit, groups, mass_a, mass_b)
                if impurity < best:
                    best, where, side = impurity, end, _side_of_a(crit, groups, mass_a, mass_b)
    return baseline - best, where, side


def _count_levels(crit: Classes, rows: Rows, codes: Any, levels: int, sums: Sums) -> None:
    """Count plain rows by level and class, and into group B."""
    n_classes, bits, counts = len(crit.altered), int.bit_length(len(rows)), sums.counts
    if levels * n_classes * bits < 64:
        # All fit in one register, where no addition waits for memory.
        packed = 0
        for row in rows:
            packed += 1 << bits * (level_of(codes, row) * n_classes + crit.y[row])
        for level in range(levels):
            counts[level] = packed >> bits * level * n_classes
    else:
        for row in rows:
            counts[level_of(codes, row)] += 1 << bits * crit.y[row]
    for k in range(n_classes):
        sums.groups[B, COUNTS + k] = 0.0
    for level in range(levels):
        packed, counts[level] = counts[level], 0
        for k in range(n_classes):
            sums.levels[level, COUNTS + k] = count = packed >> bits * k & (1 << bits) - 1
            sums.groups[B, COUNTS + k] += count
            counts[level] += count
        sums.levels[level, MASS] = counts[level]


def scan_levels(
    crit: Classes, rows: Rows, codes: Any, levels: int, minbucket: int, sums: Sums, out: Any
) -> float:
    groups, table, counts, order = sums.groups, sums.levels, sums.counts, sums.order
    n_classes = len(crit.altered)
    clear_levels(sums, levels)
    if _packing(crit) and crit.plain and len(rows) < 1 << crit.bits:
        _count_levels(crit, rows, codes, levels, sums)
        mass_b, baseline = float(len(rows)), _baseline(crit, groups, len(rows))
    else:
        mass_b, baseline = _all_in_b(crit, rows, groups)
        for row in rows:
            own, w = level_of(codes, row), weight(crit.w, row)
            counts[own] += 1
            table[own, COUNTS + crit.y[row]] += w
            table[own, MASS] += crit.altered[crit.y[row]] * w

    # Two classes move their levels in order of purity. More try every subset, in Gray code,
    # with the last declared level held in B.
    in_order = n_classes <= 2
    for level in range(levels):
        sums.keys[level] = table[level, COUNTS] / table[level, MASS] if in_order else 0.0
    present = order_levels(sums, levels)
    steps = present
    if not in_order:
        steps = (1 << (present - 1 if counts[levels - 1] > 0 else present)) - 1

    mass_a, best = 0.0, baseline
    n_a, best_step, side = 0, 0, LEFT
    for step in range(1, steps + 1):
        position, sign = step - 1, 1
        if not in_order:
            position = 0
            while not (step >> position) & 1:
                position += 1
            sign = -1 if (step >> position) & 2 else 1
        level = order[position]
        n_a += sign * counts[level]
        mass_a += sign * table[level, MASS]
        mass_b -= sign * table[level, MASS]
        for k in range(COUNTS, COUNTS + n_classes):
            groups[A, k] += sign * table[level, k]
            groups[B, k] -= sign * table[level, k]
        if n_a >= minbucket and len(rows) - n_a >= minbucket:
            impurity = _impurity(crit, groups, mass_a, mass_b)
            if impurity < best:
                best, best_step, side = impurity, step, _side_of_a(crit, groups, mass_a, mass_b)

    direct_levels(sums, levels, present, best_step, side, out)
    if not in_order:
        subset = best_step ^ (best_step >> 1)
        for position in range(present):
            level = order[position]
            out[level] = side if (subset >> position) & 1 else BOTH - side
            # R gives a level without mass no direction until it has changed group.
            if table[level, MASS] == 0 and best_step < 1 << position:
                out[level] = STAY
    return baseline - best


def row_error(crit: Classes, row: int, value: float) -> float:
    # R's cross-validation reads the loss matrix transposed.
    return crit.ratio[crit.y[row]] * crit.loss[int(value) - 1, crit.y[row]]
