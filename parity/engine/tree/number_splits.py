"""The best cut of a numeric predictor, with the two slips that R makes in seeking it."""

from parity.engine.jit import inlined
from parity.engine.records import Floats, Rows
from parity.engine.tree.records import NO_OFFER, Problem, Scratch, weight
from parity.engine.tree.scores import deviance_score, purity, squares_score


def best_cut(
    problem: Problem, column: int, rows: Rows, size: float, scratch: Scratch
) -> tuple[float, float]:
    """Return the score and the cut. The rows are sorted, and weigh `size` together."""
    x, ties, last = problem.x[column], problem.ties[column], len(rows) - problem.mincut
    first = problem.mincut
    while first <= last and x[rows[first - 1]] == x[rows[first]]:
        first += 1
    if first > last or size < 1e-4:
        return NO_OFFER, 0.0
    left, part, total, squares = _first_sums(problem, x, rows, _cut(x, rows, first), scratch)
    if problem.y.dtype.kind == "f":
        best = squares_score(squares, total, part, left, size - left)
    elif problem.gini:  # R forgets the left side.
        best = 2 * ((size - left) * purity(scratch.right, size - left))
    else:
        best = deviance_score(problem, scratch, left, size - left)

    chosen = first
    for place in range(first, last):
        row = rows[place]
        left += weight(problem, place)  # R takes the weight of the wrong row.
        if problem.y.dtype.kind == "f":
            part += weight(problem, row) * problem.y[row]
        else:
            scratch.left[problem.y[row]] += weight(problem, row)
            scratch.right[problem.y[row]] -= weight(problem, row)
        if ties and x[row] == x[rows[place + 1]]:
            continue
        right = size - left
        if problem.y.dtype.kind == "f":
            score = squares_score(squares, total, part, left, right)
        elif problem.gini:
            pure = size - left * purity(scratch.left, left)
            score = 2 * (pure - right * purity(scratch.right, right))
        else:
            score = deviance_score(problem, scratch, left, right)
        if score < best:
            best, chosen = score, place + 1
    return best, _cut(x, rows, chosen)


def _cut(x: Floats, rows: Rows, place: int) -> float:
    return 0.5 * (x[rows[place - 1]] + x[rows[place]])


@inlined
def _first_sums(
    problem: Problem, x: Floats, rows: Rows, cut: float, scratch: Scratch
) -> tuple[float, float, float, float]:
    """Return the weight and the sum below the cut, and the sums of the response and its square."""
    below, left, part, total, squares = 0, 0.0, 0.0, 0.0, 0.0
    while x[rows[below]] < cut:
        left += weight(problem, rows[below])
        below += 1
    if problem.y.dtype.kind == "f":
        for place in range(len(rows)):
            y = problem.y[rows[place]]
            total += weight(problem, rows[place]) * y
            squares += weight(problem, rows[place]) * y * y
            if place < below:
                part = total
    else:
        for k in range(problem.classes):
            scratch.left[k] = scratch.right[k] = 0.0
        for row in rows[:below]:
            scratch.left[problem.y[row]] += weight(problem, row)
        for row in rows[below:]:
            scratch.right[problem.y[row]] += weight(problem, row)
    return left, part, total, squares
