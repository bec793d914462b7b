"""caret's ``train`` in a ported lab."""

import inspect
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.models.forest.model import Forest
from parity.porting.rlike.models import boosting, forests, trees
from parity.porting.rlike.models.linear import told
from parity.porting.rlike.models.parts import (
    PREDICTING,
    extended,
    fitting_rows,
    folded,
    lacking,
    nameless,
    offer_parts,
    own_classes,
    pass_over,
    plain,
    plain_column,
    subtracted_columns,
)
from parity.porting.rlike.models.preprocessing import known_steps
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text, words
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.stats.models import by_row, model_table, predict
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.text.number_format import format_numbers
from parity.rlang.values.lifting import lift
from parity.rlang.values.number_options import DEFAULTS, OPTIONS
from parity.rlang.values.vectors import RValue, Unsupported, strings
from parity.tuning import metrics
from parity.tuning.saved.caret import trained_from_r
from parity.tuning.training import train as tuning
from parity.tuning.training.methods import LEARNERS
from parity.tuning.training.model import TrainedModel

_METRICS = (*metrics.CLASS_METRICS, *metrics.NUMBER_METRICS, *metrics.TWO_CLASS_METRICS)
_NA_ACTIONS = ("na.fail", "na.omit", "na.exclude", "na.pass")


@dataclass(frozen=True)
class TrainControl:
    """The arguments of caret's ``trainControl``, as the lab gave them."""

    method: str
    number: Any
    repeats: Any
    p: Any
    search: Any
    verbose_iter: Any
    return_resamp: Any
    class_probs: Any
    summary_function: str
    selection_function: Any
    sampling: Any
    index: Any
    seeds: Any

    def r_fields(self) -> dict[str, Any]:
        """Return them under R's names, but for the function and those that were not given."""
        given = vars(self) | {"summary_function": None}
        names = {name: re.sub("_(.)", lambda x: x[1].upper(), name) for name in given}
        return {names[name]: value for name, value in given.items() if value is not None}

    def options(self) -> dict[str, Any]:
        """Return them as `parity.train` takes them."""
        if (text(self.search), text(self.return_resamp)) != ("grid", "final"):
            raise Unsupported("train() with this search or returnResamp")
        scheme = self.method.lower() if self.method.lower() in ("cv", "repeatedcv") else self.method
        options: dict[str, Any] = {
            "resampling": scheme,
            "number": None if scheme in ("none", "LOOCV") else count(self.number),
            "repeats": count(self.repeats) if scheme == "repeatedcv" else None,
            "p": number(self.p),
            "class_probs": bool(number(self.class_probs)),
            "summary_function": self.summary_function,
            "selection_function": text(self.selection_function),
            "sampling": None if self.sampling is None else text(self.sampling),
        }
        if self.index is not None:
            given = lift(self.index)
            rows = [lift(each).numbers().astype(np.int64) - 1 for each in given.items()]
            options["index"] = dict(zip(given.names, rows, strict=True)) if given.names else rows
        if self.seeds is not None:
            options["seeds"] = [
                lift(each).numbers().astype(int) for each in lift(self.seeds).items()
            ]
        return options


def train_control(
    method: RValue = "boot",
    number: RValue = None,
    repeats: RValue = None,
    p: RValue = 0.75,
    search: RValue = "grid",
    *,
    verbose_iter: RValue = False,
    return_resamp: RValue = "final",
    class_probs: RValue = False,
    summary_function: str = "defaultSummary",
    selection_function: RValue = "best",
    sampling: RValue = None,
    index: RValue = None,
    seeds: RValue = None,
) -> TrainControl:
    """caret's `trainControl`: how `train` resamples and chooses. The rows of `index` count from 1.

    `summary_function` is the name of R's function.
    """
    scheme = text(method)
    return TrainControl(
        scheme,
        (10 if "cv" in scheme else 25) if number is None else number,
        (1 if scheme.endswith(("dcv", "_cv")) else pd.NA) if repeats is None else repeats,
        p, search, verbose_iter, return_resamp, class_probs, summary_function, selection_function,
        sampling, index, seeds,
    )  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FormulaModel(TrainedModel):
    #: R's ``predict`` drops a row that lacks one of these columns, which the fit does not use.
    subtracted: tuple[str, ...]


def _passed_on(method: str, given: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments for every fit, less those that R's fit would pass over."""
    if method == "rf":
        # randomForest passes over names that it does not know.
        pairs = [(folded(name), value) for name, value in given.items()]
        found = match_arguments(pairs, [*map(folded, forests.PARAMETERS)])[0]
        idle, named = [*map(folded, forests.IDLE)], {"nperm": "n_perm"}
        return forests.forest_options(
            {named.get(k, k): x for k, x in found.items() if k not in idle}
        )
    if method == "gbm":
        given = {name.replace(".", "_"): value for name, value in given.items()}
        pass_over("train", given.keys() - {*LEARNERS[method].accepts}, given)
        return {"verbose": True} | boosting.gbm_options(given)
    if not method.startswith("rpart"):
        pass_over("train", given.keys() - {"family"}, given)
        return given if method == "glm" else {}
    given, rest = match_arguments([*given.items()], ["parms", "control", "cost", "model"])
    # caret gives rpart and rpart2 a control of its own, which overrides the loose ones.
    loose = trees.only_controls("train", dict(rest))
    controls = loose if method == "rpart1SE" else {}
    controls |= trees.only_controls("train", given.get("control"))
    options = {name: x for name, x in controls.items() if name in LEARNERS[method].accepts}
    return options | {"parms": trees.parms_of(given.get("parms")), "cost": plain(given.get("cost"))}


def is_grid(names: Collection[str]) -> bool:
    """Tell whether these are the tuning parameters of a method that has several."""
    return len(names) > 1 and any({*names} == {*x.parameters} for x in LEARNERS.values())


def _not_carets(what: str) -> Unsupported:
    """A port's report shows only the first line."""
    return Unsupported(
        f"train() {what}\nrlike.train takes caret's arguments as a port writes them. "
        "For a call of your own, use parity.train."
    )


def train(
    x: RValue = None,
    y: RValue = None,
    *,
    method: RValue = "rf",
    pre_process: RValue = None,
    weights: RValue = None,
    metric: RValue = None,
    maximize: RValue = None,
    tr_control: TrainControl | None = None,
    tune_grid: RValue = None,
    tune_length: RValue = None,
    subset: RValue = None,
    na_action: str | None = None,
    **arguments: Any,
) -> TrainedModel:
    """caret's `train`: `parity.train` of a formula and a table, or of predictors and a response."""
    for own in sorted(arguments.keys() & inspect.signature(tuning.train).parameters):
        raise _not_carets(f"with {own}=")
    if x is None or y is None:
        raise _not_carets("without a formula and a table, or predictors and a response")
    control = train_control() if tr_control is None else tr_control
    if lift(method).type != "character" or (name := text(method)) not in LEARNERS:
        raise Unsupported("train() with this method")
    if not isinstance(control, TrainControl) or na_action not in (None, *_NA_ACTIONS):
        raise _not_carets("with this trControl or na.action")
    is_formula = isinstance(x, str)
    table, subset, weights = fitting_rows(y if is_formula else x, subset, weights)
    inputs: dict[str, Any] = {"x": table}
    if is_formula:
        inputs = {
            "formula": x,
            "data": table,
            "na_action": (na_action or "fail").replace("exclude", "omit"),
        }
    elif na_action is not None and name != "rf" and table.isna().any(axis=None):
        raise Unsupported("train() with x, y and na.action=")  # It would reach each fit.
    else:
        inputs |= {"y": plain_column(y).array, "na_action": "pass"}
    grid, passed = model_table(tune_grid), _passed_on(name, arguments)
    if passed.get("verbose") and number(control.verbose_iter):
        raise Unsupported("train() with both verboseIter and the errors of each fit")
    length = None if tune_length is None else count(tune_length)
    model = tuning.train(
        **inputs,
        method=name,
        tune_grid=grid,
        tune_length=None if grid is not None else length,
        pre_process=None if pre_process is None else known_steps(pre_process),
        # For a metric that it does not know, R takes the first.
        metric=text(metric) if metric is not None and text(metric) in _METRICS else None,
        maximize=None if maximize is None else bool(number(maximize)),
        weights=weights,
        subset=subset,
        **control.options(),
        **passed,
    )
    if grid is None and model.index:
        sys.stdout.write(_note_on_grid(model, length or 3))
    if number(control.verbose_iter):
        sys.stdout.write("".join(f"{line}\n" for line in _progress(model, grid)))
    if is_formula:
        return extended(model, FormulaModel, subtracted=subtracted_columns(x, table))
    return model


def _note_on_grid(model: TrainedModel, length: int) -> str:
    """Return what caret writes when the data gives fewer candidates than were asked for."""
    size = len(model.report.results)
    if model.method == "rpart2" and size < length:
        return (
            f"note: only {size} possible values of the max tree depth from the initial fit.\n"
            f" Truncating the grid to {size} .\n\n"
        )
    if isinstance(forest := model.final_model, Forest) and size < min(length, len(forest.names)):
        return (
            f"note: only {size} unique complexity parameters in default grid. "
            f"Truncating the grid to {size} .\n\n"
        )
    return ""


def _written(values: list[Any], digits: int) -> list[str]:
    if isinstance(values[0], bool | np.bool_ | str):
        return words(values)
    return format_numbers(values, digits)


def _progress(model: TrainedModel, grid: pd.DataFrame | None) -> list[str]:
    """Return the lines of caret's ``verboseIter``."""
    if OPTIONS["scipen"] != DEFAULTS["scipen"]:
        raise Unsupported("verboseIter with scipen")
    report, learner = model.report, LEARNERS[model.method]({})
    winner = ", ".join(f"{name} = {_written([x], 3)[0]}" for name, x in report.best.items())
    best = f"Fitting {winner} on full training set"
    if not model.index:
        return [best]
    candidates = report.results if grid is None else grid.rename(columns=lambda n: n.lstrip("."))
    rows = candidates[[*learner.parameters]].drop_duplicates().itertuples(index=False, name=None)
    tried = [learner.candidate(row if row[1:] else row[0]) for row in rows]
    fitted = pd.DataFrame([learner.settings(fit[0]) for fit in learner.fits(tried)])
    cells = (
        [f"{name}={x}" for x in _written(fitted[name].tolist(), 4)] for name in learner.columns
    )
    settings = [", ".join(row) for row in zip(*cells, strict=True)]
    lines = [
        f"{sign} {fold}: {each} " for fold in model.index for each in settings for sign in "+-"
    ]
    if len(tried) == 1:
        return [*lines, "Aggregating results", "Fitting final model on full training set"]
    return [*lines, "Aggregating results", "Selecting tuning parameters", best]


@predict.register
def _predict(
    model: TrainedModel,
    newdata: Any = None,
    type: Any = "raw",
    na_action: str = "na.omit",
    **others: Any,
) -> Any:
    given = [*others, *([] if na_action in _NA_ACTIONS else ["na_action"])]
    pass_over("predict", given, (*PREDICTING, "na_action"))
    kind, table = choice(type, "raw", "prob"), model_table(newdata)
    if (table := model.source if table is None else table) is None:
        raise Unsupported("predict() of a saved model without new rows")
    if model.design is not None and na_action != "na.pass":
        gaps = lacking(table, model.subtracted if isinstance(model, FormulaModel) else ())
        table = table[~(gaps | np.isnan(model.design.matrix(table)).any(axis=1))]
    if isinstance(forest := model.final_model, Forest):
        columns = model.final_columns(table)
        result = forests.predict_as_r(forest, columns, "prob" if kind == "prob" else "response")
    else:
        result = model.labelled().predict(table, kind)
    if kind == "prob":
        return told(result) if model.method == "glm" else result
    if not model.levels:
        return by_row(result)
    return own_classes(model, nameless(result))


def _best_tune(model: TrainedModel) -> pd.DataFrame:
    report = model.report
    # R numbers the candidates as they sort by the columns of the results, from the left.
    ranked = report.results.sort_values(report.varying)[[*report.best]]
    rows = np.flatnonzero((ranked == [*report.best.values()]).all(axis=1))
    return pd.DataFrame(model.best_tune, rows if len(rows) else [0])


def get_train_perf(x: TrainedModel) -> pd.DataFrame:
    """caret's `getTrainPerf`: a trained model's scores for its best candidate, as one row."""
    ranked = x.results.sort_values(x.report.varying, ignore_index=True)
    best = ranked.loc[field(x, "bestTune").index, list(x.report.metric_names)]
    return best.add_prefix("Train").reset_index(drop=True).assign(method=x.method)


offer_parts(
    TrainedModel,
    "a trained model",
    {
        "method": lambda model: model.method,
        "modelType": lambda model: "Classification" if model.levels else "Regression",
        "results": lambda model: model.results,
        "bestTune": _best_tune,
        "metric": lambda model: model.report.metric,
        "maximize": lambda model: model.report.maximize,
        "finalModel": lambda model: model.final_model,
        "resample": lambda model: model.resample,
        "perfNames": lambda model: strings(model.report.metric_names).python(),
        "levels": lambda model: strings(model.levels).python() if model.levels else pd.NA,
    },
)


summary.register(TrainedModel, lambda model: summary(model.final_model))
READERS["train"] = trained_from_r
