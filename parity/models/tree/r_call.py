"""The call of R's `tree` that stands for one of ours."""

from collections.abc import Mapping
from typing import Any

from parity.models.common.arguments import choose, na_rule
from parity.models.tree.design import NA_ACTIONS
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call
from parity.rlang.syntax.language import from_language, to_language
from parity.rlang.syntax.parser import parse_sides
from parity.rlang.values.robject import RObject, call, doubles, strings, symbol

SPLITS = ("deviance", "gini")
#: The line length, in bytes, past which R breaks the call that a summary echoes.
_CUTOFF = 60


def r_call(formula: str, arguments: Mapping[str, Any]) -> RObject:
    """Return the call. The data, and what has a value per row, stand as their arguments' names."""
    given = {name: value for name, value in arguments.items() if value is not None}
    parts = {"formula": call("~", *map(to_language, parse_sides(formula))), "data": symbol("data")}
    parts |= {name: symbol(name) for name in ("weights", "subset") if name in given}
    if "na_action" in given:
        parts["na.action"] = symbol(f"na.{na_rule(given['na_action'], *NA_ACTIONS)}")
    if "split" in given:
        parts["split"] = strings(choose("split", given["split"], SPLITS))
    controls = [name for name in ("mincut", "minsize", "mindev") if name in given]
    numbers: dict[str, RObject] = {name: doubles([given[name]]) for name in controls}
    if "nobs" in given:
        numbers = {"control": call("tree.control", nobs=doubles([given["nobs"]]), **numbers)}
        last = {"split": parts.pop("split")} if "split" in parts else {}
        return call("tree", **parts, **numbers, **last)
    return call("tree", **parts, **numbers)


def call_text(code: RObject) -> str:
    node = from_language(code)
    # Node numbers are written as integers: 5L.
    return deparse(node, _CUTOFF, exact=isinstance(node, Call) and node.name == "snip.tree")
