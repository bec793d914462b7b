"""What R returns, as Python values: those of `from_r`, and fitted models."""

from typing import Any

from parity.base.errors import ModelFileError
from parity.models.forest.r_reader import forest_from_r
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language
from parity.rlang.values.from_r import Models, NoPythonFormError, from_r
from parity.rlang.values.record import RRecord
from parity.rlang.values.robject import RObject


def python_value(value: RObject, r_class: str = "") -> Any:
    """Return the Python form of an R value, which may be or hold a model."""
    return from_r(value, r_class, _MODELS)


def result_value(value: RObject, r_class: str = "") -> Any:
    """Like `python_value`, with any other classed list as a mapping, and R's code as text."""
    others: Models = {"list": _record, "language": _code, "symbol": _code}
    return from_r(value, r_class, {**_MODELS, **others})


def _record(value: RObject) -> RRecord:
    return RRecord(value, result_value)


def _code(value: RObject) -> str:
    return deparse(from_language(value))


def _tree(value: RObject) -> Any:
    try:
        return tree_from_r(value).renumbered(-1)
    except ModelFileError as error:
        raise NoPythonFormError("rpart", advice=f"It is not a whole fit: {error}.") from None


def _forest(value: RObject) -> Any:
    try:
        return forest_from_r(value)
    except ModelFileError as error:
        raise NoPythonFormError("randomForest", advice=f"It is not a Forest: {error}.") from None


_MODELS: Models = {"rpart": _tree, "randomForest": _forest}
