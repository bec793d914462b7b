"""Random forests, through parity's own functions."""

from dataclasses import dataclass, replace
from typing import Any

from parity.porting.plain.facts import CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.models import (
    Fit,
    asked,
    fit_of,
    fitted_rows,
    has_own_levels,
    levels_in,
    model_of,
    need_own_page,
    new_rows,
    predicted,
    scalars,
)
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite, tells

#: The type of each of a forest's settings that is one value.
SETTINGS = {
    **dict.fromkeys(("ntree", "mtry", "nodesize", "maxnodes", "n_perm"), "number"),
    **dict.fromkeys(("replace", "importance", "norm_votes", "keep_inbag"), "logical"),
}
_ACTIONS = {"na.fail": "fail", "na.omit": "omit", "na.roughfix": "roughfix"}


@dataclass(frozen=True)
class Grown:
    """What else a forest's predictions depend on."""

    fit: Fit
    #: Whether its formula may leave a column out again. R predicts nothing where that has a gap.
    subtracts: bool = True


def settings(m: Match, given: dict[str, Value]) -> dict[str, Value]:
    """Return R's arguments for a forest, if `parity.random_forest` reads them alike."""
    for name, x in given.items():
        facts = m.read(x.facts, HARMLESS - {Gap.BLANK})
        if name in SETTINGS:
            need((facts.shape, facts.cells) == ("scalar", SETTINGS[name]))
        elif name == "sampsize" and facts.shape == "scalar":
            need(facts.dtype == "int")
        else:
            need(name in ("sampsize", "classwt", "cutoff") and facts.cells == "number")
            need(facts.shape == "list" and isinstance(x.constant, list) and len(x.constant) > 1)
            need(name != "sampsize" or all(size % 1 == 0 for size in x.constant))
    return given


def fit_of_columns(m: Match, x: Value, y: Value) -> tuple[Fit, Value]:
    """Read a table of predictors, and return the response in a form that is paired with it."""
    need(x.facts.is_table and x.facts.closed and y.facts.is_vector)
    need(y.facts.cells in ("number", "factor"))
    m.read(x.facts, HARMLESS - {Gap.BLANK})
    m.read(y.facts, HARMLESS - {Gap.BLANK})
    fit = Fit((*x.facts.columns,), True, y.facts.as_column(), y.facts.cells == "factor")
    is_paired = m.same_rows(x.facts.rows, y.facts.rows)
    return replace(
        fit, rows=x.facts.rows, levels=levels_in(x.facts)
    ), y if is_paired else m.unlabelled(y)


def _grown(m: Match, x: Value, y: Value) -> Grown:
    if x.facts.shape == "table":
        fit, subtracts = fit_of_columns(m, x, y)[0], False
    else:
        need(x.facts.cells == "text")
        fit = fit_of(m, x, y, True)
        subtracts = x.facts.value is ... or "-" in x.facts.value
    if fit.response.cells == "logical" and not fit.classifies:
        fit = replace(fit, classifies=None)
    return Grown(fit, subtracts)


@rewrite("random_forest", takes=ANY)
def random_forest(
    m: Match,
    x: Value,
    y: Value,
    subset: Value | None = None,
    na_action: Value | None = None,
    options: dict[str, Value] | None = None,
) -> Value:
    given: dict[str, Any] = {**settings(m, options or {})}
    if x.facts.shape == "table":
        need(subset is None and na_action is None)
        facts = model_of(m, "forest", _grown(m, x, y), x)
        template, y = "parity.random_forest(x=X, y=Y, **K)", fit_of_columns(m, x, y)[1]
        return m.plain(template, facts, settles=CARRIED, X=x, Y=y, K=given)
    if na_action is not None:
        given["na_action"] = known(_ACTIONS.get(na_action.constant))
    data = fitted_rows(m, x, y, subset)
    grown = _grown(m, x, data)
    # Only the exact forest remembers the columns that it leaves out.
    facts, owes = model_of(m, "forest", grown, data), [Gap.FORM] * grown.subtracts
    return m.plain("parity.random_forest(F, D, **K)", facts, owes, CARRIED, F=x, D=data, K=given)


@tells("random_forest")
def exact_forest(m: Match, x: Value, y: Value, **others: Any) -> Value:
    need("na_action" not in others or others["na_action"].constant in _ACTIONS)
    grown = _grown(m, x, y)
    grown = Grown(replace(grown.fit, rows=None, levels=()), grown.subtracts)
    return m.exact(Facts("model", kind="forest", about=grown))


@rewrite("predict", takes=ANY)
def forest_predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    need(model.facts.kind == "forest")
    grown: Grown = known(model.facts.about)
    data, type = asked(arguments, options)
    kinds = {None: "class", "response": "class", "class": "class", "prob": "prob"}
    kind = known(kinds.get(type))
    kind = kind if known(grown.fit.classifies) else "number"
    rows, filled = new_rows(m, grown.fit, data)
    given: dict[str, Any] = {"type": "prob"} if kind == "prob" else {}
    if data is None:  # A row may have been drawn for every tree.
        facts = predicted(m, model, grown.fit, kind, rows, None)
        return m.plain("M.predict(**K)", facts, settles=CARRIED, M=model, K=given)
    if grown.subtracts or kind == "class":  # R gives no name to a row that gets no class.
        m.rely(filled)
    given |= {"ties": "shared"} if kind != "number" else {}
    given |= {} if has_own_levels(grown.fit, data.facts) else {"recode": True}
    facts = predicted(m, model, grown.fit, kind, rows, filled)
    return m.plain("M.predict(D, **K)", facts, settles=CARRIED, M=model, D=data, K=given)


def _measure(m: Match, options: dict[str, Value]) -> dict[str, Value]:
    """Return the arguments that choose a measure of importance, and how it is drawn."""
    types = {"type": int, "n_var": int, "scale": bool, "sort": bool, "class_": str, "main": str}
    need(all(type(x.constant) is types.get(name) for name, x in options.items()))
    return scalars(m, options)


@rewrite("importance", takes=KEPT)
def importance(m: Match, x: Value, **options: Value) -> Value:
    need(x.facts.kind == "forest")
    given = _measure(m, options)
    return m.plain("M.importance(**K)", Facts(), [Gap.FORM], CARRIED, M=x, K=given)


@rewrite("var_imp_plot", takes=KEPT)
def var_imp_plot(m: Match, x: Value, **options: Value) -> Value:
    need_own_page(m)
    need(x.facts.kind == "forest")
    return m.plain("parity.var_imp_plot(M, **K)", M=x, K=_measure(m, options))


@rewrite("plot", takes=KEPT)
def plot_forest(m: Match, x: Value, options: dict[str, Value] | None = None) -> Value:
    need_own_page(m)
    given = {name: value for name, value in (options or {}).items() if name != "xname"}
    need(x.facts.kind == "forest" and given.keys() <= {"main"})
    return m.plain("parity.plot_forest(M, **K)", M=x, K=_measure(m, given))


@rewrite("partial_plot", takes=KEPT)
def partial_plot(
    m: Match,
    x: Value,
    pred_data: Value,
    x_var: Value,
    which_class: Value | None = None,
    options: dict[str, Value] | None = None,
) -> Value:
    need_own_page(m)
    need(x.facts.kind == "forest" and pred_data.facts.is_table)
    need((x_var.facts.shape, x_var.facts.cells) == ("scalar", "text"))
    need((options or {}).keys() <= {"main"})
    new_rows(m, fit := known(x.facts.about).fit, pred_data)
    given: dict[str, Any] = scalars(m, {"which_class": which_class} if which_class else {})
    given |= {} if fit.classifies is False else {"ties": "shared"}
    given |= _measure(m, options or {})
    return m.plain("parity.partial_plot(M, D, V, **K)", M=x, D=pred_data, V=x_var, K=given)
