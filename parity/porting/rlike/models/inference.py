"""Tests, criteria and diagnostics of linear models, and the choice of their terms."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from parity.models.linear import anova as analyses, step as stepping
from parity.models.linear.model import LinearModel
from parity.models.linear.tables import Anova
from parity.models.rpart.model import Tree
from parity.porting.rlike.models.linear import linear_model
from parity.porting.rlike.models.parts import Figure, named_numbers, offer_parts
from parity.rlang.formula.crossing import cross
from parity.rlang.runtime.arguments import choice, count, number, text, words
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.subscripts import at, field
from parity.rlang.runtime.stats.models import by_row, coef, deviance, fitted, residuals
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Name, Node, call
from parity.rlang.syntax.parser import parse_expression, parse_sides
from parity.rlang.text.number_format import format_number
from parity.rlang.values.frames import counted_anew
from parity.rlang.values.lifting import lift
from parity.rlang.values.number_options import DEFAULTS, OPTIONS
from parity.rlang.values.vectors import RValue, Unsupported


@dataclass(frozen=True, repr=False)
class Aov:
    """R's ``aov``, and its summary. Both print as the analysis of variance."""

    model: LinearModel

    def __repr__(self) -> str:
        return str(analyses.anova(self.model))


def _linear(model: Any, function: str) -> LinearModel:
    model = model.model if isinstance(model, Aov) else model
    if not isinstance(model, LinearModel):
        raise Unsupported(f"{function}() of a {type(model).__name__}")
    return model


def aov(formula: RValue, data: RValue, **options: Any) -> Aov:
    """stats' `aov`: a linear model that prints as its analysis of variance."""
    return Aov(linear_model(formula, data, **options))


def anova(*models: RValue, test: RValue = None) -> Anova:
    """stats' `anova`: the table of tests for a linear model's terms, or between several models."""
    chosen = test if test is None or test is False else choice(test, "F", "Chisq", "LRT")
    fits = [_linear(model, "anova") for model in models]
    # R passes over the test for the terms of one lm.
    return analyses.anova(*fits, test=chosen if len(fits) > 1 or fits[0].family else None)


def aic(object: RValue, *, k: RValue = 2) -> float:
    """stats' `AIC`: Akaike's criterion of a linear model, with the penalty `k` for
    each parameter.
    """
    model = _linear(object, "AIC")
    return -2 * model.log_lik + number(k) * (model.rank + model.distribution.dispersed)


def bic(object: RValue) -> float:
    """stats' `BIC`: Schwarz's criterion of a linear model."""
    return _linear(object, "BIC").bic


def criteria(criterion: str, /, **models: RValue) -> pd.DataFrame:
    """stats' `AIC` and `BIC`: the criterion of several models, a row for each."""
    fits = [_linear(model, criterion) for model in models.values()]
    columns = {
        "df": [fit.rank + fit.distribution.dispersed for fit in fits],
        criterion: [fit.aic if criterion == "AIC" else fit.bic for fit in fits],
    }
    return pd.DataFrame(columns, list(models))


def log_lik(object: RValue) -> float:
    """stats' `logLik`: a linear model's log-likelihood, which prints with its degrees
    of freedom.
    """
    model = _linear(object, "logLik")
    freedom = model.rank + model.distribution.dispersed
    return Figure.of(model.log_lik, f"'log Lik.' {format_number(model.log_lik)} (df={freedom})")


def pseudo_r2(object: RValue) -> RValue:
    """pscl's `pR2`: a linear model's log-likelihood beside that of the intercept alone, and three
    stand-ins for R squared.
    """
    model = _linear(object, "pR2")
    rows = model.training_rows()
    if (rows.weights != 1).any():
        raise Unsupported("pR2() of a model with weights")
    print("fitting null model for pseudo-r2")
    alone = linear_model("y ~ 1", pd.DataFrame({"y": rows.y}), model.family)
    full, null = model.log_lik, alone.log_lik
    ratio = 2 * (full - null)
    cox_snell = 1 - np.exp(-ratio / len(rows.y))
    figures = {
        "llh": full,
        "llhNull": null,
        "G2": ratio,
        "McFadden": 1 - full / null,
        "r2ML": cox_snell,
        "r2CU": cox_snell / (1 - np.exp(2 * null / len(rows.y))),
    }
    return named_numbers(pd.Series(figures))


def df_residual(object: RValue) -> int:
    """stats' `df.residual`: the degrees of freedom that a linear model leaves."""
    return _linear(object, "df.residual").df_residual


def nobs(object: RValue) -> int:
    """stats' `nobs`: the number of rows that a linear model was fitted to."""
    return _linear(object, "nobs").nobs


def sigma(object: RValue) -> float:
    """stats' `sigma`: a linear model's residual standard deviation."""
    return float(np.sqrt(np.float64(deviance(object)) / df_residual(object)))


def vcov(object: RValue) -> RValue:
    """stats' `vcov`: the matrix of the covariances of a linear model's coefficients."""
    return by_row(_linear(object, "vcov").vcov())


def _rows_of(limits: pd.DataFrame, parm: Any) -> Any:
    return by_row(limits) if parm is None else at(by_row(limits), parm, ..., drop=False)


def confint(object: RValue, parm: RValue = None, level: RValue = 0.95) -> RValue:
    """stats' `confint`: confidence intervals for the coefficients of an ``lm``."""
    if (model := _linear(object, "confint")).family:
        raise Unsupported("confint() of a glm")
    return _rows_of(model.confint(number(level)), parm)


def confint_default(object: RValue, parm: RValue = None, level: RValue = 0.95) -> RValue:
    """stats' `confint.default`: the intervals that take each estimate for normally distributed."""
    model, tail = _linear(object, "confint.default"), (1 - number(level)) / 2
    errors = np.sqrt(np.diag(model.vcov()))
    limits = {
        f"{100 * share:.3g} %": model.coefficients + errors * scipy.special.ndtri(share)
        for share in (tail, 1 - tail)
    }
    return _rows_of(pd.DataFrame(limits), parm)


def _influence(object: Any, function: str) -> tuple[LinearModel, pd.Series, pd.Series]:
    """Return the model, each row's leverage, and its residual in standard deviations."""
    model = _linear(object, function)
    rows, family = model.training_rows(), model.distribution
    if not rows.weights.all():
        raise Unsupported(f"{function}() with weights of 0")
    weights = rows.weights * family.slope(rows.eta) ** 2 / family.variance(family.mean(rows.eta))
    leverage = model.predict(se_fit=True)["se_fit"] ** 2 / model.dispersion * weights
    leverage = leverage.mask(leverage > 1 - 1e-12, 1.0)
    spread = np.sqrt(model.dispersion * (1 - leverage))
    return model, leverage, model.residuals("deviance") / spread.mask(spread == 0)


def _influence_of_lm(object: Any, function: str) -> tuple[LinearModel, pd.Series, pd.Series]:
    """R measures a glm by the weights of its last step but one, which a model does not keep."""
    if _linear(object, function).family:
        raise Unsupported(f"{function}() of a glm")
    return _influence(object, function)


def leverages(model: LinearModel) -> tuple[pd.Series, pd.Series]:
    """Return the leverages and the standardised residuals, for a picture."""
    return _influence(model, "plot")[1:]


def hatvalues(model: RValue) -> RValue:
    """stats' `hatvalues`: the leverage of each row of an ``lm``."""
    return by_row(_influence_of_lm(model, "hatvalues")[1])


def rstandard(model: RValue) -> RValue:
    """stats' `rstandard`: the residuals of an ``lm``, each divided by its standard error."""
    return by_row(_influence_of_lm(model, "rstandard")[2])


def rstudent(model: RValue) -> RValue:
    """stats' `rstudent`: like `rstandard`, with the spread estimated without the row itself."""
    fit, _, standard = _influence_of_lm(model, "rstudent")
    return by_row(standard * np.sqrt((fit.df_residual - 1) / (fit.df_residual - standard**2)))


def cooks_distance(model: RValue) -> RValue:
    """stats' `cooks.distance`: how much an ``lm`` would move without each of its rows."""
    fit, leverage, standard = _influence_of_lm(model, "cooks.distance")
    return by_row(standard**2 * leverage / (1 - leverage) / fit.rank)


def as_formula(x: RValue) -> str:
    """stats' `formula`, `as.formula` and `reformulate`: a model's formula, or text as one.

    A ported lab holds a formula as text.
    """
    if isinstance(x, LinearModel | Tree):
        return x.formula
    if lift(x).type != "character":
        raise Unsupported("formula() of a table")
    formula = " ".join(words(x))
    parse_expression(formula.partition("~")[2])
    return formula


def step(
    object: RValue,
    scope: RValue = None,
    *,
    direction: RValue = None,
    trace: RValue = 1,
    steps: RValue = 1000,
    k: RValue = 2,
) -> LinearModel:
    """stats' `step`, and MASS's `stepAIC`: `parity.step`, for arguments in R's forms."""
    shown = count(trace)
    if shown > 1 or (shown and OPTIONS != DEFAULTS):
        raise Unsupported("step() with this trace")
    if isinstance(scope, dict):
        scope = {name: as_formula(bound) for name, bound in scope.items()}
    elif scope is not None:
        scope = as_formula(scope)
    way = None if direction is None else choice(direction, "both", "backward", "forward")
    model = _linear(object, "step")
    return stepping.step(model, scope, way, k=number(k), steps=count(steps), trace=bool(shown))


def _for_dot(node: Node, old: Node) -> Node:
    if isinstance(node, Call):
        return replace(node, arguments=tuple((k, _for_dot(v, old)) for k, v in node.arguments))
    return old if node == Name(".") else node


def update_model(object: RValue, formula: RValue) -> LinearModel:
    """stats' `update`: fit again to the same table.

    A dot in the new formula is that side of the old.
    """
    model, change = _linear(object, "update"), text(formula).strip()
    request = analyses.request_of(model, "update")
    left, right = parse_sides(model.formula)
    new_left, new_right = parse_sides(f". {change}" if change.startswith("~") else change)
    whole = call("~", _for_dot(new_left, left), _for_dot(new_right, call("(", right)))
    return request.fit(cross(deparse(whole), request.data.columns).simplified())


@field.register
def _column(analysis: Anova, name: str) -> Any:
    return field(counted_anew(analysis.table), name)


@dataclass(frozen=True, repr=False)
class AovSummary:
    analysis: Anova

    def __repr__(self) -> str:
        return str(self.analysis)


summary.register(Aov, lambda fit: AovSummary(analyses.anova(fit.model)))
coef.register(Aov, lambda fit: by_row(fit.model.coefficients.dropna()))
fitted.register(Aov, lambda fit: fitted(fit.model))
residuals.register(Aov, lambda fit: residuals(fit.model))
offer_parts(
    Aov,
    "an aov",
    {
        name: lambda fit, name=name: field(fit.model, name)
        for name in ("coefficients", "residuals", "fitted.values", "df.residual")
    },
)
offer_parts(AovSummary, "the summary of an aov", {"table": lambda about: about.analysis.table})
