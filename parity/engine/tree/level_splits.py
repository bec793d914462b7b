"""The best division of a factor's levels."""

from parity.engine.records import Rows
from parity.engine.shell_sort import shell_sort
from parity.engine.tree.records import NO_OFFER, Problem, Scratch, weight
from parity.engine.tree.scores import deviance_score, entropy, purity, squares_score


def best_levels(
    problem: Problem, column: int, rows: Rows, size: float, scratch: Scratch
) -> tuple[float, int, int]:
    """Return the score, and the bits of the levels that go left and of all that are present."""
    total, squares = _tally(problem, column, rows, scratch)
    count = present = 0
    for level in range(problem.levels[column]):
        if scratch.sizes[level] > 0:
            scratch.present[count] = level
            count, present = count + 1, present | 1 << level
    if count < 2:
        return NO_OFFER, 0, 0
    first = 1 << scratch.present[0]
    if count == 2:
        return _pair_score(problem, squares, scratch), first, present

    ranked = problem.ordered[column] or problem.classes <= 2
    if ranked:
        _rank(problem, column, count, scratch)
    best, chosen, others, subset = NO_OFFER, 0, present ^ first, 0
    for candidate in range(count - 1 if ranked else (1 << (count - 1)) - 1):
        if ranked:
            left = subset = subset | 1 << scratch.rows[candidate]
            if scratch.keys[candidate] == scratch.keys[candidate + 1]:
                continue
        else:
            # This counts upwards in the bits of `others` alone.
            left, subset = first | subset, (subset - others) & others
        score = _score(problem, left, count, size, total, squares, scratch)
        if score < best:
            best, chosen = score, left
    return best, chosen, present


def _tally(problem: Problem, column: int, rows: Rows, scratch: Scratch) -> tuple[float, float]:
    """Fill in each level's sums, and return those of the response and of its square."""
    x, total, squares = problem.x[column], 0.0, 0.0
    for level in range(problem.levels[column]):
        scratch.sizes[level] = 0.0
        for k in range(problem.classes):
            scratch.sums[level, k] = 0.0
    for row in rows:
        if x[row] == x[row]:
            level, w = int(x[row]), weight(problem, row)
            scratch.sizes[level] += w
            if problem.y.dtype.kind == "f":
                scratch.sums[level, 0] += w * problem.y[row]
                total += w * problem.y[row]
                squares += w * problem.y[row] * problem.y[row]
            else:
                scratch.sums[level, problem.y[row]] += w
    return total, squares


def _rank(problem: Problem, column: int, count: int, scratch: Scratch) -> None:
    """Sort the levels: by their own order, by their mean, or by the second class's share."""
    for at in range(count):
        level = scratch.rows[at] = scratch.present[at]
        share = scratch.sums[level, problem.classes - 1] / scratch.sizes[level]
        scratch.keys[at] = float(level) if problem.ordered[column] else share
    shell_sort(scratch.keys, scratch.rows, count)


def _pair_score(problem: Problem, squares: float, scratch: Scratch) -> float:
    score = 0.0
    for level in scratch.present[:2]:
        size, sums = scratch.sizes[level], scratch.sums[level]
        if size < problem.mincut:
            return NO_OFFER
        if problem.y.dtype.kind == "f":
            score += sums[0] * sums[0] / size
        elif problem.gini:
            score += size * (1 - purity(sums, size))
        else:
            for part in sums:
                score -= entropy(problem, part)
            score += entropy(problem, size)
    return squares - score if problem.y.dtype.kind == "f" else 2 * score


def _score(
    problem: Problem,
    going_left: int,
    count: int,
    size: float,
    total: float,
    squares: float,
    scratch: Scratch,
) -> float:
    left = right = 0.0
    for level in scratch.present[:count]:
        goes = going_left >> level & 1
        left, right = left + goes * scratch.sizes[level], right + (1 - goes) * scratch.sizes[level]
    if left < problem.mincut or right < problem.mincut:
        return NO_OFFER
    for k in range(problem.classes):
        one = other = 0.0
        for level in scratch.present[:count]:
            goes, part = going_left >> level & 1, scratch.sums[level, k]
            one, other = one + goes * part, other + (1 - goes) * part
        scratch.left[k], scratch.right[k] = one, other
    if problem.y.dtype.kind == "f":
        return squares_score(squares, total, scratch.left[0], left, right)
    if not problem.gini:
        return deviance_score(problem, scratch, left, right)
    for k in range(problem.classes):
        size -= scratch.left[k] ** 2 / left + scratch.right[k] ** 2 / right
    return 2 * size
