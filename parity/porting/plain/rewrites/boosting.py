"""Boosted trees, through parity's own functions."""

from dataclasses import replace
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.models import (
    asked,
    fit_of,
    has_own_levels,
    model_of,
    new_rows,
    on_page,
    predicted,
    scalars,
)
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import (
    Match,
    Value,
    filled_in,
    known,
    need,
    rewrite,
    statements,
    tells,
)
from parity.porting.rlike.models.boosting import FLAGS
from parity.porting.translate.code import assignment

_CELLS = {"distribution": "text", **dict.fromkeys(FLAGS, "logical")}


def settings(m: Match, given: dict[str, Value]) -> dict[str, Value]:
    """Return R's arguments for boosting, if `parity.gbm` reads them alike."""
    need(not given.keys() & {"var_monotone", "offset"})
    need(all(x.facts.cells == _CELLS.get(name, "number") for name, x in given.items()))
    return scalars(m, given)


@rewrite("gbm", takes=ANY)
def gbm(m: Match, x: Value, y: Value, options: dict[str, Value] | None = None) -> Value:
    need(x.facts.cells == "text")
    fit, given = fit_of(m, x, y, True), settings(m, options or {})
    # Only the multinomial has a prediction for each class.
    if "distribution" in given:
        name = given["distribution"].facts.value
        fit = replace(fit, classifies=None if name is ... else "multinomial".startswith(name))
    # A level that no row has is not the model's.
    facts = model_of(m, "gbm", replace(fit, rows=y.facts.rows, levels=()), y)
    return m.plain("parity.gbm(F, D, **K)", facts, settles=CARRIED, F=x, D=y, K=given)


@tells("gbm")
def exact_gbm(m: Match, **given: Any) -> Value:
    return m.exact(Facts("model", kind="gbm"))


@rewrite("predict", takes=ANY)
def boosted_predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    need(model.facts.kind == "gbm" and (fit := known(model.facts.about)).classifies is False)
    others = dict(options or {})
    counts = [*arguments[1:2], *(others.pop(x) for x in [*others] if "n_trees".startswith(x))]
    data, type = asked((*arguments[:1], *arguments[2:]), others)
    need(type in (None, "link", "response") and len(counts) <= 1)
    given: dict[str, Any] = {**settings(m, {"n_trees": counts[0]} if counts else {})}
    given |= {"type": type} if type else {}
    given |= {} if data is None or has_own_levels(fit, data.facts) else {"unseen": "missing"}
    facts = predicted(m, model, fit, "number", new_rows(m, fit, data)[0], ALWAYS)
    template = f"M.predict({'D, ' if data else ''}**K)"
    return m.plain(template, facts, settles=CARRIED, M=model, D=data, K=given)


@rewrite("relative_influence", takes=KEPT)
def relative_influence(m: Match, object: Value, n_trees: Value | None = None) -> Value:
    need(object.facts.kind == "gbm")
    given = settings(m, {"n_trees": n_trees} if n_trees else {})
    return m.plain("M.relative_influence(**K)", Facts(), [Gap.FORM], CARRIED, M=object, K=given)


def _with_picture(
    m: Match, value: Value, drawn: Value | None, template: str, **parts: Any
) -> Value:
    """R's function also draws, unless `drawn` is false. Here the picture is a statement before."""
    need(drawn is None or isinstance(drawn.constant, bool))
    if drawn is not None and not drawn.constant:
        return value
    words = parts.pop("K", {}) | on_page(m, uses=[m.use])
    written = statements("P", P=filled_in(template, K=words, **parts))
    if m.target is not None:
        return value.but(writes=[*written, assignment(m.target, value.tree)])
    need(m.use is not None)
    return value.but(writes=written + statements("print(X)", X=value) * (m.use == "print"))


@rewrite("summary_gbm", takes=KEPT)
def influence(
    m: Match,
    object: Value,
    c_bars: Value | None = None,
    n_trees: Value | None = None,
    plotit: Value | None = None,
) -> Value:
    need(object.facts.kind == "gbm" and object.name)
    given = settings(m, {"n_trees": n_trees} if n_trees else {})
    need(c_bars is None or (type(c_bars.constant) is int and 0 < c_bars.constant <= 500))
    found = m.plain("M.summary(**K)", settles=CARRIED, M=object, K=given)
    value = found if m.use == "print" else m.plain("X.table", Facts(owned=True), X=found)
    drawn: dict[str, Any] = {
        "M": found if given else object,
        "K": {"n_var": c_bars} if c_bars else {},
    }
    return _with_picture(m, value, plotit, "parity.var_imp_plot(M, **K)", **drawn)


@rewrite("gbm_perf", takes=KEPT)
def best_number(
    m: Match, object: Value, plot_it: Value | None = None, method: Value | None = None
) -> Value:
    need(object.facts.kind == "gbm" and object.name)
    need(method is None or method.constant in ("cv", "test"))
    facts = Facts("scalar", "number", filled=ALWAYS, dtype="int", native=True)
    given = {"method": method} if method else {}
    value = m.plain("M.perf(**K)", facts, settles=CARRIED, M=object, K=given)
    return _with_picture(m, value, plot_it, "parity.perf_plot(M, **K)", M=object, K=given)


@rewrite("plot_gbm", takes=KEPT)
def dependence(m: Match, x: Value, i_var: Value, **options: Value) -> Value:
    need(x.facts.kind == "gbm" and options.keys() <= {"n_trees", "type", "main"})
    names = i_var.constant if isinstance(i_var.constant, list) else [i_var.constant]
    need(len(names) <= 2 and all(isinstance(name, str) for name in names))
    need("type" not in options or options["type"].constant in ("link", "response"))
    given = scalars(m, options) | on_page(m, uses=["print"])
    m.walker.overview = True  # R draws it by printing it.
    picture = m.plain("parity.partial_plot(M, variable=V, **K)", M=x, V=i_var, K=given)
    return picture.but(writes=statements("P", P=picture))
