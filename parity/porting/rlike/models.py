"""R's ``lm`` and binomial ``glm``: R's formulas around scikit-learn's least squares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.formula.terms import Terms, parse_formula

Floats = NDArray[np.float64]
#: The defaults of R's glm.control. Stopping where R stops gives R's standard errors too.
_EPSILON, _MOST_STEPS = 1e-8, 25
#: Columns this close to dependent have no coefficients of their own.
_COLLINEAR = 1e-7


@dataclass(frozen=True)
class ModelSummary:
    """The table of coefficients and, for `lm`, the measures of fit."""

    coefficients: pd.DataFrame
    measures: dict[str, float]

    def __str__(self) -> str:
        measures = ", ".join(f"{name}: {value:.4g}" for name, value in self.measures.items())
        return f"{self.coefficients}\n{measures}"


class LinearModel:
    """A fit by `lm` or `glm`, with `coefficients`, `fitted_values`, `predict` and `summary`."""

    def __init__(self, formula: str, data: pd.DataFrame, logistic: bool) -> None:
        self._terms: Terms = parse_formula(formula).resolve(data.columns)
        self.logistic = logistic
        response = self._terms.response.evaluate(data)
        vectors = [term.evaluate(data) for term in self._terms.predictors]
        complete = ~np.any([v.missing for v in (response, *vectors)], axis=0)
        if any(vector.kind == "ordered" for vector in vectors) or (response.coded and not logistic):
            raise DataError("ordered predictors and a factor as lm's response are not supported")
        self._levels = [
            [v.levels[code - 1] for code in np.unique(v.values[complete])] if v.coded else None
            for v in vectors
        ]
        self._x = self._design(data)[complete]
        y = response.values[complete]
        self._y = (y > y.min() if response.coded else y).astype(float)
        x = self._x.to_numpy()
        solution, self._weights = _reweighted(x, self._y) if logistic else _ordinary(x, self._y)
        self.coefficients = pd.Series(solution, self._x.columns)
        self.fitted_values = self.predict(type="response")

    def __repr__(self) -> str:
        return f"Coefficients:\n{self.coefficients.to_string()}"

    @property
    def residuals(self) -> pd.Series:
        """The response less the fitted values."""
        return self._y - self.fitted_values

    def predict(self, newdata: pd.DataFrame | None = None, type: str = "link") -> pd.Series:
        """Return the linear predictor or, for a logistic model's "response", the probability."""
        link = (self._x if newdata is None else self._design(newdata)) @ self.coefficients
        return 1 / (1 + np.exp(-link)) if self.logistic and type == "response" else link

    def summary(self) -> ModelSummary:
        """Return the coefficients with their standard errors and tests."""
        from scipy import stats

        rows, columns = self._x.shape
        variance = 1.0 if self.logistic else (self.residuals**2).sum() / (rows - columns)
        root = np.linalg.inv(
            np.linalg.qr(self._x.to_numpy() * np.sqrt(self._weights)[:, None], "r")
        )
        errors = np.sqrt((root**2).sum(axis=1) * variance)
        ratio = self.coefficients / errors
        letter, law = ("z", stats.norm) if self.logistic else ("t", stats.t(rows - columns))
        table = {"Estimate": self.coefficients, "Std. Error": errors, f"{letter} value": ratio}
        table[f"Pr(>|{letter}|)"] = 2 * law.sf(np.abs(ratio))
        if self.logistic:
            deviance = _deviance(self._y, self.fitted_values.to_numpy())
            measures = {"deviance": deviance, "aic": deviance + 2 * columns}
        else:
            unexplained = variance / self._y.var(ddof=1)
            explained = 1 - unexplained * (rows - columns) / (rows - 1)
            measures = {
                "sigma": variance**0.5,
                "r.squared": explained,
                "adj.r.squared": 1 - unexplained,
            }
        return ModelSummary(pd.DataFrame(table), measures)

    def _design(self, data: pd.DataFrame) -> pd.DataFrame:
        """Return the model matrix, in which each factor's first level is the baseline."""
        columns: dict[str, Any] = {"(Intercept)": 1.0}
        for term, levels in zip(self._terms.predictors, self._levels, strict=True):
            vector = term.evaluate(data)
            if levels is None:
                columns[term.label + ("TRUE" if vector.kind == "logical" else "")] = vector.values
                continue
            labels = np.array([None, *vector.levels], object)[vector.values]
            if unseen := set(labels) - {None, *levels}:
                raise DataError(f"{term.label} has the new level {min(unseen)!r}")
            for level in levels[1:]:
                columns[term.label + level] = np.where(vector.missing, np.nan, labels == level)
        return pd.DataFrame(columns, data.index)


def _least_squares(x: Floats, y: Floats, weights: Floats) -> Floats:
    from sklearn.linear_model import LinearRegression

    scale = np.linalg.norm(x, axis=0)
    model = LinearRegression(fit_intercept=False, tol=0).fit(x / scale, y, weights)
    return model.coef_ / scale


def _check_rank(x: Floats) -> None:
    scale = np.linalg.norm(x, axis=0)
    if not scale.all() or np.linalg.matrix_rank(x / scale, _COLLINEAR) < x.shape[1]:
        raise DataError("the predictors are collinear")


def _ordinary(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    _check_rank(x)
    weights = np.ones(len(y))
    return _least_squares(x, y, weights), weights


def _deviance(y: Floats, chance: Floats) -> float:
    return float(-2 * np.log(np.where(y == 1, chance, 1 - chance)).sum())


def _reweighted(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Fit a logistic regression by iteratively reweighted least squares."""
    _check_rank(x)
    if not np.isin(y, (0, 1)).all():
        raise DataError("the response of a logistic model must be 0 and 1, or a factor")
    chance = (y + 0.5) / 2
    link, deviance = np.log(chance / (1 - chance)), _deviance(y, chance)
    for _ in range(_MOST_STEPS):
        weights = chance * (1 - chance)
        if weights.min() < np.finfo(float).eps * 1000:
            raise DataError("some fitted probabilities are 0 or 1")
        solution = _least_squares(x, link + (y - chance) / weights, weights)
        link = x @ solution
        chance = 1 / (1 + np.exp(-link))
        before, deviance = deviance, _deviance(y, chance)
        if abs(deviance - before) / (abs(deviance) + 0.1) < _EPSILON:
            return solution, weights
    raise DataError("the logistic model did not converge")


def lm(formula: str, data: pd.DataFrame) -> LinearModel:
    """Fit R's ``lm``, with an intercept and without interactions. Incomplete rows are dropped.

    Examples
    --------
    >>> lm("y ~ x", pd.DataFrame({"x": [0, 1, 2], "y": [1, 3, 5]})).coefficients.round(9).tolist()
    [1.0, 2.0]
    """
    return LinearModel(formula, data, logistic=False)


def glm(formula: str, data: pd.DataFrame) -> LinearModel:
    """Fit R's ``glm(family = binomial)``, with the formulas that `lm` takes.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1]})
    >>> glm("y ~ x", data).predict(type="response").round(3).tolist()
    [0.5, 0.5, 0.667, 0.667, 0.667]
    """
    return LinearModel(formula, data, logistic=True)
