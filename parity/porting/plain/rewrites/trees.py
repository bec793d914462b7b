"""rpart's trees, through parity's own functions."""

import ast
from typing import Any

import numpy as np

from parity.base.errors import ParityError
from parity.porting import rlike
from parity.porting.plain.calls import rlike_name
from parity.porting.plain.facts import CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.models import (
    Fit,
    fit_of,
    fitted_rows,
    labels_next,
    model_of,
    need_own_page,
    scalars,
)
from parity.porting.plain.rewrites.parts import least_error_cp
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import HARMLESS, Match, Unproved, Value, need, rewrite, tells
from parity.porting.rlike.models.trees import CONTROLS


def _literal(node: ast.expr) -> Any:
    """Return a constant, or the rows of a matrix of constants."""
    if not isinstance(node, ast.Call):
        need((constant := Value(node).constant) is not ...)
        return constant
    need(rlike_name(node.func) == "matrix")
    named = {str(word.arg): _literal(word.value) for word in node.keywords}
    try:
        grid = np.asarray(rlike.matrix(*map(_literal, node.args), **named))
    except ParityError:
        raise Unproved from None
    need(grid.dtype.kind in "if" and np.isfinite(grid).all() and min(grid.shape) > 1)
    return [[int(x) if x % 1 == 0 else x for x in row] for row in grid.tolist()]


def tree_parms(parms: Value) -> dict[str, Any]:
    tree = parms.tree
    need(isinstance(tree, ast.Dict) and all(tree.keys))
    assert isinstance(tree, ast.Dict)
    pairs = zip(filter(None, tree.keys), tree.values, strict=True)
    given = {_literal(key): _literal(value) for key, value in pairs}
    need(given.keys() <= {"split", "prior", "loss"})
    return given


@rewrite("rpart_control", takes=HARMLESS)
def rpart_control(m: Match, controls: dict[str, Value]) -> Value:
    need(m.target is not None)
    given = scalars(m, controls)
    return m.plain("D", Facts(kind="rpart control"), [Gap.FORM], CARRIED, D=given)


@rewrite("rpart", takes=ANY)
def rpart(
    m: Match,
    formula: Value,
    data: Value,
    method: Value | None = None,
    subset: Value | None = None,
    parms: Value | None = None,
    control: Value | None = None,
    controls: dict[str, Value] | None = None,
) -> Value:
    options: dict[Any, Any] = scalars(m, ({"method": method} if method else {}) | (controls or {}))
    need(options.keys() <= {"method", *CONTROLS})
    if parms is not None:
        options["parms"] = tree_parms(parms)
    if control is not None:
        need(control.facts.kind == "rpart control" and not controls)
        options[None] = control
    data = fitted_rows(m, formula, data, subset)
    fit = fit_of(m, formula, data, False, classes=method is not None and method.constant != "anova")
    chosen = method.constant if method else None
    classifies = fit.classifies if chosen is None else {"class": True, "anova": False}.get(chosen)
    fit = Fit(fit.predictors, fit.is_simple, fit.response, classifies, fit.rows)
    facts = model_of(m, "rpart", fit, data)
    return m.plain("parity.rpart(F, D, **K)", facts, settles=CARRIED, F=formula, D=data, K=options)


@tells("rpart", "prune", "snip_rpart")
def exact_tree(m: Match, tree: Value | None = None, **others: Any) -> Value:
    return m.exact(Facts("model", kind="rpart", about=tree and tree.facts.about))


@rewrite("prune", takes=KEPT)
def prune(m: Match, tree: Value, cp: Value) -> Value:
    need(tree.facts.kind == "rpart" and (cp.facts.shape, cp.facts.cells) == ("scalar", "number"))
    m.read(cp.facts, HARMLESS)
    is_best = cp.made[0] == "at" and cp.facts.identity == least_error_cp(m, tree.facts)
    facts = tree.facts.but(identity=None)
    return m.plain("T.prune(C)", facts, settles=CARRIED, T=tree, C="min" if is_best else cp)


@rewrite("printcp", "summary", takes=KEPT)
def tree_text(m: Match, x: Value) -> Value:
    need(
        x.facts.kind == "rpart"
        and m.use in ("top", "nothing")
        and "other digits" not in m.walker.used
    )
    return m.plain("T.printcp()" if m.name == "printcp" else "print(T.summary())", T=x)


@rewrite("plot_tree", takes=KEPT)
def picture(m: Match, fit: Value, draw: Value, options: dict[str, Value] | None = None) -> Value:
    need_own_page(m)
    given = options or {}
    need(
        fit.facts.kind == "rpart"
        and "box_col" not in given
        and all(x.facts.shape == "scalar" for x in given.values())
    )
    return m.plain("F(T, **K)", F=draw, T=fit, K=given)


@rewrite("plot", takes=KEPT)
def branches(m: Match, x: Value, options: dict[str, Value] | None = None) -> Value:
    need(x.facts.kind == "rpart" and (options or {}).keys() <= {"main"})
    given: dict[str, Any] = {**scalars(m, options or {})}
    need_own_page(m, skips=1)
    labels = labels_next(m, x, dict.fromkeys(("use_n", "all"), (True, False)))
    given |= {"type": 1} if labels.get("all") else {}
    given |= {"extra": 1} if labels.get("use_n") else {}
    return m.plain("parity.prp(T, **K)", T=x, K=given | {"digits": 4})


@rewrite("text", takes=KEPT)
def labels(m: Match, x: Value, **others: Any) -> Value:
    need(m.walker.done == m.site)
    return Value(x.tree, writes=[])


@rewrite("plotcp", takes=KEPT)
def plotcp(m: Match, x: Value, **options: Value) -> Value:
    need_own_page(m)
    need(
        x.facts.kind == "rpart"
        and all(option.facts.shape == "scalar" for option in options.values())
    )
    return m.plain("parity.plotcp(T, **K)", T=x, K=options)
