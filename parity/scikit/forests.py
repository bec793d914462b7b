"""randomForest as scikit-learn estimators."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from parity.base.errors import DataError
from parity.models.common.parts import Floats
from parity.models.forest.fit import PerLevel, random_forest
from parity.models.forest.model import Forest
from parity.scikit.table_estimator import Seed, TableEstimator, with_own_classes


@dataclass(kw_only=True, eq=False, repr=False)
class _Forest(TableEstimator):
    """What the classifier and the regressor share."""

    ntree: int = 500
    mtry: int | None = None
    replace: bool = True
    sampsize: PerLevel | None = None
    maxnodes: int | None = None
    importance: bool = False
    random_state: Seed = None
    forest_: Forest = field(init=False)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the gain in purity."""
        check_is_fitted(self)
        values = self.forest_.measures[:, -1]
        return values / (values.sum() or 1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def _complete(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        table = self._table(X, reset)
        if np.isinf(table.select_dtypes("floating")).any(axis=None) or table.isna().any(axis=None):
            raise DataError("X contains NaN or infinity, and a forest needs every value")
        return table

    def _grow(self, X: ArrayLike, y: Any, sample_weight: ArrayLike | None) -> None:
        table = self._complete(X, reset=True)
        check_consistent_length(table, y)
        arguments = self.get_params()
        del arguments["random_state"]
        if sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
            if weights.shape != (len(table),) or not weights.any():
                raise DataError("sample_weight needs one weight for each row, not all zero")
            arguments |= {"weights": weights, "subset": weights != 0}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* this is a regression")
            forest = random_forest(x=table, y=y, seed=self._seed(), progress=False, **arguments)
        self.forest_ = replace(forest, rows=None)

    def _predict(self, X: ArrayLike, type: str) -> Floats:
        check_is_fitted(self)
        return np.array(self.forest_.predict(self._complete(X, reset=False), type))


@dataclass(kw_only=True, eq=False, repr=False)
class ForestRegressor(RegressorMixin, _Forest):
    """R's randomForest for regression, as a scikit-learn estimator.

    `X` is an array or a DataFrame. Text and categories need no encoding.

    Parameters
    ----------
    ntree, mtry, replace, sampsize, nodesize, maxnodes, importance, n_perm
        As in `parity.random_forest`, with R's defaults.
    random_state : int or RandomState, optional
        An integer gives the forest that follows R's ``set.seed``.

    Attributes
    ----------
    forest_ : Forest
        The fitted forest, without its training rows.
    feature_importances_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import parity
    >>> X = parity.load_dataset("boston")
    >>> y = X.pop("medv")
    >>> print(f"{parity.ForestRegressor(random_state=1).fit(X, y).forest_.mse.iloc[-1]:.6f}")
    9.814389
    """

    nodesize: int = 5
    n_perm: int = 1

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the forest. `sample_weight` is each row's chance to be drawn, in proportion."""
        self._grow(X, self._target(y, np.float64), sample_weight)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the mean of the trees' predictions."""
        return self._predict(X, "response")


@dataclass(kw_only=True, eq=False, repr=False)
class ForestClassifier(ClassifierMixin, _Forest):
    """R's randomForest for classification, as a scikit-learn estimator.

    `X` is an array or a DataFrame. Text and categories need no encoding.

    Parameters
    ----------
    ntree, mtry, replace, sampsize, nodesize, maxnodes, importance, classwt, cutoff
        As in `parity.random_forest`, with R's defaults. A sequence follows `classes_`.
    random_state : int or RandomState, optional
        An integer gives the forest that follows R's ``set.seed``.

    Attributes
    ----------
    forest_ : Forest
        The fitted forest, without its training rows.
    classes_, feature_importances_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import parity
    >>> train = parity.load_dataset("titanic_train")
    >>> X = train[["Pclass", "Sex", "Fare"]]
    >>> parity.ForestClassifier(random_state=1).fit(X, train["Survived"]).predict(X.head(2))
    array([0, 1])
    """

    nodesize: int = 1
    classwt: PerLevel | None = None
    cutoff: PerLevel | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the forest. `sample_weight` is each row's chance to be drawn, in proportion."""
        y = self._target(y, None)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        self._grow(X, pd.Categorical.from_codes(codes, classes), sample_weight)
        self.forest_, self.classes_ = with_own_classes(self.forest_, classes), classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's class. As scikit-learn requires, a tie goes to the first class."""
        scores = self.predict_proba(X) / np.asarray(self.forest_.cutoff)
        return self.classes_[np.argmax(scores, axis=1)]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the votes, in the order of `classes_`."""
        return self._predict(X, "prob")
