"""What the models of a ported lab share: their arguments and their parts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.models.common.model import Model
from parity.rlang.formula.crossing import cross
from parity.rlang.runtime.base.subscripts import field, positions
from parity.rlang.runtime.stats.models import by_row, model_table
from parity.rlang.values.frames import take_rows
from parity.rlang.values.keeping import labelled_like, unshared
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported, doubles, labels_of

#: By R's name, what computes each part of a model.
Parts = Mapping[str, Callable[[Any], Any]]
#: What every ``predict`` heeds, in R or in parity.
PREDICTING = ("newdata", "type", "unseen")


def plain(value: Any) -> Any:
    """Return a number, a text or an array, as parity's own functions take them."""
    x = lift(value)
    return None if value is None else x.data.tolist()[0] if len(x) == 1 else x.grid().squeeze()


def own_classes(model: Model, predicted: Any) -> Any:
    """Give a predicted factor the response's own values as its categories, which R labels alike.

    pandas' ``==`` then finds them equal to the response's column.
    """
    classes = model.inputs.classes
    if classes is None or getattr(predicted, "dtype", None) != "category":
        return predicted
    own = predicted.cat.rename_categories(dict(zip(model.levels, classes.tolist(), strict=True)))
    own.attrs = predicted.attrs
    return own if lift(own).levels == lift(predicted).levels else predicted


def folded(name: str) -> str:
    """Return an argument's name so that R's spelling and Python's are one."""
    return name.lower().replace(".", "").replace("_", "")


def pass_over(function: str, names: Iterable[Any], heeded: Iterable[str]) -> None:
    """Refuse an argument that starts one of these names. R ignores any other, such as data=."""
    known = list(map(folded, heeded))
    for name in names:
        if any(each.startswith(folded(name)) for each in known):
            raise Unsupported(f"{function}() with {name}=")


def plain_column(value: Any) -> pd.Series:
    """Return a vector without its labels, so that it is paired with others by position."""
    x = lift(value)
    if x.type in ("list", "date") or (len(x.dim) > 1 and x.dim[1] > 1):
        raise Unsupported("a table, a list or dates in the place of a vector")
    return pd.Series(x.bare().array())


def named_numbers(values: pd.Series) -> Any:
    return doubles(values).with_names(map(str, values.index)).python()


def nameless(values: pd.Series) -> Any:
    """Return a vector that has no names in R. It keeps its rows' labels, as a column does."""
    return labelled_like(lift(values).bare().python(), values)


def unnamed_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return a matrix that has names only for its columns."""
    return by_row(table).reset_index(drop=True)


def fitting_rows(data: Any, subset: Any, weights: Any) -> tuple[pd.DataFrame, Any, Any]:
    """Return a model's table, R's numbers of the rows that `subset` chooses, and the weights."""
    table = model_table(data)
    if table is None:
        raise Unsupported("a model without data")
    weights = None if weights is None else lift(weights).numbers()
    if subset is None:
        return table, None, weights
    index = table.index
    rows = positions(subset, len(index), lambda: labels_of(index))
    if (outside := (rows < 0) | (rows >= len(index))).any():
        # A row that is not there is a row of NA, which the fit counts as left out.
        table = take_rows(table, np.arange(len(index) + 1))
        weights = None if weights is None else np.append(weights, 1)
    return table, np.where(outside, len(index), rows) + 1, weights


def subtracted_columns(formula: str, table: pd.DataFrame) -> tuple[str, ...]:
    """Return the columns that a formula names and leaves out again, as ``y ~ . - id`` does."""
    crossed = cross(formula, table.columns)
    used = {at for term in crossed.terms for at in term}
    unused = (term for at, term in enumerate(crossed.variables) if at not in used)
    return tuple(name for term in unused for name in term.columns)


def lacking(table: pd.DataFrame, columns: tuple[str, ...]) -> NDArray[np.bool_]:
    """Mark the rows in which one of these columns is missing."""
    return table[[name for name in columns if name in table]].isna().any(axis=1).to_numpy()


def extended(model: Any, kind: type, **more: Any) -> Any:
    """Return a model as one of a subclass, which has more fields."""
    return kind(**{each.name: getattr(model, each.name) for each in fields(model)}, **more)


def offer_parts(kind: type, what: str, parts: Parts) -> None:
    """Let ``$`` reach a class's parts, also by the start of a name."""

    def part(model: Any, name: str) -> Any:
        near = [name] if name in parts else [each for each in parts if each.startswith(name)]
        if len(near) != 1 or (len(name) < 2 and name not in parts):
            raise Unsupported(f"${name} of {what}")
        return unshared(parts[near[0]](model))

    field.register(kind, part)


class Figure(float):
    """A number that R prints with words around it."""

    words: str

    @classmethod
    def of(cls, value: float, words: str) -> "Figure":
        figure = cls(value)
        figure.words = words
        return figure

    def __str__(self) -> str:
        return self.words
