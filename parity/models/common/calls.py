"""The R call that a model echoes, and that call without the values that were spelled out in it."""

import math
import re
from collections.abc import Iterator
from itertools import takewhile

from parity.base.errors import FormulaError
from parity.rlang.syntax.expression import Constant, Name
from parity.rlang.syntax.parser import check_length
from parity.rlang.syntax.tokens import tokenize
from parity.rlang.text.names import quote_name

#: These hold a value for each class, predictor or control, and never for each row.
_SETTINGS = (
    "parms", "control", "cost", "classwt", "cutoff", "sampsize", "contrasts", "var.monotone",
)  # fmt: skip
_FOLDS = "xval"
_GATHERING = ("c", "list", "structure", "data.frame", "cbind", "rbind", "matrix", "factor")
#: Any function with more constants gathers them too, and so does any longer text.
_FEW_CONSTANTS, _LONG_TEXT = 3, 100
_FUNCTION = re.compile(r"([\w.:]+|`[^`]+`)(?=\()")


def call_arguments(text: str) -> Iterator[tuple[str | None, str]]:
    """Yield the name and the text of each argument of a call."""
    check_length(text)
    depth = start = 0
    name = last_name = None
    for span, mark, leaf in tokenize(text):
        depth += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
        if mark == "":
            raise span.error("the call is not complete")
        if (depth, mark) in ((1, ","), (0, ")")) and (value := text[start : span.start].strip()):
            yield name, value
        if (depth, mark) == (0, ")"):
            return
        if depth == 1 and mark in ("(", ",", "="):
            name, start = last_name if mark == "=" else None, span.end
        last_name = leaf.name if isinstance(leaf, Name) else None


def without_values(call: str) -> str:
    """Return a call in which an argument that spells out values stands as its own name.

    Examples
    --------
    >>> without_values("lm(formula = y ~ x, data = d, subset = x > 1, weights = c(2.5, 7))")
    'lm(formula = y ~ x, data = d, subset = x > 1, weights = weights)'
    """
    if not (function := _FUNCTION.match(call)):
        return "NULL" if call else call
    try:
        given = list(call_arguments(call))
        kept = [(name, _kept(name, text)) for name, text in given]
    except FormulaError:
        return f"{function[0]}()"
    return call if kept == given else _written(function[0], kept)


def _written(function: str, arguments: list[tuple[str | None, str]]) -> str:
    listed = (f"{quote_name(name)} = {text}" if name else text for name, text in arguments)
    return f"{function}({', '.join(listed)})"


def _kept(name: str | None, text: str) -> str:
    if name in _SETTINGS:
        if _FOLDS not in text or not (function := _FUNCTION.match(text)):
            return text
        given = list(call_arguments(text))
        kept = [(key, _kept(key, part) if key == _FOLDS else part) for key, part in given]
        return text if kept == given else _written(function[0], kept)
    is_formula = name == "formula" and "~" in text
    return text if is_formula or not _spells_values(text) else quote_name(name or "values")


def _spells_values(text: str) -> bool:
    """Go by the tokens, since the parser takes only what a formula may have."""
    spare: list[float] = [math.inf]  # In each open bracket, how many more constants may stand.
    tokens = list(takewhile(lambda token: token.mark != "", tokenize(f"({text})")))
    for before, (_, mark, leaf), after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if mark == "(":
            gathers = isinstance(before.leaf, Name) and before.leaf.name in _GATHERING
            spare.append(0 if gathers else _FEW_CONSTANTS)
        elif mark in ("[", "{"):
            spare.append(math.inf)
        elif mark in (")", "]", "}"):
            spare.pop()
        elif mark == ":" and len(spare) == 1 and not isinstance(after.leaf, Name):
            return True  # R writes a run of integers so.
        elif isinstance(leaf, Constant):
            spare[-1] -= before.mark in ("(", ",", "=", "-", ":") and after.mark in (",", ")")
            is_table = "\n" in str(leaf.value) or len(str(leaf.value)) > _LONG_TEXT
            if spare[-1] < 0 or is_table:
                return True
    return False
