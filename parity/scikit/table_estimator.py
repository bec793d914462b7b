"""What the estimators share: tables whose columns keep their types, and R's seeds."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import column_or_1d, validate_data

from parity.base.errors import DataError
from parity.models.common.inputs.tables import as_table

Seed = int | np.random.RandomState | None


def with_own_classes(model: Any, classes: NDArray[Any]) -> Any:
    """Return a model that predicts scikit-learn's `classes_`, which follow its levels."""
    own = pd.Index(classes).infer_objects()
    own = own if own.dtype.kind in "biuf" else pd.CategoricalIndex(own, own)
    return model.with_inputs(model.inputs.with_classes(own))


class TableEstimator(BaseEstimator):
    random_state: Seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _target(self, y: ArrayLike, dtype: type | None) -> NDArray[Any]:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if isinstance(y, pd.Series) and y.dtype.kind in "biu" and not y.hasnans:
            y = np.asarray(y)  # check_array would make floats of a nullable type.
        y = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        return column_or_1d(y, warn=True)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))

    def _table(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        """Return `X` under the names that it was fitted with, each column keeping its type."""
        if isinstance(X, pd.DataFrame):
            table = X
        elif hasattr(X, "columns") and hasattr(X, "__arrow_c_stream__"):
            X = table = as_table(X)
        else:
            # A list that mixes text and numbers must not become an array of text.
            rows = np.array(X, object) if isinstance(X, list | tuple) else X
            array = check_array(rows, "csc", dtype=None, ensure_all_finite=False, estimator=self)
            array = array.toarray() if issparse(array) else array
            table = pd.DataFrame(array, copy=False).infer_objects()
        validate_data(self, X, reset=reset, skip_check_array=True)
        if not table.shape[1]:
            raise DataError("X has no columns")
        plain = [f"x{position}" for position in range(table.shape[1])]
        return table.set_axis(getattr(self, "feature_names_in_", plain), axis="columns")
