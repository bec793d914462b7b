"""caret's ``train`` objects."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ModelFileError
from parity.models.common.model import Model
from parity.models.common.r_fields import (
    as_texts,
    kept,
    levels_in,
    removed_from,
    with_marked_columns,
)
from parity.models.linear.r_objects import design_from_r
from parity.rlang.values.robject import NULL, RObject, named_list
from parity.tuning.saved.parts import inner_fit, is_true, numbers, part, text, texts
from parity.tuning.saved.recipes import recipe_fields, step_names
from parity.tuning.training.methods import LEARNERS
from parity.tuning.training.model import TrainedModel
from parity.tuning.training.preprocess import Preprocess
from parity.tuning.training.report import Report
from parity.tuning.training.schemes import scheme_title
from parity.tuning.wrapped import plain_terms

_STEPS = ("center", "scale", "range", "medianImpute", "ignore", "remove")
#: The parameters that are counts or truth values.
_WHOLE = {name for own in LEARNERS.values() for name in own.parameters} - {"cp", "shrinkage"}


def trained_from_r(value: RObject) -> TrainedModel:
    method = text(value, "method")
    if method not in LEARNERS:
        raise ModelFileError(
            f"it is a caret model of method {method[:40]!r}; parity reads {', '.join(LEARNERS)}"
        )
    preprocess, final = _preprocess(value), inner_fit(value, "finalModel")
    on_recipe = "recipe" in value.names or "train.recipe" in value.classes
    columns = (*value.get("ptype").items(), *kept(value.get("trainingData")).items())
    table = named_list({str(name): column for name, column in columns})
    if "terms" not in value.names and not on_recipe:
        final = final.with_column_levels(levels_in(table))
    levels = _classes(value, final)
    fields: dict[str, Any] = {"inputs": final.inputs, "response": ".outcome"}
    if "terms" in value.names:
        terms = value.get("terms")
        design = design_from_r(terms, value.get("xlevels"), value.get("contrasts"))
        design = replace(design, inputs=with_marked_columns(design.inputs, table))
        response = terms.attr("dataClasses").names[0]
        fields = {"design": design, "inputs": design.inputs, "response": str(response)}
    elif on_recipe:
        fields |= recipe_fields(value.get("recipe"), final, dict(table.items()), closed=False)
    else:
        fields["terms"] = plain_terms(texts(value, "finalModel$xNames") or final.inputs.by_name)
    report, removed = _report(value, LEARNERS[method].parameters)
    return TrainedModel(
        levels=levels,
        preprocess=preprocess,
        # caret does not bound the predictions of a model that has a recipe.
        bounds=(-math.inf, math.inf) if levels or on_recipe else _bounds(value),
        method=method,
        report=report,
        removed=removed,
        **{"final_model": final} | fields,
    ).checked()


def _classes(value: RObject, final: Model) -> tuple[str, ...]:
    """Before caret 6.0-70, only the final model had them."""
    if texts(value, "modelType") == ("Regression",):
        return ()
    outcome = part(value, "trainingData$.outcome").attr("levels")
    for saved in (value.get("levels"), part(value, "finalModel$obsLevels"), outcome):
        if saved.type == "character" and saved.data:
            return as_texts(saved, "classes")
    if final.levels and final.kind == "linear" and not getattr(final, "ylevels", ()):
        raise ModelFileError("its classes are missing, and its glm has not kept them")
    return final.levels


def _step_columns(steps: RObject) -> dict[str, tuple[str, ...]]:
    """Return the columns of each step. Early releases name only the steps, which take them all."""
    method = steps.get("method")
    if method.type == "list":
        return {str(step): as_texts(names, "preProcess$method") for step, names in method.items()}
    if method.type != "character" and kept(steps) is not NULL:
        raise ModelFileError("its preProcess does not list its steps")
    members = {"center": "mean", "scale": "std", "medianImpute": "median", "range": "ranges"}
    columns = {
        step: _column_names(steps.get(members.get(step, "")), step)
        for step in as_texts(method, "preProcess$method")
    }
    for step, member in members.items():
        if columns.get(step) == ():
            raise ModelFileError(f"its preProcess${member} does not name its columns")
    return columns


def _column_names(saved: RObject, name: str) -> tuple[str, ...]:
    axes = [saved.attr("names"), *(axis for _, axis in saved.attr("dimnames").items())]
    return as_texts(axes[-1], name)


def _preprocess(value: RObject) -> Preprocess:
    columns = _step_columns(value.get("preProcess"))
    for step in columns:
        if step not in _STEPS:
            raise ModelFileError(
                f"its preprocessing has the step {step[:40]!r}, which parity cannot repeat"
            )

    def per_column(step: str, member: str, size: int = 1) -> dict[str, Any]:
        saved, found = part(value, f"preProcess${member}"), numbers(value, f"preProcess${member}")
        names = _column_names(saved, f"preProcess${member}")
        if len(found) != size * len(names) or not set(columns[step]) <= set(names):
            raise ModelFileError(f"its preProcess${member} lacks a column of the step {step!r}")
        rows = dict(zip(names, found.reshape(-1, size).tolist(), strict=True))
        return {name: rows[name][0] if size == 1 else rows[name] for name in columns[step]}

    tables = {
        table: per_column(step, member) if columns.get(step) else {}
        for table, step, member in (
            ("subtract", "center", "mean"),
            ("divide", "scale", "std"),
            ("fill", "medianImpute", "median"),
        )
    }
    learned = Preprocess(columns, **tables)
    if columns.get("range"):
        limits = numbers(value, "preProcess$rangeBounds").tolist() or [0.0, 1.0]
        if len(limits) != 2 or not limits[0] < limits[1] or learned.subtract or learned.divide:
            raise ModelFileError("its preProcess$rangeBounds are damaged, or it also centres")
        for name, (low, high) in per_column("range", "ranges", 2).items():
            learned.subtract[name], learned.add[name] = low, limits[0]
            learned.divide[name] = (high - low) / (limits[1] - limits[0])
    return learned


def _bounds(value: RObject) -> tuple[float, float]:
    given = numbers(value, "control$predictionBounds")
    are_flags = part(value, "control$predictionBounds").type == "logical"
    if len(given) == 0 or (are_flags and not (given == 1).any()):
        return -math.inf, math.inf
    if are_flags:
        limits = numbers(value, "yLimits")
        given = np.where(given == 1, limits, np.nan) if len(limits) == len(given) else limits[:0]
    if len(given) != 2:
        raise ModelFileError("its control$predictionBounds or yLimits are not two numbers")
    low, high = np.where(np.isnan(given), [-np.inf, np.inf], given).tolist()
    return low, high


def _column(value: RObject, path: str) -> list[Any]:
    found = part(value, path)
    if found.type == "character":
        return list(texts(value, path))
    values = numbers(value, path)
    if "factor" in found.classes:
        levels = dict(enumerate(as_texts(found.attr("levels"), path), 1))
        return [levels.get(code, "NA") for code in values.tolist()]
    if path.rpartition("$")[2].removeprefix(".") in _WHOLE and (np.abs(values) < 2**31).all():
        return values.astype(bool if found.type == "logical" else int).tolist()
    return values.tolist()


def _table(value: RObject, member: str) -> pd.DataFrame | None:
    if value.get(member).type != "list":
        return None
    names = as_texts(value.get(member).attr("names"), member)
    columns = {name: _column(value, f"{member}${name}") for name in names}
    rows = max(map(len, columns.values()), default=0)
    return pd.DataFrame({name: cells for name, cells in columns.items() if len(cells) == rows})


def _report(value: RObject, parameters: tuple[str, ...]) -> tuple[Report, tuple[str, ...]]:
    """Return what caret's ``print`` shows, and the parts of that which the object lacks."""
    # Early releases call it ".cp", and give lm no parameter of its own.
    tuned = as_texts(value.get("bestTune").attr("names"), "bestTune") or parameters
    best = {name.removeprefix("."): _column(value, f"bestTune${name}") for name in tuned}
    removed = (
        *removed_from(value, "metric", "perfNames", "maximize"),
        *([] if all(best.values()) else ["bestTune"]),
    )
    results, shown = _table(value, "results"), texts(value, "perfNames")
    needed = {*best, *shown, *texts(value, "metric")}
    if results is None or (len(results) and not needed <= set(results)):
        results, removed = pd.DataFrame(), ("results", *removed)
    if removed_from(value.get("control"), "method", "selectionFunction"):
        removed += ("control",)
    number, repeats, p = (
        next(iter(numbers(value, f"control${name}").tolist()), math.nan)
        for name in ("number", "repeats", "p")
    )
    index = [rows for _, rows in part(value, "control$index").items()]
    columns = [column for _, column in kept(value.get("trainingData")).items()]
    sampling, rule = part(value, "control$sampling$name"), part(value, "control$selectionFunction")
    report = Report(
        samples=_length(columns[0]) if columns else 0,
        predictors=max(len(columns) - 1, 0),
        scheme=scheme_title(
            "".join(texts(value, "control$method")), number, repeats, p, len(index)
        ),
        sizes=tuple(map(_length, index)),
        sampling="".join(as_texts(sampling, "sampling")) or None,
        metric_names=shown,
        metric="".join(texts(value, "metric")),
        maximize=is_true(value, "maximize"),
        rule=text(value, "control$selectionFunction") if rule.type == "character" else "custom",
        best={name: next(iter(own), math.nan) for name, own in best.items()},
        results=results,
        resample=_table(value, "resample"),
        steps=step_names(value.get("recipe")) if "recipe" in value.names else None,
    )
    return report, removed


def _length(vector: RObject) -> int:
    return len(vector.data) if isinstance(vector.data, list | np.ndarray) else 0
