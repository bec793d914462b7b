"""Hand a term's operands to the runtime, in such a way that each row stands alone."""

from typing import Any, NamedTuple

import numpy as np

from parity.base.errors import DataError
from parity.rlang.formula import limits
from parity.rlang.formula.term_functions import function_of, is_by_row, matched_names, parameters_of
from parity.rlang.syntax.expression import Call
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Vec, doubles, warn

#: The functions whose settings may come from the rows. A model keeps them; see `learning`.
WITH_SETTINGS = ("cut", "factor", "ordered", "scale", "poly", "as.Date")
#: The functions that repeat a short vector over the rows, as operators do.
_RECYCLING = ("cbind", "ifelse", "log", "pmax", "pmin")
#: The settings that may have several values.
_SEVERAL = ("breaks", "coefs", "labels", "levels", "na", "table", "vec")


class _Argument(NamedTuple):
    parameter: str
    value: Vec
    #: Whether it reads a column.
    varies: bool


def _single(value: Vec, argument: str) -> float:
    if len(value) != 1 or not (value.is_number or value.type == "logical") or value.missing[0]:
        raise DataError(f"{argument} must be a single number, or TRUE or FALSE")
    return float(value.data[0])


def _aligned(operands: list[Vec]) -> list[Vec]:
    """Repeat the shorter vectors as R does, but for single values."""
    size = max(map(len, operands)) if all(map(len, operands)) else 0
    for x in operands:
        if 1 < len(x) < size:
            warn(f"{len(x)} values are repeated over {size} rows; %in% tests for any of several")
    return [x if len(x) == 1 <= size else x.recycled(size) for x in operands]


def operated(operator: str, x: Vec, y: Vec | None = None) -> Vec:
    """Apply an operator, parentheses or the brackets that take a matrix's column."""
    from parity.rlang.runtime.base import operators

    if y is None:
        return x if operator == "(" else operators.unary(operator, x)
    if operator == "%in%":
        return lift(function_of("is.element")(x, y)).bare()
    if operator == ":":
        from parity.rlang.runtime.base.sequences import seq

        start, stop = (_single(end, "each side of :") for end in (x, y))
        limits.check_size("a:b", abs(stop - start) + 1)
        return lift(seq(start, stop))
    if operator == "[":
        at = _single(y, "a column's number")
        if x.is_text or at not in range(1, x.grid().shape[1] + 1):
            raise DataError(f"there is no column {at:g} here")
        return doubles(x.grid()[:, int(at) - 1])
    return operators.binary(operator, *_aligned([x, y]))


def _setting(name: str, default: Any, value: Vec) -> Any:
    """Return an argument that holds for all rows, as the runtime takes it."""
    if isinstance(default, bool) and name not in ("center", "scale"):
        return bool(_single(value, name))
    if name not in _SEVERAL and len(value) != 1:
        raise DataError(f"{name} must be a single value")
    if name == "pattern" or isinstance(default, str):
        if (text := value.texts()[0]) is None:
            raise DataError(f"{name} cannot be NA")
        return text
    return value


def called(node: Call, operands: list[Vec], varying: list[bool]) -> Vec:
    """Call a function. `varying` says of each operand whether it reads a column."""
    name, function, parameters = node.name, function_of(node.name), parameters_of(node.name)
    if name == "list":  # The coefs of poly(), in the order of alpha and norm2.
        titles = [title for title, _ in node.arguments]
        return lift(function(*operands[:: -1 if titles[0] == "norm2" else 1]))
    if name == "c":
        limits.check_size("c()", sum(map(len, operands)), max(map(len, operands)))
        return lift(function(*operands))
    rows, settings = list[_Argument](), dict[str, Any]()
    for given in map(_Argument, matched_names(node), operands, varying):
        parameter = parameters[given.parameter]
        if is_by_row(parameter):
            rows.append(given)
        elif given.varies and name not in WITH_SETTINGS:
            raise DataError(f"{given.parameter} holds for all rows, so it cannot read a column")
        else:
            settings[parameter.name] = _setting(given.parameter, parameter.default, given.value)
    limits.check_text(
        name, [given.value for given in rows if not given.varies], len(rows), settings
    )
    size, *others = {len(given.value) for given in rows if given.varies} or [None]
    if others:
        raise DataError("c() has joined a column with more values, so rows would meet other rows")
    values = [given.value for given in rows]
    if name in _RECYCLING or size == 0:
        values = _aligned(values)
    elif size and any(len(given.value) != 1 for given in rows if not given.varies):
        raise DataError(f"beside a column, {name}() takes only single values and other columns")
    if "..." in parameters:
        result = lift(function(*values, **settings))
    else:
        named = {given.parameter: value for given, value in zip(rows, values, strict=True)}
        result = lift(function(**named, **settings))
    if len(result) < (size or 0):
        raise DataError(f"{name}() would give all rows one row's value; start it with a column")
    return _result(name, values[0], result, settings)


def _result(name: str, x: Vec, result: Vec, settings: dict[str, Any]) -> Vec:
    if "replacement" in settings:
        limits.check_growth(x, result)
    if name == "scale" and (result.missing & np.isinf(x.data)).any():
        raise DataError("scale() needs finite numbers")
    if name == "cbind":
        result.numbers()
    is_matrix = name in ("I", "cbind") or result.dim[1:] not in ((), (1,))
    return result if is_matrix else result.bare()
