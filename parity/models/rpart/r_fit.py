"""Hand the arguments of `parity.rpart` to R's own rpart, and take its fit back as a Tree."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.arguments import na_rule, refuse_unknown
from parity.models.common.inputs.classes import response_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import in_units
from parity.models.common.r_fit import RFit, column_for_r, columns_for_r, r_seed
from parity.models.common.rows import check_per_row, check_table
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.models.rpart.fitting.control import cost_list
from parity.models.rpart.fitting.design import NA_ACTIONS
from parity.models.rpart.fitting.fit import rpart
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Control
from parity.rlang.formula.terms import Term, Terms, parse_formula, parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.robject import NULL, RObject, doubles, named_list, strings
from parity.rlang.values.to_r import frame_of

_CONTROLS = tuple(field.name for field in fields(Control))
# In the order in which they are written into the call.
_ARGUMENTS = ("weights", "subset", "method", "parms", "cost", *_CONTROLS)


def _tree(data: pd.DataFrame, terms: Terms, cost: RObject, fit: RObject) -> Tree:
    """Return R's fit as a Tree whose rows have the table's own labels."""
    tree = tree_from_r(fit)
    training = tree.require(tree.training, "training rows")
    # R numbered the rows from 1, and names a second copy of row 3 "3.1".
    rows = training.index
    if rows.dtype.kind != "i":
        rows = rows.str.partition(".").get_level_values(0).astype(np.int64)
    classes = response_classes(terms.response, data, tree.ylevels)
    return replace(
        tree,
        training=replace(training, index=data.index[rows.to_numpy() - 1]),
        cost=cost.data,
        inputs=Inputs.learn(terms.predictors, data).with_classes(classes),
    )


def r_fit(formula: str, data: pd.DataFrame, arguments: Mapping[str, Any]) -> RFit:
    """Check the formula and the arguments' names, and leave their values for R to judge."""
    refuse_unknown(rpart, arguments)
    check_table(data)
    data = in_units(data)
    terms = parse_formula(formula).resolve(data.columns)
    given: dict[str, RObject] = {}
    expressions: list[Term] = []
    for name in _ARGUMENTS:
        value = arguments.get(name)
        if value is None:
            continue
        if name in ("weights", "subset") and isinstance(value, str):
            text = quote_name(value) if value in data.columns else value
            expressions.append(parse_term(text))
            expressions[-1].evaluate(data)  # For its errors, which name the column.
            given[name] = strings(text)
        else:
            given[name] = _argument(name, value, terms, data)
    if (action := na_rule(arguments.get("na_action"), *NA_ACTIONS)) != "rpart":
        given["na.action"] = strings(f"na.{action}")
    model = columns_for_r((terms.response, *terms.predictors, *terms.offsets, *terms.removed), data)
    others = {k: v for k, v in columns_for_r(expressions, data).items() if k not in model}
    values = {
        "data": frame_of(list(model), list(model.values()), len(data)),
        "columns": named_list(others),
        "arguments": named_list(given),
        "seed": r_seed(arguments.get("seed")),
    }
    read = partial(_tree, data, terms, given.get("cost", NULL))
    return RFit("rpart", (formula.replace("\r\n", "\n"),), named_list(values), read)


def _argument(name: str, value: Any, terms: Terms, data: pd.DataFrame) -> RObject:
    if name in ("weights", "subset"):
        if np.ndim(value) != 1:
            raise ControlError(f"{name} must be a column name, an R expression or a flat sequence")
        column = column_for_r(pd.Series(value, name=name))
        if column.type not in ("logical", "integer", "double") or column.classes:
            raise ControlError(f"{name} must hold numbers or truth values")
        if name == "weights" or column.type == "logical":
            check_per_row(name, value, data)  # R would recycle a short mask.
        return column
    if name == "method":
        if not isinstance(value, str):
            raise ControlError(f"method must be a name such as 'class', not {value!r}")
        return strings(value)
    if name == "parms":
        if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
            raise ControlError(f"parms must be a dict such as {{'split': 'gini'}}, not {value!r}")
        return named_list({k: _parm(k, v) for k, v in value.items() if v is not None})
    if name == "cost" and isinstance(value, Mapping):
        value = cost_list(value, [term.name for term in terms.predictors])
    return _numbers(name, value)


def _parm(name: str, value: Any) -> RObject:
    return strings(value) if isinstance(value, str) else _numbers(name, value)


def _numbers(name: str, value: Any) -> RObject:
    try:
        return doubles(np.array(value, np.float64))
    except (TypeError, ValueError):
        raise ControlError(f"{name} must hold numbers, not {value!r:.60}") from None
