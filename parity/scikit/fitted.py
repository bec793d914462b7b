"""Any fitted model, as the estimator that scikit-learn's tools for inspection take."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from parity.base.errors import ControlError, DataError
from parity.models.common.arguments import choose
from parity.models.common.inputs.classes import column_classes
from parity.models.common.inputs.remembered import UNSEEN
from parity.models.common.inputs.tables import as_series
from parity.models.common.model import Model
from parity.models.common.parts import Floats


def as_estimator(
    model: Model, *, classes: ArrayLike | None = None, unseen: str = "error"
) -> FittedClassifier | FittedRegressor:
    """Return a fitted scikit-learn estimator that predicts as `model` does, from the raw columns.

    Parameters
    ----------
    model
        Any model, fitted here or loaded from a file. One with classes gives a classifier.
    classes
        The response, or its distinct values. It tells a model from R, which knows only R's
        labels, that "1" stands for the number 1.
    unseen
        "error" or "missing", for a level that the training rows did not have.

    Examples
    --------
    >>> from parity import lm
    >>> table = pd.DataFrame({"y": [1, 3, 2, 6], "x": [0, 1, 2, 3]})
    >>> round(as_estimator(lm("y ~ x", table)).score(table, table["y"]), 3)
    0.7
    """
    if not isinstance(model, Model):
        raise ControlError(
            f"as_estimator takes a fitted model, not {type(model).__name__}; "
            "parity.load_model reads one that R saved"
        )
    if classes is not None:
        model = model.with_inputs(model.inputs.with_classes(_own_classes(model, classes)))
    kind = FittedClassifier if model.levels else FittedRegressor
    return kind(model, choose("unseen", unseen, UNSEEN))


def _own_classes(model: Model, given: ArrayLike) -> pd.Index:
    values = as_series(given).dropna()
    if (own := column_classes(values, model.levels)) is None:
        raise ControlError("this model predicts numbers, so it has no classes")
    if len(stray := values[~values.isin(own.tolist())]):
        raise DataError(
            f"{stray.tolist()[0]!r:.40} is none of the model's classes: {', '.join(model.levels)}"
        )
    return own


class _Fitted(BaseEstimator):
    def __init__(self, model: Model, unseen: str = "error") -> None:
        self.model = model
        self.unseen = unseen

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The columns that the model reads. An array must have them in this order."""
        return np.array([column.name for column in self.model.inputs.columns], object)

    @property
    def n_features_in_(self) -> int:
        return len(self.model.inputs.columns)

    def fit(self, X: Any, y: Any = None, **options: Any) -> NoReturn:
        """Refuse. Doing nothing would let cross-validation score the rows that were fitted."""
        raise ControlError(
            "this estimator holds a fitted model, and cannot be fitted again. To calibrate it or "
            "put it in a pipeline, wrap it in sklearn.frozen.FrozenEstimator"
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _predicted(self, X: Any, type: str | None) -> Any:
        model = self.model.for_batches().labelled()  # Each call settles ties alike.
        predicted = model.predict(self._table(X), type, unseen=self.unseen)
        lacking = pd.DataFrame(predicted).isna().any(axis=1)
        if lacking.any():
            raise DataError(
                f"{lacking.sum():,} of {len(lacking):,} rows get no prediction, for want of a "
                "value that the model needs, and scikit-learn takes no gaps; drop or fill them"
            )
        return predicted

    def _table(self, X: Any) -> Any:
        is_list = isinstance(X, list | tuple) and not all(isinstance(row, dict) for row in X)
        if not is_list and not isinstance(X, np.ndarray):
            return X
        rows = np.array(X, object) if is_list else X
        if rows.shape[1:] != (self.n_features_in_,):
            raise DataError(
                f"an array must have the columns {', '.join(self.feature_names_in_):.200}, but "
                f"its shape is {rows.shape}; a DataFrame may have any others too"
            )
        return pd.DataFrame(rows, columns=self.feature_names_in_).infer_objects()


class FittedRegressor(RegressorMixin, _Fitted):
    """What `as_estimator` makes of a model of numbers."""

    def predict(self, X: Any) -> Floats:
        """Return the means: for a glm those of the response, not of its link."""
        return np.array(self._predicted(X, self.model.mean_type), np.float64)


class FittedClassifier(ClassifierMixin, _Fitted):
    """What `as_estimator` makes of a model of classes."""

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes in sorted order, which scikit-learn assumes and R's levels need not have."""
        return np.sort(self._by_level())

    def predict(self, X: Any) -> NDArray[Any]:
        labels = self._predicted(X, "class").cat.set_categories(self.model.levels)
        return self._by_level()[labels.cat.codes]

    def predict_proba(self, X: Any) -> Floats:
        """Return a column for each of `classes_`."""
        levels = [self.model.levels[at] for at in np.argsort(self._by_level())]
        return np.array(self._predicted(X, "prob")[levels], np.float64)

    def _by_level(self) -> NDArray[Any]:
        return pd.Series(self.model.classes).to_numpy()
