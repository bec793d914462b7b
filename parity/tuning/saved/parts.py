"""The parts of a saved R object, read so that damage is named."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import ModelFileError
from parity.models.common.model import Model
from parity.models.common.parts import Floats
from parity.models.forest.model import Forest
from parity.models.forest.r_reader import forest_from_r
from parity.models.linear.r_objects import model_from_r
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.rlang.text.collate import r_sorted
from parity.rlang.values.robject import NULL, RObject, call

#: The readers of the fits that another object can hold, by R's class.
FIT_READERS: dict[str, Callable[[RObject], Model]] = {
    "rpart": tree_from_r,
    "randomForest": forest_from_r,
    "lm": model_from_r,
}


def part(value: RObject, path: str) -> RObject:
    """Return ``value$a$b`` for the path "a$b", or NULL."""
    for name in path.split("$"):
        value = value.get(name)
    return value


def texts(value: RObject, path: str) -> tuple[str, ...]:
    return own_texts(part(value, path), path)


def own_texts(value: RObject, name: str) -> tuple[str, ...]:
    if value.type == "NULL":
        return ()
    if value.type != "character" or None in value.data:
        raise ModelFileError(f"its {name} should be text without NA")
    return tuple(value.data)


def text(value: RObject, path: str) -> str:
    found = texts(value, path)
    if len(found) != 1:
        raise ModelFileError(f"its {path} should be one text")
    return found[0]


def numbers(value: RObject, path: str) -> Floats:
    """Return numbers or truth values as doubles, with NaN for NA. NULL has none."""
    found = part(value, path)
    if found.type == "NULL":
        return np.empty(0)
    if found.type not in ("double", "integer", "logical"):
        raise ModelFileError(f"its {path} should be numbers, not an R {found.type}")
    return np.where(found.is_na(), np.nan, found.data)


def is_true(value: RObject, path: str) -> bool:
    return numbers(value, path).tolist() == [1]


def inner_fit(value: RObject, path: str) -> Any:
    """Return the tree, forest or linear model that another object holds."""
    fit = part(value, path)
    for r_class, reader in FIT_READERS.items():
        if r_class in fit.classes and fit.type == "list":
            # A call made by do.call holds the training table, which must not travel on as text.
            offset = {key: code for key, code in fit.get("call").items() if key == "offset"}
            bare = call(str(fit.classes[0]), **offset)
            items = [bare if key == "call" else item for key, item in fit.items()]
            return reader(RObject("list", items, fit.attributes))
    found = "missing" if fit is NULL else f"an R {(fit.classes or [fit.type])[0]}"
    raise ModelFileError(f"its {path} is {found}; parity reads rpart, randomForest, lm and glm")


def with_ranks(model: Any, levels: dict[str, tuple[str, ...]]) -> Any:
    """Tell a forest the levels of the columns that it took by rank, which its own fit forgets."""
    if not isinstance(model, Forest):
        return model
    unknown = {column.name for column in model.inputs.columns if column.type == "unknown"}
    return model.with_levels({name: own for name, own in levels.items() if own and name in unknown})


def levels_in(table: RObject) -> dict[str, tuple[str, ...]]:
    """Return the levels of each column of an R table: a factor's, text's in order, or none."""
    return {
        str(name): tuple(r_sorted(set(column.data) - {None}))
        if column.type == "character"
        else own_texts(column.attr("levels"), f"levels of {name!r}")
        for name, column in table.items()
    }
