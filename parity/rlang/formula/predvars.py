"""The terms of a model that R fitted, as R would compute them on new rows."""

from dataclasses import replace

from parity.base.errors import DataError, FormulaError, ModelFileError
from parity.rlang.formula.term_functions import arguments_of
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call
from parity.rlang.syntax.language import from_language
from parity.rlang.values.robject import RObject


def saved_terms(terms: RObject) -> dict[str, Term | None]:
    """Return each variable of an R ``terms`` object by its name in the model frame.

    It is None if formulas lack a function that it calls, if it is a matrix that no function made,
    or if R did not keep what it took from the training rows, as with ``cut(x, 4)``.
    """
    classes = terms.attr("dataClasses")
    variables = terms.attr("variables").items()[1:]
    computed = terms.attr("predvars").items()[1:] or variables
    if classes.type != "character" or not 0 < len(variables) == len(computed) <= len(classes.names):
        raise ModelFileError("the model's terms are missing or damaged")
    return {
        str(name): _term(str(name), str(kind), code)
        for name, kind, (_, code) in zip(classes.names, classes.data, computed, strict=False)
    }


def _term(name: str, kind: str, code: RObject) -> Term | None:
    try:
        term = parse_term(deparse(from_language(code), exact=True))
        if code.type != "symbol":
            # The model has the levels in their order, and finds each by its label.
            while isinstance(term.node, Call) and term.node.name == "relevel":
                term = term.computed_by(arguments_of(term.node)["x"])
            term = replace(term, label=name, name=name)
        if kind.startswith("nmatrix.") and kind != f"nmatrix.{len(term.split())}":
            return None
        return None if term.depends_on_rows else term
    except (FormulaError, DataError):
        return None
