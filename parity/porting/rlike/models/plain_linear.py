"""`rlike.lm` and `rlike.glm`: a linear model whose results are plain attributes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.models.linear import fit
from parity.models.linear.model import LinearModel
from parity.porting.values.matching import compare_model

__all__ = ["glm", "lm"]


@dataclass(frozen=True)
class PlainSummary:
    coefficients: pd.DataFrame
    measures: dict[str, float]
    text: str

    def __str__(self) -> str:
        return self.text


class PlainFit:
    """A fit with `coefficients`, `fitted_values`, `residuals`, `predict` and `summary`."""

    def __init__(self, model: LinearModel) -> None:
        self.model, self.coefficients = model, model.coefficients
        self.fitted_values = model.fitted().rename(None)
        self.residuals = model.residuals("response").rename(None)

    def __repr__(self) -> str:
        return str(self.model)

    def predict(self, newdata: Any = None, type: str = "link") -> pd.Series:
        return self.model.predict(newdata, type if self.model.family else None).rename(None)

    def summary(self) -> PlainSummary:
        about = self.model.summary()
        if self.model.family:
            measures = {"deviance": self.model.deviance, "aic": self.model.aic}
        else:
            fits = {"r.squared": about.r_squared, "adj.r.squared": about.adj_r_squared}
            measures = {"sigma": about.sigma} | fits
        return PlainSummary(about.coefficients, measures, str(about))


def lm(formula: str, data: pd.DataFrame) -> PlainFit:
    """Fit `parity.lm`.

    Examples
    --------
    >>> lm("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [1, 3, 5]})).fitted_values.round(9).tolist()
    [1.0, 3.0, 5.0]
    """
    return PlainFit(fit.lm(formula, data))


def glm(formula: str, data: pd.DataFrame) -> PlainFit:
    """Fit `parity.glm` with the binomial family."""
    return PlainFit(fit.glm(formula, data, "binomial"))


@compare_model.register(PlainFit)
@compare_model.register(PlainSummary)
def _compare(ours: Any, theirs: Any, match: Any, path: str) -> list[str]:
    return match(ours.coefficients, theirs.data[0], f"{path}.coefficients")
