"""Why one row got its prediction."""

from typing import Any

from parity.engine.records import LEFT, STAY
from parity.engine.routing import deciding_splits
from parity.models.common.explanation import Question
from parity.models.common.way_down import Explanation, Step, Walk
from parity.models.rpart.model import Tree
from parity.models.rpart.predict import node_predictions, routed_columns, shape_of
from parity.models.rpart.text.labels import side_operator
from parity.rlang.formula.terms import parse_formula


def explain(tree: Tree, question: Question) -> Explanation:
    terms = parse_formula(tree.formula).terms()
    columns = routed_columns(tree, question.table, question.unseen)
    walk = _Walk(tree, terms.predictors, shape_of(tree), columns, question)
    walk.descend()
    value, share = float(tree.nodes.yval[walk.at]), None
    if tree.ylevels and "frame$yval2" not in tree.removed:
        share = node_predictions(tree, "prob", [walk.at], None).iloc[0, int(value) - 1]
    is_rate = tree.method in ("poisson", "exp")
    named = "rate" if is_rate else f"{question.response_name(terms.response.name)} ="
    return walk.explanation(value, named, share, str(tree.nodes.n[walk.at]))


class _Walk(Walk):
    tree: Tree

    def undecided(self, name: str, value: Any, state: str) -> Step:
        tree, at = self.tree, self.at
        for row in (surrogates := deciding_splits(self.shape, at)[1:]):
            if (code := self.side(row)) != STAY:
                other, its, has = self.seen(row)
                state = f"{state}; the surrogate {has}"
                return self.sent("surrogate", other, its, state, code, self.condition(row, code))
        if surrogates:
            state += " and no surrogate applies"
        if (code := self.shape.nodes["fallback"][at]) == STAY:
            tie = tree.control.usesurrogate == 2
            why = "the sides are equally large" if tie else "usesurrogate is below 2"
            return super().undecided(name, value, f"{state}; {why}")
        if tree.from_sklearn:
            reason = "scikit-learn's side for missing values"
            return self.sent("missing rule", name, value, state, code, reason)
        larger = tree.nodes.n[(tree.nodes.left if code == LEFT else tree.nodes.right)[at]]
        reason = f"the majority, {larger} of {tree.nodes.n[at]} rows"
        return self.sent("majority", name, value, state, code, reason)

    def comparison(self, row: int, code: int) -> tuple[str, float]:
        return side_operator(self.tree, row, code == LEFT), float(self.tree.split_rows.index[row])
