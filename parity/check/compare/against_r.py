"""Fit the same model in real R, and compare bit for bit."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import RError, RNotInstalledError, RSessionError
from parity.bridge.session import R
from parity.check.compare.results import RCheck
from parity.check.same import Difference, differences
from parity.models.common.inputs.tables import as_table
from parity.models.common.model import Model
from parity.models.common.r_fit import columns_for_r
from parity.models.common.scores import ROUNDED_SCORES, differ_by_rounding, polynomial_terms
from parity.models.rpart.faults import r_faults
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import class_columns
from parity.rlang.formula.terms import parse_term
from parity.rlang.values.robject import named_list


def check_against_r(
    fit: Tree,
    formula: str,
    data: pd.DataFrame,
    arguments: Mapping[str, Any],
    r: R | bool,
) -> tuple[RCheck, dict[str, str]]:
    """Return the check of `fit`, which these inputs gave, and the versions of R and rpart."""

    def checked(session: R) -> RCheck:
        theirs = session.rpart(formula, data, **arguments)
        return with_score_fault(judge(fit, theirs, arguments.get("xval")), session, fit, data)

    return in_r(r, "rpart", checked, lambda error: _refused(fit, arguments, error))


def in_r(
    r: R | bool, package: str, checked: Callable[[R], RCheck], refused: Callable[[RError], RCheck]
) -> tuple[RCheck, dict[str, str]]:
    """Make a check in R, if that is wanted and has the package. Also return both versions."""
    if r is False:
        return RCheck(skipped="R was left out"), {}
    try:
        context = R() if r is True else nullcontext(r)
    except RNotInstalledError as error:
        return RCheck(skipped=f"R was not run; {error}", missing=True), {}
    with context as session:
        # rpart comes with R.
        if package != "rpart" and not session.eval(f'nzchar(system.file(package = "{package}"))'):
            advice = f"R has no {package}; run `parity r install --with {package}`"
            return RCheck(skipped=advice, missing=True), {}
        try:
            check = checked(session)
        except RSessionError:
            raise
        except RError as error:
            check = refused(error)
        known = session.versions()
    return check, {name: known[name] for name in ("R", package) if name in known}


def with_score_fault(check: RCheck, session: R, fit: Model, data: Any) -> RCheck:
    """Where the fits differ, ask R for the formula's polynomials, and say if they are not ours."""
    data, pairs = as_table(data), []
    for term in map(parse_term, polynomial_terms(fit.inputs) if check.differences else ()):
        given: dict[str, Any] = {
            "term": term.text,
            "columns": named_list(columns_for_r([term], data)),
        }
        theirs = session.eval_object("as.numeric(eval(str2lang(term), columns))", **given)
        pairs.append((term.evaluate(data).values, theirs.data))
    faults = (*check.faults, ROUNDED_SCORES) if differ_by_rounding(pairs) else check.faults
    return replace(check, faults=faults)


def _refused(fit: Tree, arguments: Mapping[str, Any], error: RError) -> RCheck:
    faults = tuple(r_faults(fit, xval=arguments.get("xval")))
    if any(fault.spoils == "tree" for fault in faults):
        return RCheck(faults=faults, skipped="R gives no tree")
    return RCheck((f"Python gives a tree, and R an error: {error}",), faults)


def judge(ours: Tree, theirs: Tree, xval: Any = None) -> RCheck:
    """Compare all but the parts that a known fault of R spoils."""
    faults = tuple(r_faults(ours, theirs.frame, xval=xval))
    spoiled = {fault.spoils for fault in faults}
    found = differences(ours, _mended(theirs, ours, spoiled))
    if found and "tree" in spoiled:
        return RCheck(faults=faults, tree=theirs, skipped="R's tree cannot be trusted")
    return RCheck(in_words(found), faults, theirs)


def in_words(found: Iterable[Difference]) -> tuple[str, ...]:
    return tuple(
        f"fit{one.path}: {one.ours!r} in Python, {one.theirs!r} in R"
        + (f", and {one.more:,} more like it." if one.more else ".")
        + (f" {one.hint}" if "seed" not in one.hint and one.hint else "")
        for one in found
    )


def _mended(theirs: Tree, ours: Tree, spoiled: set[str]) -> Tree:
    """Put our values in the place of R's spoiled ones, so that the rest is still compared."""
    nodes, cp_rows = theirs.nodes, theirs.cp_rows
    if "probabilities" in spoiled and np.shape(ours.yval2) == np.shape(theirs.yval2):  # type: ignore[arg-type]
        assert ours.yval2 is not None and theirs.yval2 is not None
        yval2 = theirs.yval2.copy()
        class_columns(yval2)[1][:] = class_columns(ours.yval2)[1]
        nodes = replace(nodes, yval2=yval2)
    if "cptable" in spoiled and len(nodes) == len(ours.nodes):
        nodes, cp_rows = replace(nodes, complexity=ours.nodes.complexity), ours.cp_rows
    if "xerror" in spoiled and cp_rows is not None and ours.cp_rows is not None:
        same_size = len(cp_rows) == len(ours.cp_rows)
        cp_rows = np.hstack((cp_rows[:, :3], ours.cp_rows[:, 3:])) if same_size else cp_rows
    return replace(theirs, nodes=nodes, cp_rows=cp_rows)
