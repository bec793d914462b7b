"""Linear and logistic models, through parity's own functions."""

from dataclasses import replace
from typing import Any

from parity.porting.plain.facts import CARRIED, KEPT, Facts
from parity.porting.plain.rewrites.models import Fit, fit_of, fitted_rows, model_of, scalars
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import Match, Value, known, need, rewrite, tells

_DIRECTIONS = ("both", "backward", "forward")


@rewrite("linear_model", takes=ANY)
def linear(
    m: Match, formula: Value, data: Value, family: Value | None = None, subset: Value | None = None
) -> Value:
    data = fitted_rows(m, formula, data, subset)
    fit = fit_of(m, formula, data, True)
    facts = model_of(m, "glm" if family else "lm", fit, data)
    template = "parity.glm(F, D, family=G)" if family else "parity.lm(F, D)"
    return m.plain(template, facts, settles=CARRIED, F=formula, D=data, G=family)


@tells("step")
def exact_step(m: Match, object: Value, **others: Any) -> Value:
    need(object.facts.kind in ("lm", "glm"))
    return m.exact(Facts("model", kind=object.facts.kind, about=Fit(classifies=False)))


@rewrite("summary", takes=KEPT)
def linear_summary(m: Match, x: Value) -> Value:
    need(x.facts.kind in ("lm", "glm"))
    return m.plain("M.summary()", Facts(kind=f"{x.facts.kind} summary", debts=x.facts.debts), M=x)


@rewrite("step", takes=KEPT)
def step(m: Match, object: Value, trace: Value | None = None, **options: Value) -> Value:
    need(object.facts.kind in ("lm", "glm") and options.keys() <= {"direction", "k"})
    need("direction" not in options or options["direction"].constant in _DIRECTIONS)
    is_quiet = trace is not None and trace.constant == 0
    need(is_quiet or ((trace is None or trace.constant == 1) and "options" not in m.walker.used))
    given = {**scalars(m, options), **({"trace": False} if is_quiet else {})}
    # It may drop a predictor, and with that the gaps for which rows were left out.
    facts = object.facts.but(
        identity=m.token(), about=replace(known(object.facts.about), rows=None)
    )
    return m.plain("parity.step(M, **K)", facts, settles=CARRIED, M=object, K=given)


@rewrite("anova", takes=KEPT)
def anova(m: Match, models: tuple[Value, ...], test: Value | None = None) -> Value:
    need(all(x.facts.kind in ("lm", "glm") for x in models))
    # R passes over the test for the terms of one lm.
    is_heeded = len(models) > 1 or models[0].facts.kind == "glm"
    need(test is None or (is_heeded and test.constant in ("F", "Chisq", "LRT")))
    parts: dict[str, Any] = {f"M{at}": x for at, x in enumerate(models)}
    template = f"parity.anova({', '.join(parts)}, **K)"
    return m.plain(template, settles=CARRIED, K={"test": test} if test else {}, **parts)


@rewrite("aic", "bic", takes=KEPT)
def criterion(m: Match, object: Value) -> Value:
    need(object.facts.kind in ("lm", "glm"))
    facts = Facts("scalar", "number", dtype="float", native=True)
    return m.plain(f"M.{m.name}", facts, settles=CARRIED, M=object)
