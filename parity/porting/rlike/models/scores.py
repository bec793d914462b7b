"""How caret scores predictions, variables and tuned models."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.model import Model
from parity.models.forest.model import Forest
from parity.porting.rlike.models.parts import named_numbers, offer_parts, plain_column
from parity.rlang.runtime.arguments import number, text, words
from parity.rlang.runtime.base.operators import ne
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.summaries import mean
from parity.rlang.runtime.stats.models import by_row
from parity.rlang.values.frames import cellwise
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import (
    NA,
    RValue,
    Unsupported,
    doubles,
    integers,
    matrix_of,
    strings,
)
from parity.tuning import confusion, importance, metrics
from parity.tuning.confusion import ConfusionMatrix
from parity.tuning.importance import Importance
from parity.tuning.training.model import TrainedModel


def confusion_matrix(
    data: RValue,
    reference: RValue = None,
    positive: RValue = None,
    dnn: RValue = ("Prediction", "Reference"),
    prevalence: RValue = None,
    mode: RValue = "sens_spec",
) -> ConfusionMatrix:
    """caret's `confusionMatrix`: the counts and the measures of two factors, or of a table of
    counts.
    """
    if not is_data(data):
        raise Unsupported(f"confusionMatrix() of a {type(data).__name__}")
    is_counted = len((counts := lift(data)).dim) == 2
    if is_counted and reference is not None and len(lift(reference)) == 1:
        positive = reference  # For a table, R's second argument is this.
    label = None if positive is None else text(positive)
    if prevalence is not None:
        given = lift(prevalence)
        prevalence = (
            dict(zip(given.names, given.data, strict=True)) if given.names else number(given)
        )
    if is_counted:
        if not counts.is_table:
            raise Unsupported("confusionMatrix() of a matrix")
        return confusion.table_statistics(data, label, prevalence, text(mode))
    if lift(data).type != "factor":
        raise Unsupported("confusionMatrix() of other than factors")
    pair = plain_column(data), plain_column(reference)
    result = confusion.confusion_matrix(*pair, label, prevalence=prevalence, mode=text(mode))
    rows, columns = words(dnn)
    return replace(result, table=result.table.rename_axis(index=rows, columns=columns))


def _counts(scores: ConfusionMatrix) -> Any:
    table, levels = scores.table, [*map(str, scores.table.columns)]
    cells = matrix_of(integers(table.to_numpy().ravel("F")), *table.shape, [*levels], [*levels])
    return cells.but(is_table=True, titles=tuple(side.name or "" for side in table.axes)).python()


offer_parts(
    ConfusionMatrix,
    "a confusion matrix",
    {
        "positive": lambda scores: scores.positive,
        "table": _counts,
        "overall": lambda scores: named_numbers(scores.overall),
        "byClass": lambda scores: by_row(scores.by_class),
        "mode": lambda scores: scores.mode,
    },
)


def _statistic(name: str, data: Any, reference: Any, level: Any, prevalence: Any = None) -> float:
    """Return one figure of a confusion matrix, for `level` against the rest."""
    if lift(data).type == "list":
        raise Unsupported("this measure of a data frame")
    if lift(data).dim and reference is not None:
        level, reference = reference, None
    scores = confusion_matrix(data, reference, level, prevalence=prevalence)
    if len(scores.table) != 2:
        raise Unsupported("this measure for more than two classes")
    return float(scores.by_class[name])


def sensitivity(data: RValue, reference: RValue = None, positive: RValue = None) -> float:
    """caret's `sensitivity`: the share that is found of the positive class, which is by default the
    first.
    """
    return _statistic("Sensitivity", data, reference, positive)


def specificity(data: RValue, reference: RValue = None, negative: RValue = None) -> float:
    """caret's `specificity`: the sensitivity for the negative class, which is by default the
    second.
    """
    if negative is None and (reference is None or not lift(data).dim):
        return _statistic("Specificity", data, reference, None)
    return sensitivity(data, reference, negative)


def _predictive(name: str, data: Any, reference: Any, level: Any) -> float:
    """R takes the prevalence from all of the reference, even where there is no prediction."""
    if lift(data).dim or lift(data).type == "list":
        return _statistic(name, data, reference, level)
    truth = lift(reference)
    if truth.missing.any():
        return NA
    share = truth.texts().count(truth.levels[0] if level is None else text(level)) / len(truth)
    return _statistic(name, data, reference, level, share)


def pos_pred_value(data: RValue, reference: RValue = None, positive: RValue = None) -> float:
    """caret's `posPredValue`: the share of the positive predictions that are right."""
    return _predictive("Pos Pred Value", data, reference, positive)


def neg_pred_value(data: RValue, reference: RValue = None) -> float:
    """caret's `negPredValue`: the share of the negative predictions that are right."""
    return _predictive("Neg Pred Value", data, reference, None)


def precision(data: RValue, reference: RValue = None, relevant: RValue = None) -> float:
    """caret's `precision`: the share that is right of the predictions of a class, by default the
    first.
    """
    return _statistic("Precision", data, reference, relevant)


def recall(data: RValue, reference: RValue = None, relevant: RValue = None) -> float:
    """caret's `recall`: the share that is found of the rows of a class, by default the first."""
    return _statistic("Recall", data, reference, relevant)


def f_meas(data: RValue, reference: RValue = None, relevant: RValue = None) -> float:
    """caret's `F_meas`: the harmonic mean of `precision` and `recall`."""
    return _statistic("F1", data, reference, relevant)


def post_resample(pred: RValue, obs: RValue) -> RValue:
    """caret's `postResample`: accuracy and kappa for classes, or RMSE, R squared and MAE for
    numbers.
    """
    predicted, truth = plain_column(pred), plain_column(obs)
    if len(predicted) != len(truth) or lift(obs).type not in ("factor", "integer", "double"):
        raise Unsupported("postResample() of these values")
    return named_numbers(metrics.post_resample(predicted, truth))


def _errors(pred: Any, obs: Any) -> Any:
    return lift(cellwise(lambda a, b: doubles(a.numbers() - b.numbers()), pred, obs)).data


def rmse(pred: RValue, obs: RValue, skipna: RValue = False) -> float:
    """caret's `RMSE`, and Metrics' `rmse`: the root of the mean squared error. The predictions come
    first.

    `skipna` is ``na.rm``.
    """
    return math.sqrt(mean(_errors(pred, obs) ** 2, skipna=skipna))


def mae(pred: RValue, obs: RValue, skipna: RValue = False) -> float:
    """caret's `MAE`, and Metrics' `mae`: the mean absolute error. The predictions come first.

    `skipna` is ``na.rm``.
    """
    return mean(np.abs(_errors(pred, obs)), skipna=skipna)


def accuracy(actual: RValue, predicted: RValue) -> float:
    """Metrics' `accuracy`: the share of the predictions that are right."""
    return 1 - mean(ne(actual, predicted))


def r2(pred: RValue, obs: RValue, *, skipna: RValue = False) -> float:
    """caret's `R2`: the squared correlation of the predictions and the truth.

    `skipna` is ``na.rm``.
    """
    a, b = (lift(plain_column(x)).numbers() for x in (pred, obs))
    known = ~np.isnan(a + b)
    return metrics.number_scores(a[known], b[known])[1] if known.all() or number(skipna) else NA


def var_imp(
    object: RValue, *, scale: RValue = True, surrogates: RValue = False, competes: RValue = True
) -> RValue:
    """caret's `varImp`: how much a model rests on each of its variables."""
    options: dict[str, Any] = {
        "surrogates": bool(number(surrogates)),
        "competes": bool(number(competes)),
    }
    if isinstance(object, TrainedModel):
        return object.var_imp(bool(number(scale)), ties="shared", **options)
    if not isinstance(object, Model):
        raise Unsupported(f"varImp() of a {type(object).__name__}")
    if isinstance(object, Forest) and object.spreads is not None and not number(scale):
        raise Unsupported("varImp() of a forest with scale=")
    return importance.var_imp(object, **options)


offer_parts(
    Importance,
    "importances",
    {"importance": lambda found: found.importance, "model": lambda found: found.method},
)


@dataclass(frozen=True, eq=False, repr=False)
class Resamples:
    """The metrics of several trained models in each resample."""

    #: The column "Resample", and one such as "tree~Accuracy" per model and metric.
    values: pd.DataFrame
    models: list[str]
    metrics: list[str]

    def of(self, metric: str) -> pd.DataFrame:
        return pd.DataFrame({name: self.values[f"{name}~{metric}"] for name in self.models})

    def __repr__(self) -> str:
        return (
            f"Models: {', '.join(self.models)}\nNumber of resamples: {len(self.values)}\n"
            f"Performance metrics: {', '.join(self.metrics)}"
        )


def resamples(x: RValue) -> Resamples:
    """caret's `resamples`: the metrics of a list of trained models in each resample."""
    given = lift(x)
    models, width = given.items(), len(str(len(given)))
    names = [*map(str, given.names or (f"Model{at + 1:0{width}}" for at in range(len(given))))]
    if not all(isinstance(model, TrainedModel) and model.resample is not None for model in models):
        raise Unsupported("resamples() of these models")
    measured = sorted(models[0].report.metric_names)
    if any(sorted(model.report.metric_names) != measured for model in models):
        raise Unsupported("resamples() of models with different metrics")
    tables = [
        model.resample.set_index("Resample")[measured].add_prefix(f"{name}~")
        for name, model in zip(names, models, strict=True)
    ]
    return Resamples(
        pd.concat(tables, axis=1, join="inner").sort_index().reset_index(), names, measured
    )


@dataclass(frozen=True, eq=False, repr=False)
class ResamplesSummary:
    #: Per metric, a row for each model.
    statistics: dict[str, pd.DataFrame]

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}\n{table}" for name, table in self.statistics.items())


@summary.register
def _summary(found: Resamples) -> ResamplesSummary:
    def figures(scores: pd.Series) -> pd.Series:
        return pd.concat([summary(scores.dropna()), pd.Series({"NA's": scores.isna().sum()})])

    return ResamplesSummary(
        {name: by_row(found.of(name).apply(figures).T) for name in found.metrics}
    )


offer_parts(
    Resamples,
    "resamples",
    {
        "values": lambda found: found.values,
        "models": lambda found: strings(found.models).python(),
        "metrics": lambda found: strings(found.metrics).python(),
    },
)
offer_parts(ResamplesSummary, "resamples", {"statistics": lambda about: about.statistics})
