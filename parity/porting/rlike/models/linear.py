"""R's ``lm`` and ``glm`` in a ported lab: the fit, its predictions and its parts."""

import re
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.parts import Fault
from parity.models.linear import fit as fitting
from parity.models.linear.model import LinearModel
from parity.models.linear.r_objects import model_from_r
from parity.models.linear.summary import Summary
from parity.porting.rlike.charts.device import is_checking
from parity.porting.rlike.models.parts import (
    PREDICTING,
    compare_parts,
    digest_of,
    fitting_rows,
    named_numbers,
    offer_parts,
    pass_over,
)
from parity.porting.values.forms import READERS
from parity.porting.values.matching import (
    ECHOES,
    HAZARDS,
    PRINTED_AS_IN_R,
    Matcher,
    compare_model,
    said,
)
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import by_row, coef, fitted, model_table, predict, residuals
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import Unsupported, doubles, strings

SEPARATED = Fault(
    "separated",
    "some estimates of the glm have no finite best value, so rounding decides their last digits",
    "tree",
)
ROUNDED_ZERO = Fault(
    "rounded-zero", "a row is fitted exactly, so its residual is only rounding error", "residuals"
)
#: Beside the largest residual, one of this share has lost the digits that are compared.
_NOISE = 1e-7


def linear_model(
    formula: Any,
    data: Any,
    family: str | None = None,
    *,
    weights: Any = None,
    subset: Any = None,
    maxit: Any = None,
    epsilon: Any = None,
) -> LinearModel:
    """Return `parity.lm` or, with a family, `parity.glm`, for arguments in R's forms."""
    table, subset, weights = fitting_rows(data, subset, weights)
    given = {"weights": weights, "subset": subset}
    if family is None:
        return fitting.lm(text(formula), table, **given)
    given |= {} if maxit is None else {"maxit": count(maxit)}
    given |= {} if epsilon is None else {"epsilon": number(epsilon)}
    return fitting.glm(text(formula), table, family, **given)


def noting_ties(predicted: Any) -> Any:
    """Return a linear model's predictions, and during a check note those that repeat."""
    if is_checking():
        values, counts = np.unique(predicted.to_numpy(float), return_counts=True)
        HAZARDS.tied.update(values[counts > 1].tolist())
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
        values = by_row(noting_ties(model.predict(table, kind)))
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
    if values.abs().min() < _NOISE * values.abs().max():
        HAZARDS.met.add(ROUNDED_ZERO)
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


def is_separated(ours: LinearModel, theirs: RObject, match: Matcher) -> bool:
    """Tell whether R's glm is separated, and ours the same to within its standard errors."""
    if theirs.attr("port_separated").type == "NULL":
        return False
    estimates, errors = theirs.attr("port_separated").data, np.sqrt(np.diag(ours.vcov()))
    if len(estimates) != len(errors):
        return False
    gaps = np.abs(ours.estimates - estimates) / (np.abs(estimates) + errors)
    same_terms = np.array_equal(np.isnan(ours.estimates), np.isnan(estimates))
    return same_terms and not (gaps > match.rtol).any()


def _compare(ours: LinearModel | Summary, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if digest_of(theirs) is None:
        return [said(path, "a linear model", theirs)]
    if is_separated(ours.model if isinstance(ours, Summary) else ours, theirs, match):
        match.faults.append(SEPARATED)
        return []
    return compare_parts(ours, theirs, match, path)


fitted.register(LinearModel, lambda model: by_row(noting_ties(model.fitted())))
summary.register(LinearModel, lambda model: model.summary())
class_.register(LinearModel, lambda model: strings(["glm", "lm"][not model.family :]).python())
for _class, _parts in ((LinearModel, _MODEL_PARTS), (Summary, _SUMMARY_PARTS)):
    coef.register(_class, _parts["coefficients"])
    offer_parts(_class, "a linear model", _parts)
    compare_model.register(_class, _compare)
    PRINTED_AS_IN_R.append(_class)
READERS["lm"] = model_from_r
ECHOES.append(re.compile(r"^Call:\s+(?:[\w:]*lm\(.*?|NULL)\n(?=\n)", re.DOTALL | re.MULTILINE))
