"""A deviance tree as an expression, from which its SQL and its Python are written."""

from parity.models.common.export import expressions as e
from parity.models.common.export.expressions import Expression
from parity.models.common.export.outputs import Output
from parity.models.common.export.routes import routed
from parity.models.common.export.scope import Scope
from parity.models.tree.model import DevianceTree
from parity.models.tree.predict import shape_of, terms_of


def exported(tree: DevianceTree, scope: Scope, output: Output) -> Expression:
    """A tie between classes goes to the one that the node shows, as in `without_draws`."""
    nodes, terms = tree.nodes, terms_of(tree)
    if output.type == "class":
        answers = [output.answer(tree.levels[int(code) - 1]) for code in nodes.yval]
    elif output.type == "where":
        answers = [e.answer(at + 1) for at in range(len(nodes))]
    else:
        shares = nodes.yprob
        values = nodes.yval if shares is None else shares[:, tree.levels.index(output.level)]
        answers = list(map(e.answer, values.tolist()))

    def read(at: int) -> Expression:
        return scope.variable(terms[at], tree.variables[at], tree.inputs)

    return routed(shape_of(nodes), tree.variables, read, answers)
