"""The call of R's gbm, or of gbm.fit, that stands for one of ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.models.gbm.design import Design
from parity.models.gbm.settings import settings_of
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language, to_language
from parity.rlang.syntax.parser import parse_sides
from parity.rlang.values.robject import RObject, call, doubles, logicals, strings, symbol

#: In the order of R's call.
_NUMBERS = (
    "n_trees", "interaction_depth", "n_minobsinnode", "shrinkage", "bag_fraction",
    "train_fraction", "cv_folds",
)  # fmt: skip
_FLAGS = ("keep_data", "verbose", "class_stratify_cv")
#: The line length, in bytes, past which R breaks the call that it echoes.
_CUTOFF = 60


def r_call(formula: Any, design: Design, arguments: Mapping[str, Any]) -> RObject:
    """Return the call. The data, and what has a value per row, stand as their arguments' names."""
    given = {name: value for name, value in arguments.items() if value is not None}
    settings, bare = settings_of(design, arguments), design.problem.left is None
    if bare:
        parts = {name: symbol(name) for name in ("x", "y", "offset")[: 2 + ("offset" in given)]}
    else:
        parts = {"formula": call("~", *map(to_language, parse_sides(formula)))}
    if bare or "distribution" in given:
        parts["distribution"] = strings([design.distribution])
    if not bare:
        parts["data"] = symbol("data")
    if "weights" in given:
        parts["w" if bare else "weights"] = symbol("weights")
    if "var_monotone" in given:
        parts["var_monotone"] = call("c", *map(_number, settings.monotone))
    if "n_train" in given and bare:
        parts["nTrain"] = _number(settings.n_train)
    elif "n_train" in given:  # R's formula has only the fraction, which must not round down.
        rows = len(design.y)
        given["train_fraction"] = min((settings.n_train + 0.5) / rows, 1)
    parts |= {name: _number(given[name]) for name in _NUMBERS if name in given}
    parts |= {name: logicals([bool(given[name])]) for name in _FLAGS if name in given}
    if "n_cores" in given:
        parts["n_cores"] = _number(given["n_cores"])
    return call("gbm.fit" if bare else "gbm", **{k.replace("_", "."): v for k, v in parts.items()})


def _number(value: Any) -> RObject:
    return doubles(np.array([value], np.float64))


def call_text(code: RObject) -> str:
    return "" if code.type != "language" else deparse(from_language(code), _CUTOFF)
