"""One way to ask any model for numbers, classes or probabilities."""

from typing import Any

import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.model import Model
from parity.tuning.arguments import one_of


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
    if not levels:
        return model.predict(table, model.mean_type, unseen=unseen)
    if probabilities:
        shares = model.predict(table, "prob", unseen=unseen)
        return shares.reindex(columns=list(levels), fill_value=0.0)
    return model.labelled().predict(table, "class", unseen=unseen).cat.set_categories(levels)
