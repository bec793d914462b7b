"""A tree as an expression, from which its SQL and its Python are written."""

from collections.abc import Sequence

import numpy as np

from parity.models.common.export import expressions as e
from parity.models.common.export.expressions import Expression
from parity.models.common.export.numbers import as_float32
from parity.models.common.export.outputs import Output
from parity.models.common.export.routes import routed
from parity.models.common.export.scope import Scope
from parity.models.rpart.model import Tree
from parity.models.rpart.predict import node_predictions, shape_of
from parity.rlang.formula.terms import parse_formula


def exported(tree: Tree, scope: Scope, output: Output) -> Expression:
    predicted = node_predictions(tree.labelled(), output.type, np.arange(len(tree.nodes)), None)
    if output.type == "class":
        return tree_expression(tree, scope, list(map(output.answer, predicted)))
    if output.type == "prob":
        predicted = predicted.reindex(columns=[output.level], fill_value=0.0).iloc[:, 0]
    return tree_expression(tree, scope, list(map(e.answer, predicted.tolist())))


def tree_expression(tree: Tree, scope: Scope, answers: Sequence[Expression]) -> Expression:
    """Return the answer of the node where a row ends."""
    terms = parse_formula(tree.formula).terms().predictors

    def read(at: int) -> Expression:
        x = scope.variable(terms[at], tree.variables[at], tree.inputs)
        return as_float32(x) if tree.float32 and not tree.variables[at].coded else x

    return routed(shape_of(tree), tree.variables, read, answers)
