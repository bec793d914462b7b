"""Give a saved tree its training rows back, by growing it again."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from parity.base.errors import DataError, FormulaError
from parity.models.common.arguments import thread_count
from parity.models.common.calls import call_arguments
from parity.models.common.inputs.tables import as_table, snapshot
from parity.models.rpart.fitting.assemble import make_nodes, make_splits
from parity.models.rpart.fitting.design import growth_table, prepare
from parity.models.rpart.fitting.fit import grow
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, Source, Training
from parity.models.rpart.prune import snip
from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import ColumnNames


def with_rows(tree: Tree, data: Any, weights: Any, subset: Any) -> Tree:
    tree.require(tree.cp_rows, "training rows")
    data = as_table(data)
    given = {"weights": weights, "subset": subset}
    with suppress(FormulaError):
        for name, text in call_arguments(tree.call):
            if name == "na.action" and text in ("na.omit", "na.exclude"):
                given["na_action"] = "omit"
            elif name in given and given[name] is None:
                given[name] = text if _reads_only(text, ColumnNames(data.columns)) else None
    design = prepare(tree.formula, data, method=tree.method, **given)
    mismatch = DataError(
        "these rows do not give this tree; pass the table that it was fitted on, and to "
        "with_rows also any weights= and subset= that were not columns of it"
    )
    if (design.variables, design.ylevels) != (tree.variables, tree.ylevels):
        raise mismatch
    if isinstance(tree.parms, ClassParms) and design.y.max() != len(tree.parms.prior):
        raise mismatch
    folds = np.zeros(len(design.y), np.int32)
    table = growth_table(design.variables, design.columns, tree.cost)
    control = replace(tree.control, xval=0)
    grown = grow(table, tree.parms, design.y, design.weights, control, folds, thread_count(None))
    whole = replace(
        tree,
        nodes=make_nodes(grown.tree, grown.tree.nodes["complexity"], design, tree.parms),
        split_rows=make_splits(grown.tree, design.variables),
        training=Training(design.index, grown.where, design.y, design.weights, design.dropped),
    )
    leaves = {number for number, leaf in zip(tree.numbers, tree.is_leaf, strict=True) if leaf}
    again = snip(whole, [at for at, number in enumerate(whole.numbers) if number in leaves])
    if again.numbers != tree.numbers or not np.array_equal(again.nodes.n, tree.nodes.n):
        raise mismatch
    # R on another processor may differ in the last digits.
    if not np.allclose(again.nodes.yval, tree.nodes.yval, rtol=1e-9, atol=0):
        raise mismatch
    source = Source(snapshot(data), design.rows)
    return replace(tree, training=again.training, source=source, inputs=design.inputs)


def _reads_only(text: str, names: ColumnNames) -> bool:
    """Say whether an argument of the call is a column, or an expression of columns."""
    with suppress(FormulaError):
        return bool(names.find(text)) or all(map(names.find, parse_term(text).columns or ("",)))
    return False
