"""The functions that a formula may call: those of the runtime that work row by row.

A formula can come from a file, so only functions whose time and memory have a bound are here.
A module is imported when a formula first calls one of its functions.
"""

import inspect
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from parity.base.errors import did_you_mean
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, operands_of, walk

#: By module of the runtime, R's names. Python's is the same in snake case, or follows a colon.
_BY_MODULE = {
    "base.binding": "cbind",
    "base.cut": "cut findInterval",
    "base.dates": "as.Date:dates_of months weekdays",
    "base.factors": "as.factor as.ordered factor ordered",
    "base.logic": "ifelse xor",
    "base.maths": """abs:abs_ atan ceiling cos exp expm1 factorial floor log log10 log1p log2 pmax
        pmin round:round_ sign signif sin sqrt tan tanh trunc""",
    "base.regex": "grepl gsub sub",
    "base.scale": "scale",
    "base.sets": "is.element:is_in match",
    "base.text": """endsWith:ends_with_text nchar nzchar paste paste0 startsWith:starts_with_text
        substr substring tolower toupper trimws""",
    "base.types": """I:as_is as.character as.double:as_numeric as.integer as.logical as.numeric
        is.finite is.infinite is.na is.nan""",
    "base.vectors": "c list:list_",
    "dplyr.conditions": "between coalesce if_else na_if near",
    "lubridate": "day:mday dmy mday mdy month quarter wday week yday year ymd",
    "readr": "parse_number",
    "stats.distributions": "dnorm plogis pnorm qlogis qnorm",
    "stats.factors": "relevel",
    "stats.offset": "offset",
    "stats.poly": "poly",
    "stringr": """str_c str_count str_detect str_ends str_extract str_length str_remove
        str_remove_all str_replace str_replace_all str_squish str_starts str_sub str_to_lower
        str_to_title str_to_upper str_trim""",
    "survival": "Surv",
}
#: By R's name, the module and Python's name.
FUNCTIONS = {
    name: (module, own or re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", name).lower())
    for module, entries in _BY_MODULE.items()
    for name, _, own in (entry.partition(":") for entry in entries.split())
}
#: The parameters that take a value for each row, as R's dots do. Any other holds for all rows.
_BY_ROW = {
    "x", "y", "base", "condition", "digits", "end", "event", "false", "first", "last", "left",
    "missing", "no", "object", "p", "prefix", "q", "right", "start", "stop", "string", "suffix",
    "test", "text", "time", "time2", "true", "yes",
}  # fmt: skip
_R_NAMES = {"skipna": "na.rm", "ordered_result": "ordered_result"}
#: Those whose dots may have names, which change no value.
_NAMED_DOTS = ("c", "cbind", "list", "pmin", "pmax")


@cache
def function_of(name: str) -> Callable[..., Any]:
    module, own = FUNCTIONS[name]
    return getattr(import_module(f"parity.rlang.runtime.{module}"), own)


def package_of(name: str) -> str:
    return FUNCTIONS[name][0].partition(".")[0]


@cache
def parameters_of(function: str) -> dict[str, inspect.Parameter]:
    """Return the parameters by R's names. ``collapse`` would join the rows, so it is not one."""
    mark = "." if package_of(function) in ("base", "stats") else "_"
    return {
        "..." if p.kind == p.VAR_POSITIONAL else _R_NAMES.get(name, name.replace("_", mark)): p
        for name, p in inspect.signature(function_of(function)).parameters.items()
        if p.kind != p.VAR_KEYWORD and name != "collapse"
    }


def is_by_row(parameter: inspect.Parameter) -> bool:
    is_flag = isinstance(parameter.default, bool)
    return parameter.kind == parameter.VAR_POSITIONAL or (parameter.name in _BY_ROW and not is_flag)


def is_operation(node: Call) -> bool:
    """Say whether the parser made this call of an operator or of parentheses."""
    return isinstance(node.function, Name) and not (
        node.function.span.text or node.name in FUNCTIONS
    )


def checked(root: Node) -> Node:
    """Return a parsed expression, unless it calls a function that formulas lack, or wrongly."""
    for node in walk(root):
        if isinstance(node, Call) and not is_operation(node):
            name, head = node.name, node.function
            if name not in FUNCTIONS:
                nearest = did_you_mean(name[:100], FUNCTIONS)
                advice = nearest or " Compute the term as a column of the table first."
                raise head.span.error(f"a formula has no function {deparse(head)[:100]!r}.{advice}")
            if (given := operands_of(head, "::")) and given[0] != Name(package_of(name)):
                raise head.span.error(f"a formula has only {package_of(name)}::{name}")
            if given and name == "offset":
                raise head.span.error("R takes this for a predictor; write offset() alone")
            matched_names(node)
    return root


def arguments_of(node: Call) -> dict[str, Node]:
    """Return the arguments of a function by the names of its parameters, as R spells them."""
    return dict(zip(matched_names(node), node.operands, strict=True))


def matched_names(node: Call) -> list[str]:
    """Return the name of the parameter that takes each argument; "..." for R's dots."""
    parameters = parameters_of(node.name)
    named = [(name, at) for at, (name, _) in enumerate(node.arguments)]
    known = [name for name in parameters if name != "..."]
    has_dots = "..." in parameters
    matched, extra = match_arguments(named, *(([], known) if has_dots else (known, [])))
    takes = f"{node.name}() takes {', '.join(parameters)}"
    for name, _ in extra:
        if name and (node.name not in _NAMED_DOTS or name in known):
            raise node.span.error(f"the argument {name[:40]!r} is unknown or repeated; {takes}")
    unnamed = [parameters[key] for key, at in matched.items() if not named[at][0]]
    if (extra and not has_dots) or any(p.kind == p.KEYWORD_ONLY for p in unnamed):
        raise node.span.error(f"there are too many arguments; {takes}")
    found = {at: name for name, at in matched.items()}
    names = [found.get(at, "...") for at in range(len(named))]
    for name, parameter in parameters.items():
        if (parameter.default is parameter.empty or name == "x") and name not in names:
            raise node.span.error(f"the argument {name!r} is missing; {takes}")
    return names
