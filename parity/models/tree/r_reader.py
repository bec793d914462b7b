"""Make a DevianceTree from the list that R's tree returns. The list may come from any file."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.base.errors import FormulaError, ModelFileError
from parity.engine.tree.records import LEAF
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Variable
from parity.models.common.r_fields import (
    as_matrix,
    as_numbers,
    as_texts,
    as_whole,
    data_classes,
    kept,
    removed_from,
    row_index,
)
from parity.models.tree.consistency import validate
from parity.models.tree.design import columns_of
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import Nodes, Training
from parity.models.tree.r_call import call_text
from parity.rlang.formula.predvars import saved_terms
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.robject import NA_REAL, NULL, RObject


def tree_from_r(fit: RObject) -> DevianceTree:
    """Return the DevianceTree of R's fit, or raise ModelFileError. Nothing in it is run."""
    frame, classes = fit.get("frame"), data_classes(fit.get("terms"))
    if frame.type != "list":
        raise ModelFileError("the fit has no frame")
    names = as_texts(frame.get("var").attr("levels"), "frame$var")[1:]
    levels = as_texts(frame.get("yval").attr("levels"), "classes")
    variables = tuple(_variable(name, classes.get(name), fit.attr("xlevels")) for name in names)
    response, terms = _terms(fit.get("terms"), names)
    tree = DevianceTree(
        call=call_text(fit.get("call")),
        response=response.text,
        variables=variables,
        terms=tuple(term.text for term in terms),
        levels=levels,
        nodes=_nodes(frame, bool(levels)),
        training=_training(fit),
        inputs=Inputs.assumed(terms, variables, classes),
        removed=tuple(f"frame${name}" for name in removed_from(frame, "dev")),
    )
    return validate(tree)


def _variable(name: str, r_class: str | None, xlevels: RObject) -> Variable:
    if r_class == "character":
        raise ModelFileError(
            f"R's tree took the text {name!r} as missing in every row; make it a factor and refit"
        )
    levels = as_texts(xlevels.get(name), f"levels of {name!r}")
    if r_class in ("factor", "ordered") and not levels:
        raise ModelFileError(f"the fit's xlevels lack the levels of {name!r}")
    kind: Any = r_class if r_class in ("ordered", "logical") else "factor" if levels else "numeric"
    return Variable(name, kind, levels)


def _terms(terms: RObject, names: tuple[str, ...]) -> tuple[Term, list[Term]]:
    """Return the response and the predictors. One that cannot be computed must be a column."""
    saved = {} if kept(terms) is NULL else saved_terms(terms)
    try:
        known = {part.name: part for term in saved.values() if term for part in columns_of(term)}
        response, *found = (
            known.get(name) or replace(parse_term(quote_name(name)), name=name)
            for name in (next(iter(saved), "y"), *names)
        )
    except FormulaError as error:
        raise ModelFileError(f"the tree's names cannot be read: {error}") from None
    return response, found


def _nodes(frame: RObject, classifying: bool) -> Nodes:
    column = as_whole(frame.get("var"), "frame$var") + (LEAF - 1)
    cuts, dev = as_texts(frame.get("splits"), "frame$splits"), kept(frame.get("dev"))
    deviance = np.full(len(column), NA_REAL) if dev is NULL else as_numbers(dev, "frame$dev")
    return Nodes(
        column=column,
        n=as_numbers(frame.get("n"), "frame$n"),
        dev=deviance,
        yval=as_numbers(frame.get("yval"), "frame$yval"),
        cutleft=cuts[: len(column)],
        cutright=cuts[len(column) :],
        yprob=as_matrix(frame.get("yprob"), "frame$yprob") if classifying else None,
    )


def _training(fit: RObject) -> Training | None:
    if removed_from(fit, "where"):
        return None
    where = as_whole(fit.get("where"), "where")
    index = row_index(fit.get("where").attr("names"), len(where), np.empty(0, np.int32))
    # The tree of a prediction has no response, but still the weights of the training rows.
    y, weights = (
        None if removed_from(fit, "y", name) else as_numbers(fit.get(name), name)
        for name in ("y", "weights")
    )
    return Training(index, where, y, weights)
