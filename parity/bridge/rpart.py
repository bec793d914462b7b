"""Hand the arguments of `parity.rpart` to R's own rpart, and take its fit back as a Tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, ModelFileError, RError
from parity.bridge.messages import Request
from parity.models.common.arguments import na_rule, refuse_unknown
from parity.models.common.inputs.classes import response_classes
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import in_units
from parity.models.common.rows import check_per_row, check_table
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.models.rpart.fitting.control import cost_list
from parity.models.rpart.fitting.design import NA_ACTIONS
from parity.models.rpart.fitting.fit import rpart
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Control
from parity.rlang.formula.terms import Term, Terms, parse_formula, parse_term
from parity.rlang.text.names import ColumnNames, quote_name
from parity.rlang.values.columns import as_vector
from parity.rlang.values.robject import NULL, RObject, doubles, named_list, strings
from parity.rlang.values.to_r import column_to_r, frame_of, to_r

_CONTROLS = tuple(field.name for field in fields(Control))
# In the order in which they are written into the call.
_ARGUMENTS = ("weights", "subset", "method", "parms", "cost", *_CONTROLS)


@dataclass(frozen=True)
class RpartCall:
    """A request for a fit, and what the Tree needs that R's fit does not keep."""

    request: Request
    data: pd.DataFrame
    terms: Terms
    cost: RObject

    def tree(self, fit: RObject) -> Tree:
        """Return R's fit as a Tree whose rows have the table's own labels."""
        try:
            tree = tree_from_r(fit)
        except ModelFileError as error:
            raise RError(f"R's rpart returned a fit that is not a whole tree: {error}") from None
        training = tree.require(tree.training, "training rows")
        # R numbered the rows from 1, and names a second copy of row 3 "3.1".
        rows = training.index
        if rows.dtype.kind != "i":
            rows = rows.str.partition(".").get_level_values(0).astype(np.int64)
        classes = response_classes(self.terms.response, self.data, tree.ylevels)
        return replace(
            tree,
            training=replace(training, index=self.data.index[rows.to_numpy() - 1]),
            cost=self.cost.data,
            inputs=Inputs.learn(self.terms.predictors, self.data).with_classes(classes),
        )


def rpart_call(formula: str, data: pd.DataFrame, arguments: Mapping[str, Any]) -> RpartCall:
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
    request = Request("rpart", (formula.replace("\r\n", "\n"),), named_list(values))
    return RpartCall(request, data, terms, given.get("cost", NULL))


def columns_for_r(terms: Iterable[Term], data: pd.DataFrame) -> dict[str, RObject]:
    """Return the columns that the terms read, spelled as they spell them, in the table's order."""
    names = ColumnNames(data.columns)
    found = {(at, name) for term in terms for name in term.columns for at in names.find(name)}
    return {name: column_for_r(data.iloc[:, at]) for at, name in sorted(found)}


def column_for_r(series: pd.Series) -> RObject:
    """Return a column with the type and the doubles that `parity.rpart` gives it."""
    vector = as_vector(series)
    if vector.kind == "character":
        # As text, so that the order of the levels is R's own work.
        return strings(np.array([None, *vector.levels], object)[vector.values].tolist())
    if vector.coded:
        ordered = vector.kind == "ordered"
        return column_to_r(pd.Categorical.from_codes(vector.values - 1, vector.levels, ordered))
    numbers = pd.Series(vector.values)
    if vector.kind == "logical":
        return column_to_r(numbers.astype("boolean"))
    whole = series.dtype.kind in "iu" and not (np.abs(vector.values) >= 2**31).any()
    return column_to_r(numbers.astype("Int64") if whole else numbers)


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


def r_seed(seed: Any) -> RObject:
    if seed is not None and not (isinstance(seed, Integral) and abs(int(seed)) < 2**31):
        raise ControlError(f"seed must be an integer that R can hold, not {seed!r}")
    return to_r(seed if seed is None else int(seed))
