"""The parts of an R fit that are code: its terms, its call and its functions.

R evaluates the terms in ``predict``, and the call in ``model.frame``, which rpart.plot uses. A
Tree's text may come from any file, so only what our formula parser accepts becomes a call.
"""

from contextlib import suppress
from dataclasses import fields

import numpy as np

from parity.base.errors import FormulaError, ModelFileError
from parity.models.common.calls import call_arguments
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import Control, Method
from parity.rlang.formula.term_functions import checked
from parity.rlang.formula.terms import Term, parse_formula, parse_term
from parity.rlang.syntax.expression import Node, operands_of
from parity.rlang.syntax.language import to_language
from parity.rlang.syntax.parser import parse_expression, parse_sides
from parity.rlang.values.robject import (
    GLOBAL_ENVIRONMENT,
    RObject,
    call,
    doubles,
    integers,
    named_list,
    strings,
    symbol,
)

_ARGUMENTS = {"data", "weights", "subset", "method", "model", "x", "y", "parms", "control", "cost"}
_ARGUMENTS |= {field.name for field in fields(Control)}
#: R calls whatever ``na.action`` names.
_NA_ACTIONS = ("na.rpart", "na.omit", "na.exclude", "na.fail", "na.pass")
#: Functions that only gather their arguments, allowed in a call beside those of formulas.
_CONTAINERS = ("list", "matrix", "rpart.control")
_MAX_CONTAINER_DEPTH = 4
#: R's terms hold a matrix of variables by predictors, which at this size takes 1 GB.
_MAX_VARIABLES = 16_000

_FORMALS = {
    "summary": ("yval", "dev", "wt", "ylevel", "digits"),
    "print": ("yval", "ylevel", "digits", "nsmall"),
    "text": ("yval", "dev", "wt", "ylevel", "digits", "n", "use.n"),
}


def fit_terms(tree: Tree) -> RObject:
    """Return the fit's ``terms``."""
    formula = parse_formula(tree.formula)
    terms = formula.terms()
    every = (terms.response, *terms.whole_predictors, *terms.offsets, *terms.removed)
    if len(every) > _MAX_VARIABLES:
        raise ModelFileError(f"a fit for R can have at most {_MAX_VARIABLES:,} variables")
    count = len(terms.whole_predictors)
    variables = call("list", *(to_language(term.node) for term in every))
    labels = strings(term.label for term in terms.whole_predictors)
    factors = integers(
        np.eye(len(every), count, -1, np.int32, order="F"),
        dimnames=RObject("list", [strings(term.label for term in every), labels]),
    )
    response = {"anova": "numeric", "class": "factor"}.get(tree.method, "nmatrix.2")
    kinds, predvars, first = [response], [term.node for term in every], 0
    for at, term in enumerate(terms.whole_predictors, 1):
        width = len(term.split())
        kinds.append(tree.variables[first].kind if width == 1 else f"nmatrix.{width}")
        if operands_of(term.node, "scale", "poly"):
            kinds[-1] = f"nmatrix.{width}"
        predvars[at] = _learned(term, dict(tree.inputs.learned))
        first += width
    classes = strings(
        kinds,
        names=strings(term.name for term in every[: count + 1]),
    )
    offsets = {"offset": integers(np.arange(len(terms.offsets)) + count + 2)}
    return call("~", to_language(formula.left), to_language(formula.right)).with_attributes(
        {
            "variables": variables,
            **(offsets if terms.offsets else {}),
            "factors": factors,
            "term.labels": labels,
            "order": integers(np.ones(count)),
            "intercept": integers([1]),
            "response": integers([1]),
            "class": strings(["terms", "formula"]),
            ".Environment": GLOBAL_ENVIRONMENT,
            "predvars": call("list", *map(to_language, predvars)),
            "dataClasses": classes,
        }
    )


def _learned(whole: Term, learned: dict[str, str]) -> Node:
    """Return a term with what its columns learned, which is what R computes on new rows."""
    text = learned.get(whole.split()[0].text)
    node = parse_term(text).node if text else whole.node
    return (operands_of(node, "[") or [node])[0] if text else node


def _argument(text: str, depth: int = 0) -> RObject:
    """Return an argument as code if it is known to be harmless, or else as one long name."""
    head = text.partition("(")[0]
    with suppress(FormulaError):
        if head in _CONTAINERS and text.endswith(")") and depth < _MAX_CONTAINER_DEPTH:
            parts = [(name, _argument(value, depth + 1)) for name, value in call_arguments(text)]
            return RObject("language", [(None, symbol(head)), *parts])
        return to_language(checked(parse_expression(text)))
    return symbol(" ".join(text.replace("\0", " ").split())[:1000] or "?")


def fit_call(tree: Tree, terms: RObject) -> RObject:
    """Return the fit's ``call``, with those of its arguments that rpart knows."""
    arguments = {"formula": RObject("language", terms.data)}
    with suppress(FormulaError):
        for name, text in call_arguments(tree.call):
            if name == "formula":
                with suppress(FormulaError):
                    arguments[name] = call("~", *map(to_language, map(checked, parse_sides(text))))
            elif name in _ARGUMENTS or (name == "na.action" and text in _NA_ACTIONS):
                arguments[str(name)] = _argument(text)
    return call("rpart", **arguments)


def fit_functions(method: Method) -> RObject:
    """Return the fit's ``functions``, which R's print, summary and text call.

    They are rpart's code, so each is a stub that takes the real one from a throwaway fit::

        function(yval, ...) rpart::rpart(y ~ x, list(y = 1:2, x = 1:2), method = "class",
                                         xval = 0)$functions$print(yval, ...)
    """
    pair = call(":", doubles([1]), doubles([2]))
    response = call(call("::", symbol("survival"), symbol("Surv")), symbol("y"))
    throwaway = call(
        call("::", symbol("rpart"), symbol("rpart")),
        call("~", response if method == "exp" else symbol("y"), symbol("x")),
        call("list", y=pair, x=pair),
        method=strings(method),
        xval=doubles([0]),
    )

    def stub(name: str) -> RObject:
        real = call("$", call("$", throwaway, symbol("functions")), symbol(name))
        formals = RObject("pairlist", [(formal, symbol("")) for formal in _FORMALS[name]])
        return RObject("closure", (formals, call(real, *map(symbol, _FORMALS[name]))))

    return named_list(
        {name: stub(name) for name in _FORMALS if name != "print" or method == "class"}
    )
