"""Method class: Gini or information. `criterion` says what each function must do."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.engine.cuts import differ
from parity.engine.jit import inner, unweighted, weight
from parity.engine.layout import BOTH, LEFT, RIGHT, STAY, Floats, Rows, Sums
from parity.engine.levels import clear_levels, direct_levels, level_of, order_levels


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
    return Classes(y, w, ratio, altered, np.array(loss, order="C"), information)


# The running sums: the weight under the altered priors, then the plain weight of each class.
MASS, COUNTS = 0, 1
# The rows of `Sums.groups`: the two groups, and the rows that move between them in one step.
A, B, MOVED = 0, 1, 2


@inner
def _contribution(information: bool, altered_count: float, mass: float) -> float:
    share = altered_count / mass
    if information:
        return mass * (0.0 if share == 0 else -share * math.log(share))
    return mass * (share * (1 - share))


@inner
def _impurity(crit: Classes, groups: Floats, mass_a: float, mass_b: float) -> float:
    total = 0.0
    for k in range(len(crit.altered)):
        total += _contribution(crit.information, crit.altered[k] * groups[A, COUNTS + k], mass_a)
        total += _contribution(crit.information, crit.altered[k] * groups[B, COUNTS + k], mass_b)
    return total


@inner
def _side_of_a(crit: Classes, groups: Floats, mass_a: float, mass_b: float) -> int:
    mean_a = mean_b = 0.0
    for k in range(len(crit.altered)):
        mean_a += crit.altered[k] * groups[A, COUNTS + k] / mass_a * k
        mean_b += crit.altered[k] * groups[B, COUNTS + k] / mass_b * k
    return LEFT if mean_a < mean_b else RIGHT


@inner
def _count(crit: Classes, rows: Rows, sums: Floats) -> None:
    """Write the weight of each class."""
    n_classes = len(crit.altered)
    for k in range(n_classes):
        sums[COUNTS + k] = 0.0
    if not unweighted(crit.w) or n_classes > 8:
        for row in rows:
            sums[np.uint64(COUNTS + crit.y[row])] += weight(crit.w, row)
        return
    # Counts are exact in any order, so each class gets one byte of a single register.
    for start in range(0, len(rows), 255):
        packed = np.uint64(0)
        for row in rows[start : start + 255]:
            packed += np.uint64(1) << np.uint64(8 * crit.y[row])
        for k in range(n_classes):
            sums[COUNTS + k] += np.uint8(packed >> np.uint64(8 * k))


@inner
def _all_in_b(crit: Classes, rows: Rows, groups: Floats) -> tuple[float, float]:
    """Start a search with every row in group B; return B's mass and its impurity."""
    _count(crit, rows, groups[B])
    mass = baseline = 0.0
    for row in rows:
        mass += crit.altered[crit.y[row]] * weight(crit.w, row)
    for k in range(len(crit.altered)):
        groups[A, COUNTS + k] = 0.0
        baseline += _contribution(crit.information, crit.altered[k] * groups[B, COUNTS + k], mass)
    return mass, baseline


def summarise(crit: Classes, rows: Rows, detail: Floats) -> tuple[float, float, float]:
    n_classes = len(crit.ratio)
    for k in range(n_classes):
        detail[k] = 0.0
    mass = prior_mass = 0.0
    for row in rows:
        w = weight(crit.w, row)
        detail[crit.y[row]] += w
        mass += w
        prior_mass += w * crit.ratio[crit.y[row]]
    detail[n_classes] = prior_mass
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


def tally(crit: Classes, rows: Rows, centre: float, out: Floats) -> None:
    _count(crit, rows, out)
    out[MASS] = out[len(out) - 1] = 0.0
    for k in range(len(crit.altered)):
        out[MASS] += crit.altered[k] * out[COUNTS + k]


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
    mass_b, baseline = _all_in_b(crit, rows, groups)
    mass_a, best = 0.0, baseline
    where, side = 0, LEFT
    for start in range(0, stop, size):
        block = rows[start : min(start + size, stop)]
        hopeful = ceilings[start // size] >= max(baseline - best, floor)
        if unweighted(crit.w) and not hopeful:
            _count(crit, block, groups[MOVED])
            for k in range(COUNTS, COUNTS + len(crit.altered)):
                groups[A, k] += groups[MOVED, k]
                groups[B, k] -= groups[MOVED, k]
            for row in block:
                mass_a += crit.altered[crit.y[row]]
                mass_b -= crit.altered[crit.y[row]]
            continue
        for offset in range(len(block)):
            row, i = block[offset], start + offset
            y, w = crit.y[row], weight(crit.w, row)
            groups[A, np.uint64(COUNTS + y)] += w
            groups[B, np.uint64(COUNTS + y)] -= w
            mass_a += crit.altered[y] * w
            mass_b -= crit.altered[y] * w
            if hopeful and i >= first and (i + 1 == len(rows) or differ(column, row, rows[i + 1])):
                impurity = _impurity(crit, groups, mass_a, mass_b)
                if impurity < best:
                    best, where, side = impurity, i, _side_of_a(crit, groups, mass_a, mass_b)
    return baseline - best, where, side


def scan_levels(
    crit: Classes, rows: Rows, codes: Any, levels: int, minbucket: int, sums: Sums, out: Any
) -> float:
    groups, table, counts, order = sums.groups, sums.levels, sums.counts, sums.order
    n_classes = len(crit.altered)
    mass_b, baseline = _all_in_b(crit, rows, groups)
    clear_levels(sums, levels)
    for row in rows:
        level = level_of(codes, row)
        w = weight(crit.w, row)
        counts[level] += 1
        table[level, np.uint64(COUNTS + crit.y[row])] += w
        table[level, MASS] += crit.altered[crit.y[row]] * w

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
