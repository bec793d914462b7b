"""The scores of a candidate split, rounded as in R. The lowest wins."""

import math

from parity.engine.jit import inlined, kernel
from parity.engine.records import Floats
from parity.engine.tree.records import Problem, Scratch


@kernel
def tabulate_entropies(entropies: Floats) -> None:
    entropies[0] = 0.0
    for count in range(1, len(entropies)):
        entropies[count] = count * math.log(count)


@inlined
def entropy(problem: Problem, size: float) -> float:
    if problem.weights is None:
        return problem.entropies[int(size)]
    return size * math.log(size) if size > 0 else 0.0


def squares_score(squares: float, total: float, part: float, left: float, right: float) -> float:
    return squares - part * part / left - (total - part) * (total - part) / right


@inlined
def deviance_score(problem: Problem, scratch: Scratch, left: float, right: float) -> float:
    score = entropy(problem, left) + entropy(problem, right)
    for k in range(problem.classes):
        score -= entropy(problem, scratch.left[k]) + entropy(problem, scratch.right[k])
    return 2 * score


def purity(counts: Floats, size: float) -> float:
    """Return the sum of the classes' squared shares."""
    total = 0.0
    for count in counts:
        total += (count / size) ** 2
    return total
