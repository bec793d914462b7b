"""One way to ask a tree, a forest or a linear model for numbers, classes or probabilities."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, ModelFileError
from parity.models.common.model import Model
from parity.models.forest.model import Forest
from parity.models.linear.model import LinearModel
from parity.models.rpart.model import Tree
from parity.tuning.arguments import one_of

#: The kinds of model that another can hold.
FINAL_KINDS = (Tree, Forest, LinearModel)


def wants_probabilities(type: str | None, levels: tuple[str, ...]) -> bool:
    """Read the `type` of a prediction."""
    if type is not None and one_of("type", type, ("raw", "class", "prob")) != "raw" and not levels:
        raise ControlError(f"type {type!r} needs a model of classes, but this one predicts numbers")
    return type == "prob"


def final_prediction(
    model: Model,
    table: pd.DataFrame,
    levels: tuple[str, ...],
    probabilities: bool,
    unseen: str = "error",
) -> Any:
    """Return numbers if there are no `levels`, and otherwise classes or their probabilities."""
    model = model.labelled()
    if isinstance(model, LinearModel):
        mean = model.predict(table, "response", unseen=unseen)
        if not levels:
            return mean
        if probabilities:
            return pd.DataFrame({levels[0]: 1 - mean, levels[1]: mean})
        codes = np.where(mean.isna(), -1, mean >= 0.5)
        return pd.Series(pd.Categorical.from_codes(codes, levels), mean.index)
    if probabilities:
        shares = model.predict(table, "prob", unseen=unseen)
        return shares.reindex(columns=list(levels), fill_value=0.0)
    kind = None if isinstance(model, Forest) else "class" if levels else "vector"
    predicted = model.predict(table, kind, unseen=unseen)
    return predicted.cat.set_categories(levels) if levels else predicted


def check_classes(model: Model, levels: tuple[str, ...]) -> None:
    """Refuse a file whose inner model predicts something else than the outer one says."""
    if isinstance(model, Tree | Forest):
        own = model.levels
        fitting = bool(own) == bool(levels) and set(own) <= set(levels)
    else:
        fitting = len(levels) in (0, 2)
    if not fitting or len(set(levels)) < len(levels):
        raise ModelFileError("its classes are not those of the model inside it")
