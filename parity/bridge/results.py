"""What R returns, as Python values: those of `from_r`, and fitted models."""

from functools import partial
from typing import Any

from parity.base.errors import ModelFileError
from parity.models.common.kinds import KINDS, Kind
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language
from parity.rlang.values.from_r import Models, NoPythonFormError, from_r
from parity.rlang.values.record import RRecord
from parity.rlang.values.robject import RObject


def python_value(value: RObject, r_class: str = "") -> Any:
    """Return the Python form of an R value, which may be or hold a model."""
    return from_r(value, r_class, _models())


def result_value(value: RObject, r_class: str = "") -> Any:
    """Like `python_value`, with any other classed list as a mapping, and R's code as text."""
    others: Models = {"list": _record, "language": _code, "symbol": _code}
    return from_r(value, r_class, {**_models(), **others})


def _record(value: RObject) -> RRecord:
    return RRecord(value, result_value)


def _code(value: RObject) -> str:
    return deparse(from_language(value))


def _models() -> Models:
    exact = (kind for kind in KINDS.values() if kind.exact)
    return {name: partial(_model, kind) for kind in exact for name in kind.r_classes}


def _model(kind: Kind, value: RObject) -> Any:
    try:
        return kind.model.from_r(value).renumbered(-1)
    except ModelFileError as error:
        advice = f"It is not a whole fit: {error}."
        raise NoPythonFormError(kind.r_classes[0], advice=advice) from None
