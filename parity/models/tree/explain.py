"""Why one row got its prediction from a deviance tree."""

from dataclasses import replace

from parity.models.common.explanation import Question
from parity.models.common.way_down import Explanation, Walk
from parity.models.tree.model import DevianceTree
from parity.models.tree.predict import KNOWN_LEVELS, encode, shape_of, terms_of
from parity.rlang.text.number_format import format_g


def explain(tree: DevianceTree, question: Question) -> Explanation:
    nodes, columns = tree.nodes, encode(tree, question.table, question.unseen)
    walk = _Walk(tree, terms_of(tree), shape_of(nodes), columns, question)
    walk.descend()
    value, n = float(nodes.yval[walk.at]), format_g(nodes.n[walk.at], 7)
    named = f"{question.response_name(tree.response_name)} ="
    if nodes.yprob is None:
        return walk.explanation(value, named, None, n)
    shares = nodes.yprob[walk.at]
    found = walk.explanation(value, named, shares[int(value) - 1], n)
    tied = [level for level, p in zip(tree.levels, shares, strict=True) if p == shares.max()]
    if len(tied) == 1 or not tree.draws_ties:
        return found
    return replace(found, notes=(f"{' and '.join(tied)} are tied, so predict draws one of them.",))


class _Walk(Walk):
    def why_unsent(self, column: int) -> str:
        if self.values[column] > KNOWN_LEVELS:
            return f", and as in R only a factor's first {KNOWN_LEVELS} levels go further"
        return super().why_unsent(column)
