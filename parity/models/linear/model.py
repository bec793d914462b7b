"""A fitted ``lm`` or ``glm``."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy

from parity.base.errors import ControlError, DataError
from parity.engine import extended
from parity.models.common.arguments import choose
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.parts import ROWS, Floats
from parity.models.linear.design import INTERCEPT, Design
from parity.models.linear.families import Binomial, Family, family_of
from parity.models.linear.solve import combinations
from parity.rlang.formula.terms import parse_formula
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Name
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.explanation import Question, Shares
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope
    from parity.models.common.members import Members
    from parity.models.linear.fit import Request
    from parity.models.linear.summary import Summary

#: The parts of R's ``lm`` that its residual sum of squares is made from.
_LM_SQUARES = ("residuals", "weights")


@dataclass(frozen=True)
class Statistics:
    """What the training rows add up to."""

    #: The rows that were fitted, those of them with a positive weight, and those left out.
    rows: int
    nobs: int
    dropped: int
    deviance: float
    null_deviance: float
    #: The sum of squares that an ``lm`` explains.
    explained: float
    log_lik: float
    iterations: int
    converged: bool
    #: See `Solution`. A glm's dispersion is estimated from it.
    pearson: float | None = field(default=None, metadata={"since": 3})


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows."""

    index: pd.Index
    #: Whether the labels are pandas' row numbers, which R would count from 1.
    numbered: bool
    y: Floats
    weights: Floats
    #: The linear predictor, and the residual on its scale.
    eta: Floats
    residuals: Floats


def spread_about_mean(values: Floats, weights: Floats, intercept: bool) -> float:
    """Return the weighted sum of squares about the mean, or about 0 without an intercept."""
    centre = extended.total(weights * values) / extended.total(weights) if intercept else 0.0
    return extended.total(weights * (values - centre) ** 2)


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Model):
    """A model from `lm`, from `glm` or from a file. ``print`` shows it as R does."""

    kind: ClassVar[str] = "linear"
    own_exports: ClassVar[tuple[str, ...]] = ("response", "link")
    mean_type: ClassVar[str | None] = "response"

    design: Design
    #: With its dot expanded.
    formula: str
    call: str
    #: As `glm` takes it, such as "binomial" or 'Gamma("log")'. None for an ``lm``.
    family: str | None
    #: The classes of a binomial response. The first is failure.
    ylevels: tuple[str, ...]
    #: See `Solution` for these four.
    estimates: Floats
    triangle: Floats
    aliases: Floats
    effects: Floats
    statistics: Statistics
    #: The mean of each column of the training rows' model matrix, if it is known.
    means: Floats | None = None
    rows: Rows | None = field(default=None, metadata=ROWS)
    #: The table and the arguments, for fitting again. No file holds them.
    request: Request | None = None
    #: What `step` did to arrive here, as R's ``$anova``.
    steps: pd.DataFrame | None = None
    removed: tuple[str, ...] = ()

    @property
    def inputs(self) -> Inputs:  # type: ignore[override]
        return self.design.inputs

    def with_inputs(self, inputs: Inputs) -> Self:
        return replace(self, design=replace(self.design, inputs=inputs))

    @property
    def levels(self) -> tuple[str, ...]:
        """Failure and success, for a binomial model. Counts of them stand for 0 and 1."""
        if not isinstance(self.distribution, Binomial) or len(self.ylevels) > 2:
            return ()
        return self.ylevels or ("0", "1")

    @property
    def distribution(self) -> Family:
        return family_of(self.family or "gaussian")

    @property
    def response_name(self) -> str:
        left = parse_formula(self.formula).left
        return left.name if isinstance(left, Name) else deparse(left)

    @property
    def coefficients(self) -> pd.Series:
        """The estimates by R's names. NaN marks a column that the earlier ones determine."""
        return pd.Series(self.estimates, list(self.design.names), copy=True)

    @property
    def rank(self) -> int:
        return len(self.triangle)

    @property
    def nobs(self) -> int:
        self.needs("the number of rows", "df.residual")
        return self.statistics.nobs

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def df_null(self) -> int:
        return self.nobs - self.design.intercept

    @property
    def deviance(self) -> float:
        """For an ``lm``, the weighted sum of the squared residuals."""
        self.needs("the deviance", *(["deviance"] if self.family else _LM_SQUARES))
        return self.statistics.deviance

    @property
    def null_deviance(self) -> float:
        parts = ["null.deviance"] if self.family else [*_LM_SQUARES, "fitted.values", "offset"]
        self.needs("the null deviance", *parts)
        return self.statistics.null_deviance

    @property
    def converged(self) -> bool:
        self.needs("converged", "converged")
        return self.statistics.converged

    @property
    def dispersion(self) -> float:
        """The factor of the family's variance: 1 for binomial and poisson, and else estimated."""
        if not self.distribution.dispersed:
            return 1.0
        if self.distribution != Family():
            self.needs("the dispersion", "residuals", "weights")
        squares = self.deviance if self.distribution == Family() else self.statistics.pearson
        return squares / self.df_residual if self.df_residual and squares is not None else math.nan

    @property
    def log_lik(self) -> float:
        self.needs("the likelihood", *(["aic"] if self.family else _LM_SQUARES))
        return self.statistics.log_lik

    @property
    def aic(self) -> float:
        return -2 * self.log_lik + 2 * (self.rank + self.distribution.dispersed)

    @property
    def bic(self) -> float:
        # For a glm, R also counts the rows of weight 0.
        count = self.statistics.rows if self.family else self.nobs
        return -2 * self.log_lik + math.log(count) * (self.rank + self.distribution.dispersed)

    def training_rows(self) -> Rows:
        if self.rows is None:
            per_row = (
                ("prior.weights", "linear.predictors")
                if self.family
                else ("weights", "fitted.values")
            )
            self.needs("a value for each training row", "residuals", *per_row)
            raise DataError(
                "the model was saved without its training rows; save it with keep_rows=True, "
                "or give predict a table"
            )
        return self.rows

    def fitted(self) -> pd.Series:
        """Return the mean that the model gives each training row."""
        return self.predict(type="response")

    @np.errstate(all="ignore")
    def residuals(self, type: str | None = None) -> pd.Series:
        """Return the training rows' residuals: "response", "working", "pearson" or "deviance".

        As in R, the default is "response" for an ``lm`` and "deviance" for a ``glm``.
        """
        usual = "response" if self.family is None else "deviance"
        type = choose("type", type or usual, ("response", "working", "pearson", "deviance"))
        rows, family = self.training_rows(), self.distribution
        mean = family.mean(rows.eta)
        values = rows.residuals if type == "working" or self.family is None else rows.y - mean
        if type == "deviance" and family.name != "gaussian":
            sizes = np.sqrt(np.maximum(family.deviances(rows.y, mean, rows.weights), 0))
            values = np.copysign(sizes if self.df_residual else 0.0, values)
        elif type in ("pearson", "deviance"):
            values = values * np.sqrt(rows.weights) / np.sqrt(family.variance(mean))
        return pd.Series(values, rows.index, name=self.response_name, copy=True)

    def inverse_triangle(self) -> Floats:
        self.needs("a standard error", "qr")
        return combinations(self.triangle, np.eye(self.rank))

    def vcov(self) -> pd.DataFrame:
        """Return the covariances of the coefficients, with NaN for the aliased ones."""
        inverse = self.inverse_triangle()
        matrix, kept = np.full((len(self.estimates),) * 2, np.nan), ~np.isnan(self.estimates)
        matrix[np.ix_(kept, kept)] = inverse @ inverse.T * self.dispersion
        return pd.DataFrame(matrix, list(self.design.names), list(self.design.names))

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Return a confidence interval for each coefficient of an ``lm``."""
        if self.family is not None:
            raise ControlError(
                "R's intervals for a glm profile the likelihood, which parity does not; "
                "summary().coefficients has the standard errors"
            )
        half = self.critical_value(level) * np.sqrt(np.diag(self.vcov()))
        tails = [100 * (1 - level) / 2, 100 - 100 * (1 - level) / 2]
        names = [f"{tail:.10g} %" for tail in tails]
        limits = np.column_stack([self.estimates - half, self.estimates + half])
        return pd.DataFrame(limits, list(self.design.names), names)

    def critical_value(self, level: float) -> float:
        """Return how many standard errors an interval reaches to each side."""
        if not isinstance(level, float) or not 0 < level < 1:
            raise ControlError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
        return float(scipy.stats.t.isf((1 - level) / 2, self.df_residual))

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        interval: str | None = None,
        level: float = 0.95,
        se_fit: bool = False,
        unseen: str = "error",
    ) -> Any:
        """Predict every row of a table, or the training rows. A missing value gives NaN.

        Parameters
        ----------
        type
            "link", the linear predictor, which is R's default for a glm, or "response", the mean.
            A binomial model also has "prob", a column per class, and "class": the second from a
            probability of one half.
        interval, level
            For an ``lm``: "confidence" for the mean, or "prediction" for one new observation.
        se_fit
            Whether to add each prediction's standard error.
        unseen
            "error" or "missing", for a level that the training rows did not have.

        Returns
        -------
        Series or DataFrame
            With `interval` or `se_fit`, the columns are fit, lwr and upr, and se_fit.
        """
        from parity.models.linear.predict import predict

        return predict(self, newdata, type, interval, level, se_fit, unseen)

    def explained(self, question: Question) -> Shares:
        from parity.models.linear.explain import explain

        return explain(self, question)

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.models.linear.export import exported

        return exported(self, scope, output)

    def export_tolerance(self, type: str) -> float:
        return 1e-12

    def summary(self) -> Summary:
        """Return the table of coefficients and the measures of fit, which print as R's do."""
        from parity.models.linear.summary import Summary

        self.needs("summary", "qr")
        return Summary(self)

    def __str__(self) -> str:
        from parity.models.linear.summary import model_text

        if self.family and {"deviance", "null.deviance", "aic", "df.residual"} & set(self.removed):
            return self.stripped_text(f"A {self.family} glm of {self.formula}")
        return model_text(self)

    def __repr__(self) -> str:
        return str(self).strip("\n")

    def importances(self, **options: bool) -> pd.DataFrame:
        values = self.summary().coefficients.iloc[:, 2]
        return values.drop(INTERCEPT, errors="ignore").abs().to_frame("Overall")

    def compared_parts(self) -> dict[str, Any]:
        if self.removed:
            return {name: getattr(self, name) for name in ("family", "coefficients", "removed")}
        names = ("family", "coefficients", "df_residual", "deviance", "null_deviance", "log_lik")
        # Covariances are left out: many are 0 but for rounding, which no relative tolerance fits.
        errors = self.vcov().to_numpy().diagonal() ** 0.5
        return {name: getattr(self, name) for name in names} | {"standard_errors": errors}

    def with_outer_levels(self, levels: tuple[str, ...]) -> Self:
        """R's glm need not keep its classes, and a binomial one also serves as a regression."""
        named = replace(self, ylevels=levels) if len(levels) == 2 else self
        return super(LinearModel, named).with_outer_levels(levels) if levels else self

    @classmethod
    def from_r(cls, fit: RObject) -> LinearModel:
        from parity.models.linear.r_means import column_means
        from parity.models.linear.r_objects import model_from_r

        model = model_from_r(fit)
        return replace(model, means=column_means(fit, model.design))

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        from parity.models.linear.json_file import to_members

        return to_members(self, keep_rows)

    @classmethod
    def from_members(cls, saved: Members) -> Self:
        from parity.models.linear.json_file import fields_of

        return cls(**fields_of(saved))
