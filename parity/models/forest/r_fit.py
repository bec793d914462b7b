"""Hand the arguments of `parity.random_forest` to R's randomForest, and take back a Forest."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from parity.base.errors import ControlError, ParityWarning
from parity.models.common.arguments import refuse_unknown
from parity.models.common.problem import problem_of
from parity.models.common.r_fit import RFit, column_for_r, columns_for_r, r_seed
from parity.models.common.rows import subset_rows
from parity.models.forest.design import Design, prepare
from parity.models.forest.fit import random_forest
from parity.models.forest.model import Forest
from parity.models.forest.r_call import r_call
from parity.models.forest.r_reader import forest_from_r
from parity.rlang.values.robject import RObject, doubles, integers, logicals, named_list
from parity.rlang.values.to_r import frame_of
from parity.rlang.values.vector import Vector


def _forest(design: Design, reply: RObject) -> Forest:
    """Return R's fit as a Forest that reads tables as ours does, with their row labels."""
    forest = forest_from_r(reply.get("fit"))
    rows = forest.rows
    assert rows is not None
    if len(rows.index) == len(design.index):
        rows = replace(rows, index=design.index)
    ours = {variable.name: variable for variable in design.variables}
    texts = {term.name: term.text for term in design.problem.predictors}
    return replace(
        forest,
        terms=tuple(map(texts.get, forest.names, forest.terms)),
        response=design.problem.name,
        variables=tuple(v if v.coded else ours.get(v.name, v) for v in forest.variables),
        inputs=design.inputs,
        rows=rows,
        tie_state=reply.get("state").data[1:].copy() if forest.levels else None,
    )


def r_fit(formula: Any, data: Any, arguments: Mapping[str, Any]) -> RFit:
    """Check the data and the arguments' names, and leave their values for R to judge."""
    refuse_unknown(random_forest, arguments)
    problem = problem_of(formula, data, arguments.get("x"), arguments.get("y"))
    subset, na_action = arguments.get("subset"), arguments.get("na_action")
    with warnings.catch_warnings(action="ignore", category=ParityWarning):  # R gives its own.
        design = prepare(problem, subset, na_action)
    table = problem.data
    if problem.left is not None:
        columns = columns_for_r((problem.left, *problem.predictors, *problem.others), table)
        variables = {"data": frame_of(list(columns), list(columns.values()), len(table))}
    elif subset is None and na_action is None:
        names, y = [term.name for term in problem.predictors], _vector(design.y)
        x = [column_for_r(series) for _, series in table.items()]
        variables = {
            "x": frame_of(names, x, len(table)),
            "y": integers(y.data) if problem.whole else y,
        }
    else:
        raise ControlError("R's randomForest takes subset and na_action only with a formula")
    if subset is not None:
        rows, known = subset_rows(subset, table)
        variables["subset"] = integers(rows[known] + 1)
    for name in ("weights", "strata"):
        if arguments.get(name) is not None:
            # R neither looks these up in the data, nor shortens them when it drops rows.
            variables[name] = _vector(design.per_row(name, arguments[name]))
    values = {
        "call": r_call(formula, arguments),
        "variables": named_list(variables),
        "seed": r_seed(arguments.get("seed")),
    }
    return RFit("forest", (), named_list(values), partial(_forest, design))


def _vector(vector: Vector) -> RObject:
    if vector.coded:
        return column_for_r(pd.Series(pd.Categorical.from_codes(vector.values - 1, vector.levels)))
    return logicals(vector.values) if vector.kind == "logical" else doubles(vector.values)
