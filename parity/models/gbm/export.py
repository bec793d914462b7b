"""Boosted trees as an expression, from which their SQL and their Python are written."""

import math
from functools import cache

import numpy as np

from parity.engine.gbm.records import LEAF
from parity.models.common.export import expressions as e, numbers
from parity.models.common.export.expressions import Expression
from parity.models.common.export.outputs import Output
from parity.models.common.export.scope import Scope
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.parts import BINARY, IDENTITY
from parity.rlang.formula.terms import parse_term

#: Beyond this a database's exp may raise an error, and a probability is 0 or 1 within 1e-300.
_FAR = 700.0


def exported(model: BoostedTrees, scope: Scope, output: Output) -> Expression:
    """As in `predict`, it has the default number of trees, and no offset."""
    scores, levels = _scores(model, scope), model.levels
    if model.distribution == "multinomial":
        return _of_classes(scores, levels, output)
    (score,) = scores
    if output.type == "link" or model.distribution in IDENTITY:
        return score
    if model.distribution not in BINARY:
        return numbers.RISING["exp"](score)
    slope, (yes, no) = 1 + (model.distribution == "adaboost"), levels[:: 1 - 2 * model.event]
    if output.type == "class":
        # A probability of a half also comes from a score that is just below 0.
        sides = e.at_least(score, -(2.0**-53) * 3 / slope), e.ALWAYS
        return e.case(*zip(sides, map(output.answer, (yes, no)), strict=True))
    chance = e.apply("/", 1, e.apply("+", 1, _exp(e.apply("*", -slope, score))))
    return e.apply("-", 1, chance) if output.level == no and output.type == "prob" else chance


def _exp(x: Expression) -> Expression:
    return e.apply("exp", numbers.clipped(e.held(x), -_FAR, _FAR))


def _of_classes(scores: list[Expression], levels: tuple[str, ...], output: Output) -> Expression:
    if output.type == "class":
        leads = (
            e.all_of(e.apply(">=", score, later) for later in scores[at + 1 :])
            for at, score in enumerate(scores)
        )
        return e.case(*zip(leads, map(output.answer, levels), strict=True))
    own = scores[levels.index(output.level)]
    odds = (e.constant(1) if score is own else _exp(e.apply("-", score, own)) for score in scores)
    return e.apply("/", 1, e.total(odds))


def _scores(model: BoostedTrees, scope: Scope) -> list[Expression]:
    trees, links, width = model.trees, model.links, model.trees_per_iteration
    used = model.default_n_trees() * width

    @cache
    def variable(at: int) -> Expression:
        own = model.variables[at]
        x = e.held(scope.variable(parse_term(model.terms[at]), own, model.inputs), own.name)
        e.prepare(x, np.unique(trees.cut[trees.column == at]).tolist())
        return x

    @cache
    def conditions(column: int, cut: float, sides: tuple[int, ...]) -> tuple[Expression, ...]:
        """Return when a row goes left, right, and to the missing child."""
        x = variable(column)
        if sides:
            sets = ([k for k, own in enumerate(sides) if own == side] for side in (-1, 1))
            return (*(e.among(x, levels) for levels in sets), e.missing(x))
        if math.isnan(cut):
            return e.NEVER, e.present(x), e.missing(x)
        return e.below(x, cut), e.at_least(x, cut), e.missing(x)

    def subtree(root: int, at: int, end: int) -> Expression:
        """The largest child goes on in the same list of cases, so that only smaller ones nest."""
        pairs = []
        while trees.column[at] != LEAF:
            sides = tuple(trees.sides[links.sides[at] : links.sides[at + 1]].tolist())
            goes = conditions(int(trees.column[at]), float(trees.cut[at]), sides)
            bounds = at + 1, root + links.right[at], root + links.missing[at], end
            largest = max((2, 1, 0), key=lambda k: bounds[k + 1] - bounds[k])
            pairs += [
                (goes[k], subtree(root, *bounds[k : k + 2])) for k in range(3) if k != largest
            ]
            at, end = bounds[largest : largest + 2]
        return e.case(*pairs, (e.ALWAYS, trees.value[at]))

    starts = links.starts.tolist()
    each = [subtree(starts[k], starts[k], starts[k + 1]) for k in range(used)]
    notes = [f"score {level}" for level in model.levels] if width > 1 else ["link"]
    return [
        e.held(e.total([e.constant(model.init_f), *each[k::width]]), note)
        for k, note in enumerate(notes)
    ]
