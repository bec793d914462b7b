"""Boosted trees, through parity's own functions."""

from dataclasses import replace
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts
from parity.porting.plain.rewrites.models import (
    asked,
    fit_of,
    has_own_levels,
    model_of,
    new_rows,
    predicted,
    scalars,
)
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import Match, Value, known, need, rewrite, tells
from parity.porting.rlike.models.boosting import FLAGS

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
