import pytest

from parity.check.causes.sklearn_learner import ROUTES_MISSING_VALUES

routes_missing_values = pytest.mark.skipif(
    not ROUTES_MISSING_VALUES, reason="before 1.8, scikit-learn miscounts rows with missing values"
)
