"""A single tree, as the routing kernel walks it, as an expression."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from parity.engine.records import LEFT, RIGHT, STAY, Shape
from parity.engine.routing import deciding_splits
from parity.models.common.export import expressions as e
from parity.models.common.export.expressions import Expression
from parity.models.common.parts import Variable


def routed(
    shape: Shape,
    variables: Sequence[Variable],
    read: Callable[[int], Expression],
    answers: Sequence[Expression],
) -> Expression:
    """Return the answer of the node where a row ends. `read` gives the variable at a position.

    Each case goes down the larger subtrees. Only the smaller ones nest, so nesting stays shallow.
    """
    rights = shape.nodes["right"].tolist()
    inner, sizes, numbers = np.flatnonzero(rights).tolist(), [1] * len(rights), [1] * len(rights)
    for at in inner:
        numbers[at + 1], numbers[rights[at]] = 2 * numbers[at], 2 * numbers[at] + 1
    for at in reversed(inner):
        sizes[at] += sizes[at + 1] + sizes[rights[at]]

    @cache
    def variable(at: int) -> Expression:
        e.prepare(x := read(at), shape.splits["cut"][shape.splits["column"] == at].tolist())
        return x

    def tests(row: int) -> list[tuple[Expression, int]]:
        split = shape.splits[row]
        at, cut = int(split["column"]), float(split["cut"])
        x = variable(at)
        if variables[at].coded:
            sides = shape.sides[split["first_side"] :][: len(variables[at].levels)]
            return [(e.among(x, np.flatnonzero(sides == s).tolist()), s) for s in (LEFT, RIGHT)]
        lower, upper = (LEFT, RIGHT) if split["lower"] == LEFT else (RIGHT, LEFT)
        return [(e.below(x, cut), lower), (e.at_least(x, cut), upper)]

    def from_node(at: int) -> Expression:
        pairs = []
        while rights[at]:
            children = {LEFT: at + 1, RIGHT: rights[at]}
            small, large = sorted(children, key=lambda side: sizes[children[side]])
            fallback, note = shape.nodes["fallback"][at], f"node {numbers[at]}"
            # A last test that agrees with the fallback is not needed.
            ordered = (
                sorted(tests(row), key=lambda test: test[1] == fallback)
                for row in deciding_splits(shape, at)
            )
            listed = [test for pair in ordered for test in pair]
            if fallback == STAY:
                stays = e.first(((when, False) for when, _ in listed), True, f"stays at {note}")
                pairs.append((stays, answers[at]))
            goes = e.first(
                ((c, side == small) for c, side in listed), bool(fallback == small), note
            )
            pairs.append((goes, from_node(children[small])))
            at = children[large]
        return e.case(*pairs, (e.ALWAYS, answers[at]))

    return from_node(0)
