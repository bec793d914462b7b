"""The functions that a formula may call, and R's matching of their arguments."""

import inspect
import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from parity.base.errors import did_you_mean
from parity.rlang.formula import arithmetic, factors, logic
from parity.rlang.formula.syntax import Span
from parity.rlang.formula.values import (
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
from parity.rlang.robject import NA_REAL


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
    "(": _unchanged,
    "I": _unchanged,
    "Surv": _surv,
    "abs": arithmetic.absolute,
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
    "log": arithmetic.log,
    "log10": arithmetic.log10,
    "log1p": arithmetic.elementwise(np.log1p, math.log1p),
    "log2": arithmetic.log2,
    "offset": _offset,
    "ordered": factors.ordered,
    "sqrt": arithmetic.elementwise(np.sqrt),
    "survival::Surv": _surv,
}
#: The functions that give several columns, which only a response can be.
MATRIX_FUNCTIONS = ("cbind", "Surv", "survival::Surv")
_VARIADIC = ("c", "cbind")
_R_SPELLING = {"include_lowest": "include.lowest", "dig_lab": "dig.lab"}


@cache
def _parameters(function: str) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(FUNCTIONS[function]).parameters
    return {_R_SPELLING.get(name, name): parameter for name, parameter in parameters.items()}


def check_function(function: str, span: Span) -> None:
    """Refuse a function that formulas do not have."""
    if function not in FUNCTIONS or function == "(":
        nearest = did_you_mean(function[:100], FUNCTIONS)
        advice = nearest or " Compute the term as a column of the table first."
        raise span.error(f"a formula has no function {function[:100]!r}.{advice}")


def match_arguments(function: str, names: Sequence[str | None], span: Span) -> list[str] | None:
    """Return each argument's parameter, found by name, by a name's start and then by position.

    The result is None for a function that takes any number of values.
    """
    if function in _VARIADIC:
        return None
    parameters = _parameters(function)
    takes = f"{function}() takes {', '.join(parameters)}"
    matched: dict[int, str] = {}
    for at, name in enumerate(names):
        if name is not None:
            found = [known for known in parameters if known.startswith(name) and known not in names]
            found = [name] if name in parameters else found
            if len(found) != 1 or found[0] in matched.values():
                raise span.error(f"the argument {name[:40]!r} is unknown or repeated; {takes}")
            matched[at] = found[0]
    free = [
        name
        for name, parameter in parameters.items()
        if name not in matched.values() and parameter.kind != parameter.KEYWORD_ONLY
    ]
    unnamed = [at for at, name in enumerate(names) if name is None]
    if len(unnamed) > len(free):
        raise span.error(f"there are too many arguments; {takes}")
    matched.update(zip(unnamed, free, strict=False))
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in matched.values():
            raise span.error(f"the argument {name!r} is missing; {takes}")
    return [parameters[matched[at]].name for at in range(len(names))]
