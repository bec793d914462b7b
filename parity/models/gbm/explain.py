"""Each variable's share of the score of one row."""

from dataclasses import replace

import numpy as np

from parity.engine.gbm.records import LEAF
from parity.models.common.explanation import Question, Shares, shown
from parity.models.common.parts import Floats
from parity.models.common.path_shares import Path, asked_level, path_shares
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.predict import encode
from parity.rlang.formula.terms import parse_term


def explain(model: BoostedTrees, question: Question) -> Shares:
    """The shares are of the score, in which the trees add up, as one long path."""
    predicted, width = model.one_prediction(question), model.trees_per_iteration
    level, x = (
        asked_level(model, question, predicted),
        encode(model, question.table, question.unseen)[0],
    )
    at = 0 if level is None else model.levels.index(level)
    roots = model.links.starts[at % width : model.default_n_trees() * width : width]
    steps = np.array(
        [step for root in roots.tolist() for step in _steps(model, root, x[:, 0])], int
    )
    parents, children = steps.reshape(-1, 2).T
    value = model.trees.value
    scores = np.cumsum([model.init_f + value[roots].sum(), *(value[children] - value[parents])])
    if level is not None and width == 1 and at != model.event:
        scores = -scores
    terms = zip(model.names, model.terms, strict=True)
    origins = [question.origin(name, parse_term(text).columns) for name, text in terms]
    name = question.response_name(model.response)
    path = Path(scores.tolist(), model.trees.column[parents].tolist())
    measure = model.measure(name, None if level is None else shown(level))
    return replace(path_shares([path], origins, name, level, predicted), measure=measure)


def _steps(model: BoostedTrees, root: int, x: Floats) -> list[tuple[int, int]]:
    """Return each split on the row's way, with the child that it goes to."""
    trees, links, at, steps = model.trees, model.links, root, []
    while trees.column[at] != LEAF:
        value, sides = x[trees.column[at]], trees.sides[links.sides[at] : links.sides[at + 1]]
        if np.isnan(value):
            child = root + links.missing[at]
        else:
            left = sides[int(value)] < 0 if len(sides) else value < trees.cut[at]
            child = at + 1 if left else root + links.right[at]
        steps.append((at, child))
        at = child
    return steps
