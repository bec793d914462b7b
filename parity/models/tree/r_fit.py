"""Hand the arguments of `parity.tree` to R's tree, and take back a DevianceTree."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from parity.base.errors import DataError, ParityWarning
from parity.models.common.arguments import refuse_unknown
from parity.models.common.r_fit import RFit, columns_for_r, plain_fit
from parity.models.common.rows import per_row, subset_rows
from parity.models.tree.design import Design, prepare
from parity.models.tree.faults import find_faults
from parity.models.tree.fit import make_control, tree
from parity.models.tree.growth import grow
from parity.models.tree.model import DevianceTree
from parity.models.tree.r_call import r_call
from parity.models.tree.r_reader import tree_from_r
from parity.rlang.values.robject import RObject, doubles, integers
from parity.rlang.values.to_r import frame_of


def r_fit(formula: str, data: Any, arguments: Mapping[str, Any]) -> RFit:
    """Check the data and the controls, and send R the columns that the formula reads."""
    refuse_unknown(tree, arguments)
    weights, subset, na_action = map(arguments.get, ("weights", "subset", "na_action"))
    control = make_control(*map(arguments.get, ("split", "mincut", "minsize", "mindev")))
    with warnings.catch_warnings(action="ignore", category=ParityWarning):
        design = prepare(formula, data, weights, subset, na_action)
    table, crossed = design.data, design.formula
    columns = columns_for_r((crossed.response, *crossed.variables, *crossed.offsets), table)
    variables = {"data": frame_of(list(columns), list(columns.values()), len(table))}
    if weights is not None:
        variables["weights"] = doubles(per_row("weights", weights, table).values)
    if subset is not None:
        rows, known = subset_rows(subset, table)
        variables["subset"] = integers(rows[known] + 1)

    faults, count = [], len(design.rows)
    with suppress(DataError):
        nodes, _ = grow(design.sample, design.variables, len(design.levels), control, 1)
        faults = find_faults(nodes, count, arguments.get("nobs") or count, control.minsize)
    call = r_call(formula, arguments)
    return plain_fit("tree", call, variables, None, partial(_tree, design), faults)


def _tree(design: Design, reply: RObject) -> DevianceTree:
    """Return R's fit as a tree that reads tables as ours does, with their row labels."""
    fit = tree_from_r(reply.get("fit"))
    rows, texts = fit.rows, {term.name: term.text for term in design.predictors}
    if len(rows.index) == len(design.rows):
        rows = replace(rows, index=design.data.index[design.rows])
    terms = tuple(map(texts.get, fit.names, fit.terms))
    return replace(fit, terms=terms, inputs=design.inputs, training=rows)
