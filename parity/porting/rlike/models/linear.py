"""R's ``lm`` and ``glm`` in a ported lab: the fit, its predictions and its parts."""

from typing import Any

import pandas as pd

from parity.models.linear import fit as fitting
from parity.models.linear.model import LinearModel
from parity.models.linear.r_objects import model_from_r
from parity.models.linear.summary import Summary
from parity.porting.rlike.events import tell
from parity.porting.rlike.models.parts import (
    PREDICTING,
    fitting_rows,
    named_numbers,
    offer_parts,
    pass_over,
)
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import (
    by_row,
    coef,
    deviance,
    fitted,
    model_table,
    predict,
    residuals,
)
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, strings


def linear_model(
    formula: RValue,
    data: RValue,
    family: str | None = None,
    *,
    weights: RValue = None,
    subset: RValue = None,
    start: RValue = None,
    maxit: RValue = None,
    epsilon: RValue = None,
) -> LinearModel:
    """stats' `lm` and `glm`: `parity.lm` or, with a family, `parity.glm`, for arguments in R's
    forms.

    The rows of `subset` count from 1.
    """
    table, subset, weights = fitting_rows(data, subset, weights)
    given = {"weights": weights, "subset": subset}
    if family is None:
        return fitting.lm(text(formula), table, **given)
    given |= {} if start is None else {"start": lift(start).numbers()}
    given |= {} if maxit is None else {"maxit": count(maxit)}
    given |= {} if epsilon is None else {"epsilon": number(epsilon)}
    return fitting.glm(text(formula), table, family, **given)


def told(predicted: Any) -> Any:
    tell("linear predictions", predicted)
    return predicted


@predict.register
def _predict(
    model: LinearModel,
    newdata: Any = None,
    type: Any = None,
    *,
    interval: Any = "none",
    level: Any = 0.95,
    se_fit: Any = False,
    na_action: str = "na.pass",
    **others: Any,
) -> Any:
    known = ("terms", "dispersion", "interval", "level", "se_fit", "weights", "na_action")
    unusual = ("scale", "df", "pred_var", "rankdeficient", "tol")
    given = [*others, *(["na_action"] if na_action != "na.pass" else [])]
    pass_over("predict", given, (*PREDICTING, *known, *unusual))
    kind = None if type is None else choice(type, "link", "response")
    band = "none" if model.family else choice(interval, "none", "confidence", "prediction")
    if (table := model_table(newdata)) is not None and "$" in model.formula.partition("~")[2]:
        raise Unsupported("predict() of a formula with $, for which R passes over the new rows")
    if band == "none":
        values = by_row(told(model.predict(table, kind)))
    else:
        values = by_row(model.predict(table, interval=band, level=number(level)))
    if not number(se_fit):
        return values
    errors = by_row(model.predict(table, kind, se_fit=True)["se_fit"])
    freedom = {} if model.family else {"df": model.df_residual}
    return {"fit": values, "se.fit": errors, **freedom, "residual.scale": model.dispersion**0.5}


@residuals.register
def _residuals(model: LinearModel, type: Any = None) -> Any:
    kinds = "deviance", "pearson", "working", "response"
    values = model.residuals(None if type is None else choice(type, *kinds))
    tell("residuals", values)
    return by_row(values)


def _of_glm(part: Any) -> Any:
    """A part that an lm lacks."""
    return lambda model: part(model) if model.family else None


def _per_row(model: LinearModel, values: Any) -> Any:
    return by_row(pd.Series(values, model.training_rows().index, copy=True))


_MODEL_PARTS = {
    "coefficients": lambda model: named_numbers(model.coefficients),
    "residuals": lambda model: _residuals(model, "working"),
    "fitted.values": fitted,
    "rank": lambda model: model.rank,
    "df.residual": lambda model: model.df_residual,
    "df.null": _of_glm(lambda model: model.df_null),
    "deviance": _of_glm(lambda model: model.deviance),
    "null.deviance": _of_glm(lambda model: model.null_deviance),
    "aic": _of_glm(lambda model: model.aic),
    "iter": _of_glm(lambda model: model.statistics.iterations),
    "converged": _of_glm(lambda model: model.converged),
    "linear.predictors": _of_glm(lambda model: _per_row(model, model.training_rows().eta)),
    "y": _of_glm(lambda model: _per_row(model, model.training_rows().y)),
}


def _of_lm(part: Any) -> Any:
    return lambda about: None if about.model.family else part(about)


def _inherited(name: str) -> Any:
    return lambda about: _MODEL_PARTS[name](about.model) if about.model.family else None


_SUMMARY_PARTS = {
    "coefficients": lambda about: by_row(about.coefficients),
    "sigma": _of_lm(lambda about: about.sigma),
    "r.squared": _of_lm(lambda about: about.r_squared),
    "adj.r.squared": _of_lm(lambda about: about.adj_r_squared),
    "fstatistic": _of_lm(
        lambda about: named_numbers(about.fstatistic) if about.fstatistic["numdf"] else None
    ),
    "residuals": _of_lm(lambda about: _residuals(about.model, "pearson")),
    "df": lambda about: doubles(
        [about.model.rank, about.model.df_residual, len(about.model.estimates)]
    ).python(),
    "dispersion": lambda about: about.model.dispersion if about.model.family else None,
} | {
    name: _inherited(name)
    for name in ("deviance", "null.deviance", "aic", "df.residual", "df.null", "iter")
}


fitted.register(LinearModel, lambda model: by_row(told(model.fitted())))
deviance.register(LinearModel, lambda model: model.deviance)
summary.register(LinearModel, lambda model: model.summary())
class_.register(LinearModel, lambda model: strings(["glm", "lm"][not model.family :]).python())
for _class, _parts in ((LinearModel, _MODEL_PARTS), (Summary, _SUMMARY_PARTS)):
    coef.register(_class, _parts["coefficients"])
    offer_parts(_class, "a linear model", _parts)
READERS["lm"] = model_from_r
