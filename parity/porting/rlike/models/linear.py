"""R's ``lm`` and ``glm`` in a ported lab."""

from typing import Any

import pandas as pd

from parity.linear.model import LinearModel
from parity.linear.summary import Summary
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, compare_model
from parity.rlang.runtime.base.generics import by_row, coef, fitted, model_table, predict, residuals
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.data.arguments import choice
from parity.rlang.runtime.data.vectors import Unsupported
from parity.rlang.values.robject import RObject


@predict.register
def _predict(model: LinearModel, newdata: Any = None, type: Any = None, **others: Any) -> Any:
    if others.keys() & {"na_action", "interval", "se_fit", "terms"}:
        raise Unsupported("predict() with these options")
    kind = None if type is None else choice(type, "link", "response")
    return by_row(model.predict(model_table(newdata), kind))


@residuals.register
def _residuals(model: LinearModel, type: str | None = None) -> Any:
    return by_row(model.residuals(type))


def _coefficients(model: LinearModel | Summary) -> Any:
    table = model.coefficients
    return table if isinstance(table, pd.Series) else by_row(table)


_PARTS = {
    LinearModel: {
        "coefficients": _coefficients,
        "residuals": lambda model: _residuals(model, "working"),
        "fitted.values": fitted,
    },
    Summary: {
        "coefficients": _coefficients,
        "sigma": lambda about: about.sigma,
        "r.squared": lambda about: about.r_squared,
        "adj.r.squared": lambda about: about.adj_r_squared,
    },
}


def _field(model: Any, name: str) -> Any:
    parts: Any = _PARTS[type(model)]
    near = [part for part in parts if part.startswith(name)]
    if len(near) != 1:
        raise Unsupported(f"${name} of a linear model")
    return parts[near[0]](model)


def _compare(ours: Any, theirs: RObject, match: Matcher, path: str) -> list[str]:
    return match.values(_coefficients(ours), python_form(theirs.data[0]), f"{path}.coefficients")


fitted.register(LinearModel, lambda model: by_row(model.fitted()))
summary.register(LinearModel, lambda model: model.summary())
for _class in _PARTS:
    coef.register(_class, _coefficients)
    field.register(_class, _field)
    compare_model.register(_class, _compare)
