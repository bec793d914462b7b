"""The call of randomForest that stands for one of `random_forest`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.arguments import labels_of, na_rule, numbers
from parity.models.forest.design import NA_ACTIONS
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language, to_language
from parity.rlang.syntax.parser import parse_sides
from parity.rlang.values.robject import RObject, call, doubles, logicals, symbol

#: The arguments, with R's names, in the order of the call.
_ARGUMENTS = (
    "ntree", "mtry", "weights", "replace", "classwt", "cutoff", "strata", "sampsize", "nodesize",
    "maxnodes", "importance", "n_perm", "norm_votes", "keep_inbag", "subset", "na_action",
)  # fmt: skip
R_NAMES = {name: name.replace("_", ".") for name in _ARGUMENTS} | {"n_perm": "nPerm"}
PER_ROW = ("weights", "strata", "subset")
_FLAGS = {"replace": True, "importance": False, "norm_votes": True, "keep_inbag": False}
#: The line length, in bytes, past which R breaks the call that it echoes.
_CUTOFF = 60


def r_call(formula: Any, arguments: Mapping[str, Any]) -> RObject:
    """Return the call. The data, and what has a value per row, stand as their arguments' names."""
    if isinstance(formula, str):
        sides = map(to_language, parse_sides(formula))
        parts = {"formula": call("~", *sides), "data": symbol("data")}
    else:
        parts = {"x": symbol("x"), "y": symbol("y")}
    for name, r_name in R_NAMES.items():
        value = arguments.get(name)
        if value is not None and not (name in _FLAGS and value == _FLAGS[name]):
            parts[r_name] = _argument(name, value)
    return call("randomForest", **parts)


def call_text(code: RObject) -> str:
    """Return a call as a forest's print shows it."""
    return deparse(from_language(code), _CUTOFF).replace("\n", " ")


def _argument(name: str, value: Any) -> RObject:
    if name in PER_ROW:
        return symbol(name)
    if name in _FLAGS:
        return logicals([bool(value)])
    if name == "na_action":
        return symbol(f"na.{na_rule(value, *NA_ACTIONS)}")
    if isinstance(value, pd.Series):
        value = value.to_dict()
    named = isinstance(value, Mapping)
    values = [doubles([x]) for x in np.ravel(numbers(name, [*value.values()] if named else value))]
    if named:
        return call("c", **dict(zip(labels_of(value), values, strict=False)))
    return values[0] if len(values) == 1 else call("c", *values)
