"""What R returns, as Python values: those of `from_r`, and fitted models."""

import warnings
from functools import partial
from typing import Any

from parity.base.errors import ModelFileError, ParityWarning
from parity.models.common.kinds import KINDS, Kind
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language
from parity.rlang.values.from_r import Models, from_r
from parity.rlang.values.record import RRecord
from parity.rlang.values.robject import RObject


def result_value(value: RObject, r_class: str = "") -> Any:
    """Return the Python form of an R value. Any classed list but a model is a mapping."""
    exact = (kind for kind in KINDS.values() if kind.exact)
    models: Models = {name: partial(_model, kind) for kind in exact for name in kind.r_classes}
    others: Models = {"list": _record, "language": _code, "symbol": _code}
    return from_r(value, r_class, {**models, **others})


def _record(value: RObject) -> RRecord:
    return RRecord(value, result_value)


def _code(value: RObject) -> str:
    return deparse(from_language(value))


def _model(kind: Kind, value: RObject) -> Any:
    try:
        return kind.model.from_r(value).renumbered(-1)
    except ModelFileError as error:
        news = (
            f"R's {kind.r_classes[0]} comes as a record of its fields, and not as a model: {error}"
        )
        warnings.warn(news, ParityWarning, stacklevel=2)
        return _record(value)
