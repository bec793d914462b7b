"""Hand the arguments of `parity.gbm` to R's gbm, and take back BoostedTrees."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.arguments import refuse_unknown
from parity.models.common.parts import Fault
from parity.models.common.r_fit import RFit, column_for_r, columns_for_r, plain_fit
from parity.models.gbm.design import Design, prepare
from parity.models.gbm.fit import gbm
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.parts import BINARY, PerRow
from parity.models.gbm.r_call import r_call
from parity.models.gbm.r_reader import boosted_from_r
from parity.models.gbm.settings import Settings, settings_of
from parity.rlang.values.robject import RObject, doubles
from parity.rlang.values.to_r import frame_of

ZERO_WEIGHTS = Fault(
    "zero-weights",
    "rows without weight can give R errors or trees of NaN, or make it read outside its arrays",
    "tree",
)
FOLDS_FAIL = Fault(
    "folds-fail", "R's gbm cannot cross-validate a transformed predictor, or a single tree", "tree"
)
MULTINOMIAL_TERMS = Fault(
    "multinomial-terms", "R's multinomial gbm fails on one predictor, or on an interaction", "tree"
)


def r_fit(formula: Any, data: Any, arguments: Mapping[str, Any]) -> RFit:
    """R refuses truth values, and two classes that are not 0 and 1, so it is given numbers."""
    refuse_unknown(gbm, arguments)
    design = prepare(formula, data, arguments)
    problem, left, settings = design.problem, design.problem.left, settings_of(design, arguments)
    as_numbers = {
        variable.name: doubles(x)
        for variable, x in zip(design.variables, design.x, strict=True)
        if variable.kind == "logical"
    }
    if left is None:
        if settings.cv_folds:
            raise ControlError("R's gbm takes cv_folds only with a formula")
        names = [variable.name for variable in design.variables]
        columns = dict(zip(names, (column_for_r(x) for _, x in problem.data.items()), strict=True))
        y = column_for_r(pd.Series(problem.column)) if design.classes > 1 else doubles(design.y)
        variables = {"y": y, "offset": doubles(design.offset)}
    else:
        columns = columns_for_r((left, *problem.predictors, *problem.others), problem.data)
        as_numbers |= {left.name: doubles(design.y)} if design.distribution in BINARY else {}
        variables = {}
    values = [as_numbers.get(name, column) for name, column in columns.items()]
    variables["data" if left else "x"] = frame_of(list(columns), values, len(design.y))
    variables["weights"] = doubles(design.weights)
    code, read = r_call(formula, design, arguments), partial(_boosted, design)
    return plain_fit("gbm", code, variables, arguments.get("seed"), read, _faults(design, settings))


def _faults(design: Design, settings: Settings) -> list[Fault]:
    transformed = any(term.columns != (term.name,) for term in design.problem.predictors)
    met = {
        ZERO_WEIGHTS: not design.weights.all(),
        FOLDS_FAIL: settings.cv_folds and (transformed or settings.n_trees == 1),
        MULTINOMIAL_TERMS: design.classes > 1 and not 1 < len(design.x) == len(design.labels),
    }
    return [fault for fault, holds in met.items() if holds]


def _boosted(design: Design, reply: RObject) -> BoostedTrees:
    """Return R's fit as a model that reads tables as ours does, with their row labels."""
    model, index = boosted_from_r(reply.get("fit")), design.problem.data.index
    if model.names != [variable.name for variable in design.variables]:
        return model
    pairs = zip(model.variables, design.variables, strict=True)
    levels = design.levels if design.distribution in BINARY else model.levels
    return replace(
        model,
        call=model.call if design.problem.left else "",
        response=design.problem.name,
        variables=tuple(ours if ours.kind == "logical" else theirs for theirs, ours in pairs),
        terms=tuple(term.text for term in design.problem.predictors),
        levels=levels,
        inputs=design.inputs.with_classes(design.problem.classes(levels)),
        scores=_labelled(model.scores, index[design.order()]),
        held_out=_labelled(model.held_out, index),
        data=_labelled(model.data, index),
    )


def _labelled(rows: PerRow | None, index: pd.Index) -> PerRow | None:
    return None if rows is None else PerRow(index[: len(rows.index)], rows.values)
