"""The functions that a formula may call."""

import inspect
import math
from collections.abc import Callable
from functools import cache

import numpy as np

from parity.base.errors import did_you_mean
from parity.rlang.runtime import arithmetic, as_date, bounds, factors, logic, scaling
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, walk
from parity.rlang.values.coercion import (
    Refusal,
    Value,
    aligned,
    as_logical,
    as_numeric,
    as_text,
    combine,
    integers,
    numbers,
    texts,
    warn,
)
from parity.rlang.values.robject import NA_REAL


def _unchanged(x: Value) -> Value:
    return x


def _offset(object: Value) -> Value:
    numbers(object)
    return object


def _as_integer(x: Value) -> Value:
    return integers(np.trunc(as_numeric(x).values))


def _cbind(*columns: Value) -> Value:
    if not columns:
        raise Refusal("cbind() needs at least one column")
    parts = [as_numeric(part) if part.is_factor else part for part in aligned(*columns)]
    return Value("matrix", np.column_stack([numbers(part) for part in parts]))


def _surv(
    time: Value, time2: Value | None = None, event: Value | None = None, type: Value | None = None
) -> Value:
    if (time2 is not None and event is not None) or (type is not None and texts(type) != ["right"]):
        raise Refusal(
            "rpart fits only right-censored times, Surv(time, status); "
            "start and stop times are not supported"
        )
    given = event if time2 is None else time2
    status = np.ones(len(time)) if given is None else numbers(given)
    if len(status) != len(time):
        raise Refusal("time and status have different lengths")
    present = status[~np.isnan(status)]
    status = status - (present.max(initial=0) == 2)
    valid = (status == 0) | (status == 1)
    if (invalid := len(present) - valid.sum()) > 0:
        warn(
            f"a status is 0/1, 1/2 or logical, so {invalid} other values count as missing; "
            "name the event, as in Surv(time, status == 2)"
        )
    return Value("surv", np.column_stack([numbers(time), np.where(valid, status, NA_REAL)]))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": _unchanged,
    "Surv": _surv,
    "abs": arithmetic.absolute,
    "as.Date": as_date.as_date,
    "as.character": lambda x: as_text(x),
    "as.factor": factors.as_factor,
    "as.integer": _as_integer,
    "as.logical": lambda x: as_logical(x),
    "as.numeric": lambda x: as_numeric(x),
    "as.ordered": factors.as_ordered,
    "c": combine,
    "cbind": _cbind,
    "ceiling": arithmetic.elementwise(np.ceil),
    "cut": factors.cut,
    "exp": arithmetic.elementwise(np.exp, math.exp),
    "factor": factors.factor,
    "floor": arithmetic.elementwise(np.floor),
    "ifelse": logic.ifelse,
    "is.na": logic.is_na,
    "list": scaling.polynomials,
    "log": arithmetic.log,
    "log10": arithmetic.log10,
    "log1p": arithmetic.elementwise(np.log1p, math.log1p),
    "log2": arithmetic.log2,
    "offset": _offset,
    "ordered": factors.ordered,
    "pmax": bounds.pmax,
    "pmin": bounds.pmin,
    "poly": scaling.poly,
    "round": bounds.rounded,
    "scale": scaling.scale,
    "sqrt": arithmetic.elementwise(np.sqrt),
}
_VARIADIC = ("c", "cbind", "pmin", "pmax")
_R_NAMES = {"include_lowest": "include.lowest", "dig_lab": "dig.lab"}


@cache
def _parameters(function: str) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(FUNCTIONS[function]).parameters
    return {_R_NAMES.get(name, name): parameter for name, parameter in parameters.items()}


def is_operation(node: Call) -> bool:
    """Say whether the parser made this call of an operator or of parentheses."""
    return isinstance(node.function, Name) and not (
        node.function.span.text or node.name in FUNCTIONS
    )


def checked(root: Node) -> Node:
    """Return a parsed expression, unless it calls a function that formulas lack, or wrongly."""
    for node in walk(root):
        if isinstance(node, Call) and not is_operation(node):
            name = node.name if isinstance(node.function, Name) else deparse(node.function)
            if name not in FUNCTIONS and name != "survival::Surv":
                nearest = did_you_mean(name[:100], FUNCTIONS)
                advice = nearest or " Compute the term as a column of the table first."
                raise node.function.span.error(f"a formula has no function {name[:100]!r}.{advice}")
            parameters_of(node)
    return root


def arguments_of(node: Call) -> dict[str, Node]:
    """Return the arguments of a function by the names of its parameters, as R spells them."""
    positions = parameters_of(node) or {}
    return {_R_NAMES.get(name, name): node.operands[at] for name, at in positions.items()}


def parameters_of(node: Call) -> dict[str, int] | None:
    """Return the position of each parameter's argument; None if it takes any number of them."""
    if node.name in _VARIADIC:
        return None
    parameters = _parameters(node.name)
    leading = [name for name, p in parameters.items() if p.kind != p.KEYWORD_ONLY]
    named = [(name, at) for at, (name, _) in enumerate(node.arguments)]
    matched, extra = match_arguments(named, list(parameters))
    takes = f"{node.name}() takes {', '.join(parameters)}"
    for name in filter(None, (name for name, _ in extra)):
        raise node.span.error(f"the argument {name[:40]!r} is unknown or repeated; {takes}")
    if extra or any(key not in leading and not named[at][0] for key, at in matched.items()):
        raise node.span.error(f"there are too many arguments; {takes}")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in matched:
            raise node.span.error(f"the argument {name!r} is missing; {takes}")
    return {parameters[name].name: at for name, at in matched.items()}
